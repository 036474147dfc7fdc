//go:build stacks

package cases

import (
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func TestTheApplicationWorksBehindAPoolerAndTheJournalIsRefused(t *testing.T) {
	i := stage(t)
	i.Failed(1, 12)
	pooled := dbtest.PgBouncer(t, i.URL, "transaction")

	i.cli.Configure(i.Shop.Config(shop.Settings{Database: pooled}))
	for range 2 {
		i.cli.Must("preview")
	}
	i.cli.Run("doctor").Expect(5).Says("pooler in transaction mode", `set "journal"`)
	for _, command := range []string{"replay", "reconcile", "halt"} {
		i.change(command).Expect(1).Says("pooler in transaction mode")
	}
	i.cli.Run("migrate").Expect(1).Says("pooler in transaction mode")
	expect(i, "runs", i.Value("SELECT count(*) FROM reprise.runs"), "0")

	i.cli.Configure(i.Shop.Config(shop.Settings{Database: pooled, Journal: dbtest.PgBouncer(t, i.URL, "session")}))
	i.cli.Must("doctor")
	i.change("reconcile").Expect(0)
	i.change("replay", "--limit", "12").Expect(0)
	expect(i, "sends", i.sends(12), 12)
	i.expectFailed()
	i.cli.Must("audit", "verify")
}
