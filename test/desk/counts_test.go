package desk

import (
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

func TestWhatWasMarkedFailedIsNoSuccess(t *testing.T) {
	d := open(t, shop.Settings{}, 3)
	d.Charged(shoptest.Order(1), simulator.Paid)
	d.change("reconcile").Expect(0).Says("run 1 · 1 closed as done, 2 marked failed_retryable")
	d.Must("runs", "1").Says("1 closed as done, 2 marked failed_retryable")
}

func TestARefusedRollbackCountsOnlyWhatIsOpenAndListsOnlySome(t *testing.T) {
	d := open(t, shop.Settings{}, 23)
	d.change("replay", "--limit", "23").Expect(0)
	d.change("rollback", "1", "--dry-run").Says("and 3 more that would be left out", "It would change 0 dossiers, and leave out 23")
	d.change("rollback", "1").Expect(3).Says("and 3 more that did not succeed", "0 dossiers remain open")
	summary := d.change("rollback", "1", "--json").Expect(3).Summary()
	want(t, "refused, and open", summary.Text("[outcomes.failed,remaining,counts.converged]"), "[23,0,0]")
}

func TestAReplayThatFailsAfterItsRowSucceededStillCounts(t *testing.T) {
	d := open(t, shop.Settings{Via: "http"}, 0)
	// With no message and a row that says succeeded, only the journal keeps the dossier open.
	d.Seed(shop.Leftover{Order: shoptest.Order(1), NoMessage: true})
	d.Shop.SetFault(shop.Stall)
	replay := d.Start("replay", "--yes", "--reason", "over", "--json")
	clitest.Eventually(t, "the shop to hold the request", func() bool { return d.Shop.Stalled() == 1 })
	d.Sim.Seed(simulator.Object{Reference: "CMD-1", Amount: 1000, Created: time.Now()})
	d.Shop.Release()
	summary := replay.Wait().Expect(4).Summary()
	want(t, "the row", d.State("pay-1"), "succeeded")
	d.wantCode("pay-1", "duplicate-effect", true)
	want(t, "failed, and open", summary.Text("[outcomes.failed,remaining]"), "[1,1]")
}

func TestTheSecondOperatorOfAPlanIsToldWhoHoldsADossier(t *testing.T) {
	d := open(t, shop.Settings{Via: "http"}, 1)
	d.Must("preview", "--out", "plan.json")
	d.Shop.SetFault(shop.Stall)
	first := d.Start("replay", "--plan", "plan.json", "--yes", "--reason", "over", "--author", "night-shift")
	clitest.Eventually(t, "the shop to hold the request", func() bool { return d.Shop.Stalled() == 1 })
	d.change("replay", "--plan", "plan.json").Expect(0).Says("pay-1 from the plan: it is held by run 1 of night-shift")
	d.Shop.Release()
	first.Wait().Expect(0)
	want(t, "deliveries", d.Shop.Deliveries("pay-1"), 1)
}
