//go:build stacks

package unattended_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestPrometheusRulesFireOnRealScrapes(t *testing.T) {
	checkRules(t, fireEachAlert(t))
}

// checkRules has promtool accept the rules and the dashboard's queries, and fire one rule on each scrape.
func checkRules(t *testing.T, scrapes map[string]string) {
	if _, err := exec.LookPath("promtool"); err != nil {
		t.Skip("promtool is not installed; it is in the package prometheus")
	}
	promtool := func(stdin string, args ...string) {
		t.Helper()
		cmd := exec.Command("promtool", args...)
		cmd.Stdin = strings.NewReader(stdin)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args, err, out)
		}
	}
	write := func(text string) string {
		path := filepath.Join(t.TempDir(), "file.yml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	rules, _ := filepath.Abs("../../deploy/prometheus-rules.yml")
	dashboard, err := os.ReadFile("../../deploy/grafana-dashboard.json")
	if err != nil || !json.Valid(dashboard) {
		t.Fatalf("the dashboard is not JSON: %v", err)
	}
	queries := "groups: [{name: dashboard, rules: ["
	for i, expr := range gjson.GetBytes(dashboard, "panels.#.targets.#.expr|@flatten").Array() {
		queries += fmt.Sprintf("{record: query%d, expr: %s},", i, expr.Raw)
	}
	promtool("", "check", "rules", rules, write(queries+"]}]"))

	tests := fmt.Sprintf("rule_files: [%q]\ntests:\n", rules)
	expect := func(rule string, series map[string]float64) {
		tests += "- interval: 1m\n  input_series:\n"
		for name, value := range series {
			if !strings.HasPrefix(name, "reprise_go_") {
				tests += fmt.Sprintf("  - {series: %q, values: '%f+0x15'}\n", name, value)
			}
		}
		tests += fmt.Sprintf("  promql_expr_test:\n  - {expr: 'count by (alertname) (ALERTS{alertstate=\"firing\"})', eval_time: 12m, "+
			"exp_samples: [{labels: '{alertname=%q}', value: 1}]}\n", rule)
	}
	for alert, scrape := range scrapes {
		rule := "Reprise"
		for word := range strings.SplitSeq(alert, "-") {
			rule += strings.ToUpper(word[:1]) + word[1:]
		}
		expect(rule, samples(scrape))
		promtool(scrape, "check", "metrics")
	}
	expect("RepriseAbsent", nil)
	expect("RepriseEventsUnreadable", map[string]float64{"reprise_events_readable": 0})
	expect("RepriseFlowUnreadable", map[string]float64{"reprise_events_readable": 1, `reprise_flow_readable{flow="payments"}`: 0})
	promtool("", "test", "rules", write(tests))
}
