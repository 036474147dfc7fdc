package desk

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// exported gives the rows of preview's CSV by their key, each cell under its heading.
func (d desk) exported() (header []string, rows map[string]map[string]string) {
	d.t.Helper()
	d.Must("preview", "--csv", "dossiers.csv")
	text, err := os.ReadFile(filepath.Join(d.Dir, "dossiers.csv"))
	d.Check(err)
	records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	d.Check(err)
	header = records[0]
	rows = map[string]map[string]string{}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, heading := range header {
			row[heading] = record[i]
		}
		rows[record[slices.Index(header, "key")]] = row
	}
	return header, rows
}

// fillIn writes preview's CSV again, with cells changed: key, then heading, then text.
func (d desk) fillIn(changes map[string]map[string]string) {
	d.t.Helper()
	header, rows := d.exported()
	records := [][]string{header}
	for key, row := range rows {
		var record []string
		for _, heading := range header {
			record = append(record, row[heading]+changes[key][heading])
		}
		records = append(records, record)
	}
	var text strings.Builder
	d.Check(csv.NewWriter(&text).WriteAll(records))
	d.writeDecisions(text.String())
}

func (d desk) writeDecisions(text string) {
	d.Check(os.WriteFile(filepath.Join(d.Dir, "decisions.csv"), []byte(text), 0o600))
}

func (d desk) fromFile(more ...string) clitest.Result {
	d.t.Helper()
	return d.Run(append([]string{"arbitrate", "--from", "decisions.csv", "--yes", "--author", "operator"}, more...)...)
}

func TestPreviewsCSVComesBackAsOneRun(t *testing.T) {
	d := open(t, blind, 5)
	d.Seed(shop.Leftover{Order: shop.Order{Key: "007", Reference: "CMD-7", Amount: 1000, Currency: "EUR"}})
	d.fillIn(map[string]map[string]string{
		"pay-1": {"decision": "Abandon", "reason": "cancelled, by mail"},
		"pay-2": {"decision": "produced", "reason": "in the dashboard", "decision_id": "tr_2"},
		"pay-3": {"decision": "note", "reason": "asked the bank", "assignee": "billing"},
		"pay-4": {"decision": "replace", "reason": "new card", "decision_id": "pay-4b"},
		"'007":  {"decision": "absent", "reason": "not there"},
	})
	d.fromFile("--dry-run").Expect(0).Says("dry run · 5 dossiers, 50.00 EUR", "note which key it replaces", "Nothing was changed")
	want(t, "the run", d.fromFile("--json").Expect(0).Summary().Text("run"), "1")
	d.wantCode("pay-1", "closed-by-decision", false)
	d.wantCode("pay-2", "effect-confirmed", true)
	d.wantCode("pay-4", "closed-by-decision", false)
	d.wantCode("pay-5", "unverifiable", true)
	d.wantCode("007", "effect-absent", true)
	want(t, "a row's own reason", d.show("pay-1").Text("decision.reason"), "cancelled, by mail")
	want(t, "the note", d.show("pay-3").Text("[assignee,notes.0.text]"), `["billing","asked the bank"]`)
	d.Must("audit", "verify")

	again := d.fromFile("--json").Expect(0).Summary()
	want(t, "given again", again.Text("[run,outcomes.skipped]"), "[null,5]")
	d.change("rollback", "1").Expect(0)
	d.wantCode("pay-1", "unverifiable", true)
}

func TestEveryBadRowIsReportedAndNothingIsDone(t *testing.T) {
	d := open(t, shop.Settings{}, 9)
	for _, n := range []int{2, 4, 5} {
		d.Sim.Refund(d.Charged(shoptest.Order(n), simulator.Paid), 1000)
	}
	d.writeDecisions(`key,code,decision,reason,decision_id
pay-1,effect-absent,abandon,this row is good
pay-2,,absent,contradicted
pay-3,,abandn,misspelt
pay-4,,compensated,good too,re_1
pay-5,,compensated,copied down,re_1
pay-1,,note,twice
pay-404,,abandon,unknown
pay-6,provider-refused,abandon,stale
pay-7,,replace,no successor
pay-8,,abandon,
pay-9,,,forgot
`)
	problems := map[string]string{
		"3": "the provider shows effect", "4": `"abandon"`, "6": "line 5 also names re_1", "7": "line 2 already",
		"8": "no dossier has this key", "9": "it is now effect-absent", "10": "decision_id", "11": "no reason", "12": "no decision",
	}
	bad := d.fromFile("--json").Expect(2).Lines("bad_row")
	want(t, "bad rows", len(bad), len(problems))
	for _, row := range bad {
		if wanted := problems[row.Text("line")]; wanted == "" || !strings.Contains(row.Text("problem"), wanted) {
			t.Errorf("got %s, want %q", row, wanted)
		}
	}
	d.fromFile("--reason", "for the rest").Expect(2).Says("line 8, pay-404: no dossier", "nothing was changed, because of 8 bad rows")
	d.fromFile("--code", "effect-absent").Expect(2).Says("leave --code out")
	want(t, "runs", d.Value(`SELECT count(*) FROM reprise.runs`), "0")
}

func TestNotesAndAssigneesAreShownAndSelected(t *testing.T) {
	d := open(t, blind, 3)
	note := func(key, text string, more ...string) {
		d.Must(append([]string{"arbitrate", key, "--decision", "note", "--reason", text, "--author", "support", "--yes"}, more...)...)
	}
	selected := func(flags ...string) string {
		var keys []string
		for _, line := range d.Must(append([]string{"preview", "--json"}, flags...)...).Lines("dossier") {
			keys = append(keys, line.Text("key"))
		}
		return strings.Join(keys, " ")
	}
	note("pay-1", "asked the bank", "--assign", "Billing")
	note("pay-1", "=no answer\x1b[2J")
	note("pay-2", "customer called", "--assign", "billing")
	note("pay-2", "on leave", "--assign", "nobody")
	d.decide("pay-3", "abandon", "--assign", "billing").Expect(2).Says("note only")

	want(t, "by assignee", selected("--assignee", "billing"), "pay-1")
	want(t, "with none", selected("--assignee", "nobody"), "pay-2 pay-3")
	want(t, "by note", selected("--note", "called"), "pay-2")
	d.Must("preview").Says(`pay-1, assigned to Billing: =no answer\x1b[2J (support)`, "pay-2: on leave (support)")
	_, rows := d.exported()
	want(t, "the assignee's cell", rows["pay-1"]["assignee"], "Billing")
	want(t, "the notes' cell", rows["pay-2"]["notes"], "customer called (support) | on leave (support)")

	d.change("arbitrate", "--assignee", "billing", "--decision", "abandon").Expect(0)
	want(t, "left", strings.Join(d.FailedKeys(), " "), "pay-2 pay-3")
}

func TestAbandoningWhatCanStillGoThroughIsWarnedOf(t *testing.T) {
	d := open(t, shop.Settings{}, 4)
	d.Charged(shoptest.Order(2), simulator.Pending)
	d.Charged(shoptest.Order(3), simulator.Paid)
	d.Charged(shoptest.Order(4), simulator.Declined)
	d.writeDecisions("key,decision,reason\npay-1,abandon,told\npay-3,note,asked\npay-4,abandon,told\n")
	want(t, "a warning with no cause", strings.Contains(d.fromFile("--dry-run").Expect(0).Stdout, "Careful"), false)

	d.writeDecisions("key,decision,reason\npay-1,abandon,told\npay-2,abandon,told\npay-3,abandon,told\npay-4,abandon,told\n")
	const caution = "Careful: this abandons what went through or still can (2 dossiers, 20.00 EUR)"
	d.fromFile("--dry-run").Expect(0).Says(caution, "such as pay-2")
	d.Terminal("arbitrate", "--from", "decisions.csv").Expect(caution, "Yes").Type("n").Expect("Nothing was changed").Exit(0)
	want(t, "the warning under --yes", strings.Contains(d.fromFile().Expect(0).Stderr, caution), true)
}
