//go:build stacks

package workers

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// With its failure stamp left on, the worker would delete the message here.
func TestAReplayedSymfonyMessageThatFailsAgainIsKept(t *testing.T) {
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		t.Parallel()
		app := Symfony(t, url, "APP_RETRIES=3")
		app.Outage(1, 0)
		cli := migrated(app, viaQueue)
		app.Work()
		for round := 1; round <= 2; round++ {
			replay(cli).Expect(4).Says("back in the failure queue")
			expect(t, "calls, with full retries each time", app.Provider.Writes(Reference(1)), 4+4*round)
			expect(t, "failed messages", app.Failed(), 1)
			expect(t, "open dossiers", tally(cli.Must("preview", "--json"), "dossier", "code"), "map[effect-absent:1]")
		}
		app.Provider.SetWrites(simulator.Succeed)
		replay(cli).Expect(0)
		expectRecovered(t, app, cli, 1)
	})
}

func TestAMessageThatACommandDeletesIsRestored(t *testing.T) {
	for name, setUp := range map[string]func(*testing.T) (app *App, command, snapshot string){
		// With no retries left, Symfony's own retry deletes a message that fails, and exits 0.
		"messenger:failed:retry": func(t *testing.T) (*App, string, string) {
			app := Symfony(t, dbtest.MariaDB(t), "APP_RETRIES=0")
			return app, viaCommand(app, "messenger:failed:retry", "{id}", "--force"),
				"SELECT MD5(CONCAT(id, body, created_at)) FROM messenger_messages WHERE delivered_at IS NULL"
		},
		"queue:forget": func(t *testing.T) (*App, string, string) {
			app := Laravel(t, dbtest.Postgres(t))
			return app, viaCommand(app, "queue:forget", "{uuid}"), "SELECT md5(failed_jobs::text) FROM failed_jobs"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app, command, snapshot := setUp(t)
			app.Outage(1, 0)
			config := app.Config(command)
			before := dbtest.Value(t, app.DB, snapshot)
			cli := clitest.New(t, config).With(app.Env...)
			cli.Must("migrate")
			replay(cli, "--wait", "3s").Expect(4).Says("restored from the archive")
			expect(t, "the restored row", dbtest.Value(t, app.DB, snapshot), before)

			cli.Configure(strings.Replace(config, command, viaQueue, 1))
			app.Provider.SetWrites(simulator.Succeed)
			app.Work()
			replay(cli).Expect(0)
			expectRecovered(t, app, cli, 1)
		})
	}
}

func TestAMessageThatNoWorkerTakesIsTakenBack(t *testing.T) {
	for name, setUp := range map[string]func(*testing.T) *App{
		"symfony": func(t *testing.T) *App { return Symfony(t, dbtest.MariaDB(t)) },
		"laravel": func(t *testing.T) *App { return Laravel(t, dbtest.MariaDB(t)) },
		"river":   func(t *testing.T) *App { return River(t, dbtest.Postgres(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app := setUp(t)
			app.Outage(1, 0)
			app.Provider.SetWrites(simulator.Succeed)
			cli := migrated(app, viaQueue)
			replay(cli, "--wait", "1s").Expect(4).Says("taken back")
			expect(t, "failed and live messages", [2]int{app.Failed(), app.Live()}, [2]int{1, 0})
			app.Work()
			replay(cli).Expect(0)
			expectRecovered(t, app, cli, 1)
		})
	}
}
