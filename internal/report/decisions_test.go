package report

import (
	"encoding/csv"
	"reflect"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/reconcile"
)

func decisionsIn(text string) ([]ops.DecisionRow, error) {
	return readDecisions(strings.NewReader(text), decisionFormat)
}

func TestDecisionsAreReadAsSpreadsheetsSaveThem(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		line int
	}{
		"plain":          {"key,decision,reason,decision_id\n007,not-ours,a twin,pi_1\n", 2},
		"as exported":    {"\uFEFFkey,decision,reason,decision_id\r\npay-1,,,\r\n'007,not-ours,a twin,pi_1\r\n", 3},
		"with a title":   {"Outage\n\nKey;Decision ID;Reason;Decision\n 007 ;pi_1;\"a\ntwin\";Not ours\nTotal\n", 4},
		"tabs, old Mac":  {"key\tdecision\treason\tdecision_id\r=\"007\"\tNOT_OURS\ta twin\tpi_1\r", 2},
		"other assignee": {"key,assignee,decision,reason,decision_id\n007,billing,not-ours,a twin,pi_1", 2},
	} {
		decision := dossier.Decision{Ruling: dossier.RulingNotOurs, Reason: "a twin", ExternalID: "pi_1"}
		want := []ops.DecisionRow{{Line: c.line, Key: "007", Decision: decision}}
		if got, err := decisionsIn(c.text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestABadRowOrFileNamesItsCause(t *testing.T) {
	const header = "key,decision,reason,decision_id\n"
	for text, want := range map[string]string{
		"":                                    "empty",
		"key,verdict\npay-1,abandon":          `no column "decision"`,
		"key,decision,reason,Reason\n":        "two columns",
		header + "pay-1,,,":                   "no row has a decision",
		header + ",abandon,told":              "no key",
		header + "pay-1,abandon,told, twice":  "takes no id",
		header + "pay-1,produced,a,b,pi_1":    "it has 5 cells",
		header + "pay-1,abandon,rembours\xe9": "CSV UTF-8",
		header + "pay-1,abandon,\"told,\npay-2,abandon,told,\n":      "never closed",
		header + "pay-1,note," + strings.Repeat("x", 2001):           "longer than 2,000 bytes",
		header + strings.Repeat("k,note,x\n", ops.MaxArbitrations+1): "more than 10,000 decisions",
	} {
		rows, err := decisionsIn(text)
		var got string
		if err != nil {
			got = err.Error()
		} else {
			got = rows[0].Problem
		}
		if !strings.Contains(got, want) {
			t.Errorf("%.80q: got %q, want %q", text, got, want)
		}
	}
}

func TestAKeyComesBackAsItWasExported(t *testing.T) {
	for _, key := range []string{"pay-1", "007", "123456789012345678", "1e5", "=1+1", "-1", "a;@b", "o'clock", "'quoted", `a,"b"`} {
		var text strings.Builder
		if err := csv.NewWriter(&text).WriteAll([][]string{{"key", "decision"}, {cell(key), "note"}}); err != nil {
			t.Fatal(err)
		}
		if rows, err := decisionsIn(text.String()); err != nil || rows[0].Key != key {
			t.Errorf("%q came back as %+v, %v", key, rows, err)
		}
	}
}

// Whatever the file, a row with no problem is one that the journal can record.
func FuzzReadDecisions(f *testing.F) {
	f.Add("key,decision,reason,decision_id\npay-1,replace,new card,pay-2\n")
	f.Add("Title\r\nflow;key;assignee;decision;reason\r\npayments;'007;billing;Note;\"a\nb\"\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := decisionsIn(text)
		lastLine := 1
		for _, row := range rows {
			if row.Line <= lastLine {
				t.Fatalf("line %d comes after line %d", row.Line, lastLine)
			}
			lastLine = row.Line
			reason := row.Decision.Reason
			recordable := row.Key != "" && dossier.Storable(row.Key) && dossier.CleanError(reason) == reason &&
				reconcile.Unknown(row.Decision.Ruling) == ""
			if row.Problem == "" && !recordable {
				t.Fatalf("%+v has no problem", row)
			}
		}
	})
}
