package kit_test

import (
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

const localKitFlow = "flows: {stock: {provider: none, quiet_period: 0s, stale_after: 0s, intentions: {kit: true, retention: forever}}}\n"

func TestKitFromPrintedSQL(t *testing.T) {
	url := dbtest.Postgres(t)
	cli := clitest.New(t, "")
	cli.Run("migrate", "--print").Expect(2).Says("--kit")
	script := cli.Must("migrate", "--kit", "--print").Stdout

	cli.Configure("version: 1\ndatabase: '" + url + "'\n" + localKitFlow)
	cli.Run("preview").Expect(2).Says("reprise migrate --kit")
	cli.Run("serve", "--listen", "0").Expect(1).Says("reprise migrate --kit")
	dbtest.Script(t, url, script)
	if summary := cli.Must("migrate", "--kit", "--json").Summary(); summary.Text("kit_applied") != "0" {
		t.Errorf("got %s", summary.Raw)
	}

	dbtest.Script(t, url, "SELECT reprise_kit.reserve('s', 'plain', 'f'), reprise_kit.reserve('s', 'lost', 'f', flow => 'stok')")
	cli.Must("preview").Says("plain", "belong to no flow", "stok")

	dbtest.Script(t, url, "INSERT INTO reprise_kit.migrations (version_id, is_applied) VALUES (99, true)")
	cli.Run("migrate", "--kit").Expect(1).Says("upgrade reprise")
	cli.Run("serve", "--listen", "0").Expect(1).Says("upgrade reprise")
}

func TestSlowHolderAfterReconcileAndRollback(t *testing.T) {
	w := newWorld(t, localKitFlow)
	w.exec("CREATE TABLE holders AS SELECT key, holder FROM unnest('{late,replaced,restored}'::text[]) key, reprise_kit.reserve('s', key, 'f')")
	finish := func(key string) error {
		_, err := w.db.Exec(t.Context(), "SELECT reprise_kit.finish('s', key, holder, 'succeeded') FROM holders WHERE key = $1", key)
		return err
	}
	const states = "SELECT string_agg(state, ' ' ORDER BY key) FROM reprise_kit.intentions"
	run := w.cli.Must("reconcile", "--yes", "--json").Summary().Text("run")
	w.want("failed_retryable failed_retryable failed_retryable", states)

	w.check(finish("late"))
	w.want("succeeded", "SELECT outcome FROM reprise_kit.reserve('s', 'late', 'f')")
	w.want("acquired", "SELECT outcome FROM reprise_kit.reserve('s', 'replaced', 'f')")
	if err := finish("replaced"); err == nil || !strings.Contains(err.Error(), "RK002") {
		t.Errorf("a replaced holder got %v", err)
	}
	w.cli.Run("rollback", run, "--yes", "--reason", "too soon").Expect(3)
	w.want("succeeded in_progress in_progress", states)
	w.check(finish("restored"))
}

func TestServeNeedsNoKitAndSetsUpRiverItself(t *testing.T) {
	w := &world{TB: t, url: dbtest.Postgres(t)}
	head := "version: 1\ndatabase: '" + w.url + "'\n"
	w.cli = clitest.New(t, head)
	w.cli.Must("migrate")
	for _, config := range []string{"", "outbox: {url: 'http://127.0.0.1:1', secret: " + eventsSecret + "}"} {
		w.cli.Configure(head + config)
		if config != "" {
			dbtest.Script(t, w.url, w.cli.Must("migrate", "--kit", "--print").Stdout)
		}
		process, url := w.serve()
		clitest.Eventually(t, "readiness", func() bool { return send("GET", url+"/readyz", "").status == 200 })
		process.Signal(syscall.SIGINT)
		process.Wait().Expect(0)
	}
}

func TestTheManualsGrantsAreEnoughForAnApplication(t *testing.T) {
	manual, err := os.ReadFile("../../docs/kit.md")
	w := newWorld(t, localKitFlow)
	w.check(err)
	w.exec("CREATE ROLE shop; " + regexp.MustCompile("GRANT USAGE[^`]+").FindString(string(manual)))
	w.Cleanup(func() { dbtest.Script(t, w.url, "DROP OWNED BY shop; DROP ROLE shop") })
	dbtest.Script(t, w.url, `SET ROLE shop;
		SELECT reprise_kit.finish('s', 'k', holder, 'succeeded') FROM reprise_kit.reserve('s', 'k', 'f');
		SELECT reprise_kit.inbox('c', 'm'), reprise_kit.inbox_result('c', 'm', '1'), reprise_kit.advance('a', 1), reprise_kit.publish('t', '1', 'a')`)
	w.want("succeeded", "SELECT state FROM reprise_kit.intentions")
}
