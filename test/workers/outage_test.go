//go:build stacks

package workers

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

const viaQueue = "{via: queue}"

// viaCommand replays with the application's own console. PHP starts once for each message, so its compiled code is kept.
func viaCommand(app *App, args ...string) string {
	cache := []string{"-dopcache.enable_cli=1", "-dopcache.file_cache_only=1", "-dopcache.file_cache=" + app.T.TempDir()}
	command, _ := json.Marshal(slices.Concat(app.Console[:1], cache, app.Console[1:], args))
	return fmt.Sprintf("{via: command, command: %s, timeout: 2m}", command)
}

func migrated(app *App, replay string) clitest.CLI {
	cli := clitest.New(app.T, app.Config(replay)).With(app.Env...)
	cli.Must("migrate")
	return cli
}

func replay(cli clitest.CLI, flags ...string) clitest.Result {
	return cli.Run(append([]string{"replay", "--flow", "payments", "--reason", "provider outage", "--yes", "--json"}, flags...)...)
}

// tally counts JSON lines by one field, as text such as "map[failed:3]".
func tally(result clitest.Result, kind, field string) string {
	counts := map[string]int{}
	for _, line := range result.Lines(kind) {
		counts[line.Text(field)]++
	}
	return fmt.Sprint(counts)
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// expectRecovered lets the provider's ledger and the application's tables judge.
func expectRecovered(t *testing.T, app *App, cli clitest.CLI, orders int) {
	t.Helper()
	expect(t, "the ledger", app.Provider.Tally(), simulator.Tally{Effects: orders})
	expect(t, "succeeded intentions", app.Count("idempotency_keys WHERE status = 'succeeded' AND psp_id IS NOT NULL"), orders)
	expect(t, "paid orders", app.Count("orders WHERE paid"), orders)
	expect(t, "messages left", app.Failed()+app.Live(), 0)
	expect(t, "open dossiers", len(cli.Must("preview", "--json").Lines("dossier")), 0)
	cli.Must("audit", "verify")
}

func TestAnOutageIsRecoveredWithNoSecondCharge(t *testing.T) {
	for name, setUp := range map[string]func(*testing.T) (*App, string){
		"symfony on postgres": func(t *testing.T) (*App, string) { return Symfony(t, dbtest.Postgres(t)), viaQueue },
		"symfony on mariadb":  func(t *testing.T) (*App, string) { return Symfony(t, dbtest.MariaDB(t)), viaQueue },
		"symfony with json": func(t *testing.T) (*App, string) {
			return Symfony(t, dbtest.Postgres(t), "APP_SERIALIZER=json"), viaQueue
		},
		"laravel on postgres": func(t *testing.T) (*App, string) { return Laravel(t, dbtest.Postgres(t)), viaQueue },
		"laravel on mariadb":  func(t *testing.T) (*App, string) { return Laravel(t, dbtest.MariaDB(t)), viaQueue },
		"river":               func(t *testing.T) (*App, string) { return River(t, dbtest.Postgres(t)), viaQueue },
		"queue:retry": func(t *testing.T) (*App, string) {
			app := Laravel(t, dbtest.Postgres(t))
			return app, viaCommand(app, "queue:retry", "{uuid}")
		},
		"messenger:failed:retry": func(t *testing.T) (*App, string) {
			app := Symfony(t, dbtest.Postgres(t))
			return app, viaCommand(app, "messenger:failed:retry", "{id}", "--force")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app, via := setUp(t)
			recoverOutage(t, app, via)
		})
	}
}

// recoverOutage fails 200 orders, of which 60 were charged, and recovers them: first while the provider is still down.
func recoverOutage(t *testing.T, app *App, via string) {
	const orders, charged = 200, 60
	app.Outage(orders, charged)
	app.Provider.Deduplicate(false)
	cli := migrated(app, via)
	app.Work()
	before := fmt.Sprintf("map[effect-absent:%d effect-confirmed:%d]", orders-charged, charged)
	expect(t, "the preview", tally(cli.Must("preview", "--json"), "dossier", "code"), before)

	// The provider is still down.
	writes := make([]int, orders+1)
	for n := range writes {
		writes[n] = app.Provider.Writes(Reference(n))
	}
	stopped := replay(cli, "--limit", strconv.Itoa(orders), "--max-failures", "3").Expect(4)
	expect(t, "the outcomes", tally(stopped, "attempt", "outcome"), "map[failed:3]")
	tried := 0
	for n := range writes {
		tried += min(app.Provider.Writes(Reference(n))-writes[n], 1)
	}
	expect(t, "orders tried", tried, 3)
	expect(t, "failed messages", app.Failed(), orders)
	expect(t, "live messages", app.Live(), 0)
	expect(t, "the preview", tally(cli.Must("preview", "--json"), "dossier", "code"), before)

	app.Provider.SetWrites(simulator.Succeed)
	cli.Must("reconcile", "--flow", "payments", "--yes")
	expect(t, "failed messages after reconcile", app.Failed(), orders-charged)
	expect(t, "charges after reconcile", app.Provider.Tally().Effects, charged)
	done := replay(cli, "--limit", strconv.Itoa(orders)).Expect(0)
	expect(t, "the outcomes", tally(done, "attempt", "outcome"), fmt.Sprintf("map[succeeded:%d]", orders-charged))
	expectRecovered(t, app, cli, orders)
}
