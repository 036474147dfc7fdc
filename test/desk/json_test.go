package desk

import (
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

func TestTheJSONPageNamesEveryLineAndField(t *testing.T) {
	d := open(t, shop.Settings{}, 4)
	d.Charged(shoptest.Order(1), simulator.Paid)
	d.Charged(shoptest.Order(2), simulator.Pending)
	page, err := os.ReadFile("../../docs/json.md")
	d.Check(err)
	summaries, lines, _ := strings.Cut(string(page), "## Lines")
	// row returns the cells after the first, of the row whose first cell names this.
	row := func(table, name string) []string {
		for line := range strings.Lines(table) {
			if cells := strings.Split(line, "|"); len(cells) > 3 && strings.Contains(cells[1], "`"+name+"`") {
				return cells[2:]
			}
		}
		t.Fatalf("the page has no row for %s", name)
		return nil
	}
	// The payments are dated an hour after their intentions, which doctor takes for a wrong time zone.
	exitCodes := map[string]int{"doctor": 5}
	for _, command := range []string{
		"init: --schema", "init: --config new.yaml --database " + d.URL, "doctor:",
		"migrate:", "explain: blocked", "preview: --out plan.json", "approve: plan.json -y --reason r", "status:", "replay: --dry-run",
		"reconcile: -y", "replay: -y --reason r --limit 1", "rollback: 3 --dry-run", "arbitrate: pay-4 --decision abandon -y --reason r",
		"show: pay-4", "halt: --reason r", "preview: --all", "runs:", "runs RUN:", "unhalt: -y --reason r", "purge: --dry-run",
		"audit list:", "audit export:", "audit verify:",
	} {
		name, args, _ := strings.Cut(command, ":")
		result := d.Run(strings.Fields(strings.Replace(name, "RUN", "3", 1) + args + " --json")...)
		result.Expect(exitCodes[name]).Summary()
		for line := range strings.Lines(result.Stdout) {
			kind := gjson.Get(line, "type").String()
			documented := row(summaries, name)
			fields := documented[1]
			if kind != "summary" {
				want(t, name+" is said to print "+kind, strings.Contains(documented[0], "`"+kind+"`"), true)
				fields = row(lines, kind)[0]
			} else if name == "runs RUN" {
				fields = row(lines, "run")[0]
			}
			for field := range gjson.Parse(line).Map() {
				if field != "type" && !strings.Contains(fields, "`"+field+"`") {
					t.Errorf("%s prints %q in its %s line, which docs/json.md does not say", name, field, kind)
				}
			}
		}
	}
}
