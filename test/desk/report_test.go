package desk

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

func (d desk) file(name string) string {
	d.t.Helper()
	content, err := os.ReadFile(filepath.Join(d.Dir, name))
	d.Check(err)
	return string(content)
}

// page parses a report as a browser would, checks that nothing in it can run or fetch, and that its text has each of texts.
func (d desk) page(name string, texts ...string) {
	d.t.Helper()
	document, err := html.Parse(strings.NewReader(d.file(name)))
	d.Check(err)
	elements := strings.Fields("html head meta title style body header footer h1 h2 p b span div small strong code section table thead tbody tr th td figure figcaption svg line text rect")
	attributes := strings.Fields("lang charset name content http-equiv class data-label viewBox role aria-label x y x1 x2 y1 y2 dy width height text-anchor")
	var shown []string
	for node := range document.Descendants() {
		if node.Type == html.TextNode {
			shown = append(shown, strings.Fields(node.Data)...)
		}
		if node.Type == html.ElementNode && (!slices.Contains(elements, node.Data) ||
			slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return !slices.Contains(attributes, a.Key) })) {
			d.t.Errorf("%s holds <%s %v>", name, node.Data, node.Attr)
		}
	}
	for _, text := range texts {
		if all := strings.Join(shown, " "); !strings.Contains(all, text) {
			d.t.Errorf("%s lacks %q:\n%s", name, text, all[strings.Index(all, "reprise report"):])
		}
	}
}

// sheet reads a CSV file's rows by the names of their columns.
func (d desk) sheet(name string) (rows []map[string]string) {
	d.t.Helper()
	text, marked := strings.CutPrefix(d.file(name), "\uFEFF")
	want(d.t, "a byte order mark", marked, true)
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	d.Check(err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestReportsTellTheIncident(t *testing.T) {
	d := open(t, shop.Settings{}, 14)
	d.Charged(shoptest.Order(1), simulator.Paid)
	d.Charged(shoptest.Order(2), simulator.Paid)
	d.Charged(shoptest.Order(3), simulator.Pending)
	d.Must("preview", "--html", "before.html", "--csv", "before.csv", "--json").Says("Wrote 14 dossiers to before.csv").Summary()
	d.page("before.html", "14 dossiers, 140.00 EUR", "converged done already 2 20.00 EUR", "replayable safe to send again 11 110.00 EUR",
		"waiting needs only time 1 10.00 EUR", "Failures over time", "14 dossiers from", "no run since")
	rows := d.sheet("before.csv")
	want(t, "rows", len(rows), 14)
	want(t, "row", fmt.Sprint(rows[0]["key"], " ", rows[0]["amount"], " ", rows[0]["code"]), "pay-1 10.00 effect-confirmed")
	d.Must("preview", "--csv", "two.csv", "--limit", "2")
	want(t, "rows under --limit", len(d.sheet("two.csv")), 2)

	d.change("reconcile").Expect(0)
	d.change("replay", "--limit", "4").Expect(0)
	d.Must("runs", "2", "--html", "run.html")
	d.page("run.html", "Run 2: replay", "safe to send again 11 → 7 110.00 EUR → 70.00 EUR", "succeeded 4 40.00 EUR", "4 dossiers from",
		"operator role postgres reconcile checked by hand 2 closed as done, 11 marked failed_retryable",
		"marked failed_retryable: pay-4, pay-5, pay-6 and 8 more 14 → 12")
	// What has been recovered since still counts as a failure, at the time when it failed.
	d.Must("preview", "--all", "--html", "after.html")
	d.page("after.html", "charged already in spite of the failure 2 20.00 EUR", "recovered went through afterwards 4 40.00 EUR", "14 dossiers from", "one bar per second", "and 1 more 12 → 8")

	entries := d.Must("audit", "export", "--json").Lines("entry")
	want(t, "entries", int(d.Must("audit", "export", "--csv", "journal.csv", "--json").Summary().Get("entries").Int()), len(entries))
	rows = d.sheet("journal.csv")
	want(t, "journal rows", len(rows), len(entries))
	last := rows[len(rows)-2]
	want(t, "the last send", fmt.Sprint(last["author"], " ", last["state_before"], " ", last["state_after"], " ", last["amount"]), "operator failed_retryable succeeded 10.00")
}

func TestAPageNeedsNoJournal(t *testing.T) {
	t.Parallel()
	w := shoptest.New(t, shop.Options{})
	d := desk{World: w, CLI: clitest.New(t, w.Shop.Config(shop.Settings{})), t: t}
	d.Must("preview", "--html", "empty.html", "--csv", "empty.csv")
	d.page("empty.html", "0 dossiers")
	want(t, "rows", len(d.sheet("empty.csv")), 0)
	d.Run("audit", "export", "--csv", "empty.csv").Expect(1).Says("reprise migrate")
	want(t, "the file is kept", strings.Contains(d.file("empty.csv"), "explanation"), true)
	want(t, "schemas made", dbtest.Value(t, w.DB, `SELECT count(*) FROM pg_namespace WHERE nspname = 'reprise'`), "0")
}

func TestAFileThatCannotBeWrittenIsRefusedFirst(t *testing.T) {
	t.Parallel()
	cli := clitest.New(t, "kept: true")
	for args, message := range map[string]string{
		"preview --html --json": "needs the name of a file", "preview --csv .": "needs the name of a file", "audit export --csv=": "needs the name of a file",
		"preview --html missing/a.html": `no folder "missing"`, "preview --out ./reprise.yaml": "would overwrite the configuration",
		"preview --html a --csv ./a": "the same file", "runs --html a.html": "give its number",
	} {
		cli.Run(strings.Fields(args)...).Expect(2).Says(message)
	}
}

func TestOtherPeoplesTextStaysInert(t *testing.T) {
	d := open(t, shop.Settings{}, 0)
	texts := []string{"\x1b[2J\x1b]0;title\x07\u009b1m\u202e\U000e0041", `</code><script>alert(1)</script>`, `"><img src=x onerror=alert(1)>`,
		"=1+1", " +1+1", "-1+1", "@SUM(1)", "a;=1+1", "a\r\n=1+1", `a",=1+1,"`, "007", "12345678901234567890"}
	for _, text := range texts {
		d.Seed(shop.Leftover{Order: shop.Order{Key: text, Reference: text, Amount: 1000, Currency: "EUR"}, Error: text})
	}
	var printed string
	for _, args := range [][]string{
		{"preview", "--limit", "50", "--html", "preview.html", "--csv", "preview.csv", "--error", "<b>|"}, {"show", texts[0], "--payload"}, {"reconcile", "--dry-run"},
		{"reconcile", "--yes", "--reason", texts[0] + texts[1], "--author", texts[3] + texts[0] + texts[2]},
		{"runs"}, {"runs", "1", "--html", "run.html"}, {"audit", "list"}, {"audit", "export"}, {"audit", "export", "--csv", "journal.csv"},
	} {
		result := d.Must(args...)
		printed += result.Stdout + result.Stderr
	}
	want(t, "the key in JSON", d.show(texts[0]).Text("key"), texts[0])
	d.page("preview.html", `\x1b[2J`, texts[1], texts[2])
	d.page("run.html", `\x1b[2J`, texts[1], texts[2])
	control := regexp.MustCompile("[\x1b\x07\u009b\u202e]")
	want(t, "controls", control.FindString(printed+d.file("preview.html")+d.file("run.html")+d.file("preview.csv")+d.file("journal.csv")), "")

	var keys []string
	for _, row := range slices.Concat(d.sheet("preview.csv"), d.sheet("journal.csv")) {
		keys = append(keys, row["key"])
		for column, value := range row {
			for part := range strings.SplitSeq(value, ";") {
				if strings.IndexAny(strings.TrimSpace(part), "=+-@") == 0 || strings.ContainsAny(part, "\r\n\t") {
					t.Errorf("%s holds %q, which a spreadsheet would run", column, value)
				}
			}
		}
	}
	for _, key := range []string{"'=1+1", "'007", "'12345678901234567890", texts[1], `a",=1+1,"`} {
		want(t, "a row for "+key, slices.Contains(keys, key), true)
	}
}

func TestPreviewAllFindsDoubleChargesThatLookFine(t *testing.T) {
	d := open(t, shop.Settings{}, 0)
	for n, c := range []struct {
		age     time.Duration
		charges int
	}{{shop.DefaultAge, 1}, {shop.DefaultAge, 2}, {9 * 24 * time.Hour, 2}} {
		order := shoptest.Order(n + 1)
		id := ""
		for i := range c.charges {
			id = d.Sim.Seed(simulator.Object{Reference: order.Reference, Amount: order.Amount, Created: time.Now().Add(time.Duration(i*25)*time.Hour - c.age + time.Second)})
		}
		d.Seed(shop.Leftover{Order: order, State: dossier.Succeeded, ExternalID: id, Age: c.age, NoMessage: true})
	}
	d.Must("preview").Says("0 open dossiers")
	codes := d.Must("preview", "--all", "--since", "7d", "--json").ByKey("dossier", "code")
	want(t, "verdicts", fmt.Sprint(codes), "map[pay-1:effect-confirmed pay-2:duplicate-effect]")
	d.Must("preview", "--all", "--since", "7d", "--html", "week.html").Says("more than once for 1 dossier, 10.00 EUR", "reprise show pay-2")
	d.page("week.html", "more than once for 1 dossier", "The provider holds 2 effects")

	d.Sim.Refund(d.Sim.Objects("CMD-2")[0].ID, 1000)
	d.decide("pay-2", "compensated", "--external-id", "re_1").Expect(0)
	want(t, "after the refund", len(d.Must("preview", "--all", "--since", "7d", "--code", "duplicate-effect", "--json").Lines("dossier")), 0)
}
