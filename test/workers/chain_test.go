//go:build stacks

package workers

import (
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// The job that ships an order exists only inside the failed job that charges it.
func TestTheRestOfALaravelChainIsNotDropped(t *testing.T) {
	url := dbtest.Postgres(t)
	dbtest.Script(t, url, "CREATE TABLE IF NOT EXISTS parcels (order_ref text)")
	app := Laravel(t, url, "APP_SHIPS=chain")
	app.Outage(2, 1)
	app.Provider.SetWrites(simulator.Succeed)
	app.Provider.Deduplicate(false)
	cli := migrated(app, viaQueue)
	app.Work()
	expect(t, "the preview", tally(cli.Must("preview", "--json"), "dossier", "code"), "map[effect-absent:1 partly-handled:1]")
	cli.Run("reconcile", "--yes")
	expect(t, "failed jobs after reconcile", app.Failed(), 2)

	cli.Must("arbitrate", Key(2), "--decision", "resume", "--reason", "the handler skips a succeeded payment", "--yes")
	replay(cli, "--limit", "2").Expect(0)
	clitest.Eventually(t, "both shipments", func() bool { return app.Count("parcels") == 2 && app.Live() == 0 })
	expectRecovered(t, app, cli, 2)
}

func TestDoctorWarnsOfTheErrorsThatSymfonyDoesNotStore(t *testing.T) {
	app := Symfony(t, dbtest.Postgres(t), "APP_RETRIES=2")
	app.Outage(1, 0)
	migrated(app, viaQueue).Must("doctor").Says("1 message had more tries than stored errors")
}
