package unattended_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/testkit/shoptest"
)

var metricName = regexp.MustCompile(`\breprise_[a-z0-9_]+`)

// checkMetrics takes scrapes of a real serve.
func checkMetrics(t *testing.T, w *world, scrapes map[string]string) {
	all := strings.Join(slices.Collect(maps.Values(scrapes)), "")
	served := map[string]bool{}
	for series := range samples(all) {
		name, _, _ := strings.Cut(series, "{")
		served[name] = true
		if !strings.HasPrefix(name, "reprise_") || strings.Contains(series, "pay-") || strings.Contains(series, "CMD-") {
			t.Errorf("%s has no prefix, or names a dossier", series)
		}
	}
	for _, path := range []string{"deploy/prometheus-rules.yml", "deploy/grafana-dashboard.json"} {
		names := metricName.FindAllString(w.file(path), -1)
		if len(names) == 0 {
			t.Errorf("%s names no metric", path)
		}
		for _, name := range names {
			if !served[name] {
				t.Errorf("%s names %s, which is not served", path, name)
			}
		}
	}
	manual := w.file("docs/operations.md")
	for name := range served {
		short := regexp.MustCompile(`^reprise_|_(bucket|sum|count)$`).ReplaceAllString(name, "")
		if !strings.HasPrefix(short, "go_") && !strings.HasPrefix(short, "process_") && !strings.Contains(manual, "`"+short+"`") {
			t.Errorf("docs/operations.md does not describe %s", name)
		}
	}
}

// The other tests show that the grants are enough. This one adds a replay and a halt, and shows what they withhold.
func TestGrantsGiveEachRoleNoMoreThanItsWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t, credits)
	w.Failed(1, 1)
	w.Shop.StartWorker()
	w.viewer.Run("replay", "--yes", "--reason", "test").Expect(1).Says("may not use the journal")
	w.operator.Must("replay", "--yes", "--reason", "test")
	if effects := w.Sim.Effects(shoptest.Order(1).Reference); effects != 1 {
		t.Errorf("%d effects", effects)
	}
	w.operator.Must("halt", "--reason", "test")
	for _, command := range []string{"preview --all", "show pay-1", "runs", "audit verify"} {
		w.viewer.Must(strings.Fields(command)...)
	}
	w.viewer.Must("status").Says("reprise unhalt")

	for role, statements := range map[string][]string{
		"viewer":   {"UPDATE idempotency_keys SET status = ''", "DELETE FROM messenger_messages", "UPDATE reprise_kit.intentions SET state = ''", "UPDATE reprise.runs SET reason = ''"},
		"serve":    {"INSERT INTO reprise.halts VALUES (9, false)", "INSERT INTO reprise.approvals VALUES ('', 'serve', 9)", "DELETE FROM reprise.archive", "DELETE FROM reprise_kit.intentions", "DELETE FROM receipts"},
		"operator": {"DELETE FROM idempotency_keys", "UPDATE reprise.journal SET entry = ''", "ALTER TABLE reprise.journal DISABLE TRIGGER USER"},
	} {
		conn, err := pgx.Connect(t.Context(), w.URL+"&user="+role)
		w.Check(err)
		for _, statement := range statements {
			if _, err := conn.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "42501") {
				t.Errorf("%s: %s: got %v, want a missing privilege", role, statement, err)
			}
		}
		w.Check(conn.Close(t.Context()))
	}
}

func TestManifestsAreYAMLAndTheirCommandsParse(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "")
	var commands [][]string
	for _, path := range []string{"deploy/kubernetes/deployment.yaml", "deploy/kubernetes/cronjob.yaml"} {
		for document := range strings.SplitSeq(w.file(path), "\n---\n") {
			text, err := yaml.YAMLToJSON([]byte(document))
			w.Check(err)
			for _, args := range gjson.GetBytes(text, "@dig:args").Array() {
				commands = append(commands, strings.Fields(strings.NewReplacer(`"`, "", ",", " ", "[", "", "]", "").Replace(args.Raw)))
			}
		}
	}
	commands = append(commands, strings.Fields(regexp.MustCompile(`ExecStart=\S+ (.*)`).FindStringSubmatch(w.file("deploy/reprise.service"))[1]))
	if len(commands) != 4 {
		t.Errorf("found the commands %q", commands)
	}
	for _, args := range commands {
		w.viewer.Must(append(args, "--help")...).Says("reprise " + args[0])
	}
}
