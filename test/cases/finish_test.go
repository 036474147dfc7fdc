package cases

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
)

// finishing is a shop that ships through its own code, with orders 1 to paid charged in an outage.
func finishing(t *testing.T, paid int, settings shop.Settings) *incident {
	t.Helper()
	i := stageWith(t, shop.Options{Ships: true, Guard: shop.GuardStrict}, settings)
	for n := 1; n <= paid; n++ {
		i.Seed(shop.Leftover{Order: order(n)})
		i.Charged(order(n), simulator.Paid)
	}
	return i
}

// finishBy replaces the flow's "finish".
func (i *incident) finishBy(setting string) {
	i.T.Helper()
	_, line, _ := strings.Cut(i.config, "    finish: ")
	line, _, _ = strings.Cut(line, "\n")
	i.edit("finish: "+line, "finish: "+setting)
}

// finishByScript gives the script the reference as $1. It returns a function that reads the references called for.
func (i *incident) finishByScript(script string) func() string {
	log := filepath.Join(i.T.TempDir(), "calls")
	i.finishBy(fmt.Sprintf(`{via: command, command: [sh, -c, %q, sh, "{order_ref}"], timeout: 20s}`, `echo "$1" >>`+log+"; "+script))
	return func() string {
		calls, _ := os.ReadFile(log)
		return strings.Join(strings.Fields(string(calls)), " ")
	}
}

func (i *incident) parcels() string {
	return i.Value("SELECT coalesce(string_agg(order_ref, ' ' ORDER BY order_ref), '') FROM parcels")
}

func TestAPaidOrderIsShippedByTheApplicationAndCannotBeRolledBack(t *testing.T) {
	i := finishing(t, 2, shop.Settings{})
	i.cli.Must("reconcile", "--dry-run").Says("finish via http")
	expect(i, "parcels after a dry run", i.parcels(), "")
	done := i.change("reconcile").Expect(0)
	expect(i, "parcels", i.parcels(), "CMD-1 CMD-2")
	expect(i, "the stored id", i.Value("SELECT psp_id FROM idempotency_keys WHERE order_ref = 'CMD-1'"), i.Sim.Objects("CMD-1")[0].ID)
	expect(i, "the ledger, with its canary", i.Sim.Tally(), simulator.Tally{Effects: 2 + 1})
	i.expectFailed()
	i.expectCodes(nil)
	i.change("rollback", done.Summary().Text("run")).Expect(3).Says("cannot be rolled back")
	i.cli.Must("audit", "verify")
}

func TestAFinishWaitsForTheQuietPeriodAndObeysAHalt(t *testing.T) {
	i := finishing(t, 1, shop.Settings{QuietPeriod: 5 * time.Minute})
	i.Seed(shop.Leftover{Order: order(2)})
	i.Sim.Seed(simulator.Object{Reference: "CMD-2", Amount: 1000, Currency: "EUR", Created: time.Now().Add(-time.Minute)})
	i.change("halt").Expect(0)
	i.change("reconcile").Expect(4)
	expect(i, "parcels under a halt", i.parcels(), "")
	i.change("unhalt").Expect(0)
	i.expectOutcomes(i.change("reconcile").Expect(0).Says("webhook"), map[string]string{"pay-1": "succeeded", "pay-2": "skipped"})
	expect(i, "parcels", i.parcels(), "CMD-1")
	i.expectFailed("pay-2")
}

func TestAFinishThatFailsKeepsItsDossierOpenWhateverTheRowShows(t *testing.T) {
	i := finishing(t, 1, shop.Settings{})
	i.Seed(shop.Leftover{Order: order(2), NoMessage: true})
	i.Charged(order(2), simulator.Paid)
	mended := filepath.Join(t.TempDir(), "mended")
	calls := i.finishByScript(`[ "$1" = CMD-1 ] || [ -e ` + mended + ` ] || { echo the mailer is down; exit 1; }`)

	first := i.change("reconcile").Expect(3).Says("the mailer is down")
	i.expectOutcomes(first, map[string]string{"pay-1": "succeeded", "pay-2": "failed"})
	expect(i, "the state that writes recorded", i.State("pay-1"), "succeeded")
	expect(i, "the state after a failed call", i.State("pay-2"), "unknown")

	i.Exec("UPDATE idempotency_keys SET status = 'succeeded'")
	i.change("reconcile").Expect(3)
	i.change("reconcile").Expect(3)
	i.expectCodes(map[string]string{"pay-2": "finish-failed"})
	i.change("reconcile").Expect(0)
	expect(i, "calls", calls(), "CMD-1 CMD-2 CMD-2 CMD-2")

	i.Check(os.WriteFile(mended, nil, 0o600))
	i.change("arbitrate", "pay-2", "--decision", "resume").Expect(0)
	i.change("reconcile").Expect(0)
	i.expectCodes(nil)
	i.cli.Must("audit", "verify")
}

func TestAFinishThatNothingRecordsIsNoSuccess(t *testing.T) {
	i := finishing(t, 1, shop.Settings{})
	i.finishByScript("true")
	i.edit("        succeeded: []\n", "")
	i.change("reconcile").Expect(3).Says("does not show succeeded")
	i.expectFailed("pay-1")
}

func TestABrokenFinishStopsTheRunAndBadDossiersGoLast(t *testing.T) {
	i := finishing(t, 7, shop.Settings{})
	calls := i.finishByScript(`[ "$1" = CMD-6 ] || [ "$1" = CMD-7 ] || yes`)
	i.change("reconcile").Expect(4).Says("5 times in a row", "more than 16 MiB")
	expect(i, "calls", calls(), "CMD-1 CMD-2 CMD-3 CMD-4 CMD-5")
	i.change("reconcile").Expect(3)
	i.expectFailed("pay-1", "pay-2", "pay-3", "pay-4", "pay-5")
}

func TestFinishesKeepTheOrderOfAnAggregate(t *testing.T) {
	i := finishing(t, 3, shop.Settings{})
	i.Exec("ALTER TABLE idempotency_keys ADD COLUMN basket text DEFAULT 'b', ADD COLUMN step int")
	i.Exec("UPDATE idempotency_keys SET step = 9 - right(order_ref, 1)::int")
	i.edit("        state: status\n", "        state: status\n        aggregate: basket\n        sequence: step\n")
	calls := i.finishByScript(`[ "$1" != CMD-2 ]`)
	i.expectOutcomes(i.change("reconcile").Expect(3), map[string]string{"pay-3": "succeeded", "pay-2": "failed", "pay-1": "skipped"})
	expect(i, "calls", calls(), "CMD-3 CMD-2")
}

func TestAReplayThatLosesItsReplyAgainIsFinishedToo(t *testing.T) {
	for _, via := range []string{"queue", "http"} {
		t.Run(via, func(t *testing.T) {
			i := finishing(t, 0, shop.Settings{Via: via})
			i.Failed(1, 2)
			i.Shop.Script("pay-1", shop.Forget)
			i.Shop.StartWorker()
			done := i.change("replay").Expect(0)
			finished := i.cli.Must("audit", "export", "--json").Stdout
			expect(i, "calls to finish", strings.Count(finished, `"detail":"finish via http, set failed_retryable`), 1)
			i.expectOutcomes(done, map[string]string{"pay-1": "succeeded", "pay-2": "succeeded"})
			expect(i, "parcels", i.parcels(), "CMD-1 CMD-2")
			expect(i, "the ledger, with its canary", i.Sim.Tally(), simulator.Tally{Effects: 2 + 1})
			i.expectFailed()
		})
	}
}

func TestFinishingByReplayRunsTheHandlerWithNoSecondCharge(t *testing.T) {
	for _, via := range []string{"queue", "http"} {
		t.Run(via, func(t *testing.T) {
			i := finishing(t, 1, shop.Settings{Via: via})
			i.finishBy("{via: replay}")
			i.Seed(shop.Leftover{Order: order(2), NoMessage: via == "http"}, shop.Leftover{Order: order(3)})
			i.Charged(order(2), simulator.Paid)
			i.Shop.Script("pay-3", shop.Forget)
			i.Shop.StartWorker()

			i.change("reconcile").Expect(0)
			i.expectCodes(map[string]string{"pay-1": "work-left", "pay-2": "work-left", "pay-3": "effect-absent"})
			i.expectOutcomes(i.change("replay").Expect(0), map[string]string{"pay-1": "succeeded", "pay-2": "succeeded", "pay-3": "pending"})
			i.expectCodes(map[string]string{"pay-3": "work-left"})
			i.change("replay").Expect(0)
			expect(i, "parcels", i.parcels(), "CMD-1 CMD-2 CMD-3")
			expect(i, "the ledger, with its canary", i.Sim.Tally(), simulator.Tally{Effects: 3 + 1})
			i.expectFailed()
			i.expectCodes(nil)
			i.cli.Must("audit", "verify")
		})
	}
}

func TestAFlowThatWouldDropWorkIsWarnedOf(t *testing.T) {
	i := finishing(t, 1, shop.Settings{})
	flow := "    provider: stripe\n    queues:\n      - " + shop.Symfony{}.YAML()
	i.setFlow(flow)
	i.cli.Must("reconcile", "--dry-run").Says(`has no "finish"`)
	i.cli.Run("doctor").Says("what follows the effect never runs")
	i.setFlow(flow + "\n    finish: none")
	if warned := i.cli.Must("reconcile", "--dry-run").Stderr; warned != "" {
		t.Errorf("with finish: none: %s", warned)
	}
}
