package cases

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

// Each test here restates a failure that payment integrations and failure queues are known to have.

func TestDoubtfulDossiersAreNamedAndNeverSent(t *testing.T) {
	i := stage(t)
	i.Failed(1, 3)
	first := i.Charged(order(1), simulator.Paid)
	second := i.Charged(order(1), simulator.Paid)
	i.Charged(order(2), simulator.Declined)
	i.Exec("UPDATE idempotency_keys SET amount_cents = 5000 WHERE idempotency_key = 'pay-3'")
	i.Seed(shop.Leftover{Order: shop.Order{Reference: "CMD-4", Amount: 1000, Currency: "EUR"}, NoIntention: true})

	i.expectCodes(map[string]string{"pay-1": "duplicate-effect", "pay-2": "provider-refused", "pay-3": "parameter-collision", "": "invalid-record"})
	i.cli.Must("preview", "--key", "pay-1", "--json").Says(first, second)
	before := i.tables()
	i.change("replay").Expect(0)
	expect(i, "the tables after a replay", i.tables(), before)
	expect(i, "requests to charge", i.Sim.Requests().Writes, 0)
}

func TestAnEffectBehindErrorsOrAStaleKeyIsConfirmed(t *testing.T) {
	i := stage(t)
	crashed := shop.Leftover{Order: order(1), Error: "HTTP 500: api_error", NoIntention: true}
	i.Seed(shop.Leftover{Order: order(1), Error: crashed.Error}, crashed, crashed,
		shop.Leftover{Order: order(2), State: dossier.InProgress, Age: 2 * time.Hour, NoMessage: true})
	id := i.Charged(order(1), simulator.Paid)
	i.Sim.Seed(simulator.Object{Reference: "CMD-2", Amount: 1000, Created: time.Now().Add(-2 * time.Hour)})

	i.expectCodes(map[string]string{"pay-1": "effect-confirmed", "pay-2": "effect-confirmed"})
	i.change("replay").Expect(0)
	i.expectOutcomes(i.change("reconcile").Expect(0), map[string]string{"pay-1": "succeeded", "pay-2": "succeeded"})
	expect(i, "sends", i.sends(2), 0)
	expect(i, "stored id", i.Value("SELECT psp_id FROM idempotency_keys WHERE idempotency_key = 'pay-1'"), id)
	expect(i, "receipts", i.Value("SELECT count(*) FROM receipts"), "2")
	i.expectFailed()
	i.expectCodes(nil)
}

func TestAForgottenKeyProtectsNothing(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{Via: "http", Provider: "http"})
	i.Seed(shop.Leftover{Order: order(1), Age: 30 * time.Hour}, shop.Leftover{Order: order(2), Age: time.Hour})
	i.expectCodes(map[string]string{"pay-1": "unverifiable", "pay-2": "key-protected"})
	i.expectOutcomes(i.change("replay").Expect(0), map[string]string{"pay-2": "succeeded"})
	expect(i, "requests", i.Shop.Requests(), 1)
}

func TestAPaymentThatSearchDoesNotShowYetIsFound(t *testing.T) {
	i := stage(t)
	i.Sim.SetSearchLag(time.Hour)
	i.Seed(shop.Leftover{Order: order(1), Age: 20 * 24 * time.Hour})
	// So many other payments that asking costs less than scanning.
	for n := range 20_000 {
		i.Sim.Seed(simulator.Object{Reference: fmt.Sprint("OTHER-", n), Created: time.Now().Add(-time.Duration(n) * 80 * time.Second)})
	}
	i.Sim.Seed(simulator.Object{Reference: "CMD-1", Amount: 1000, Created: time.Now().Add(-10 * time.Second)})
	i.expectCodes(map[string]string{"pay-1": "effect-confirmed"})
}

// However many dossiers are selected, the time before their first tries is covered.
func TestAPaymentFromLongBeforeTheFirstTryIsFoundBeforeTheSend(t *testing.T) {
	i := stage(t)
	i.Failed(1, 60)
	i.Sim.Seed(simulator.Object{Reference: order(2).Reference, Amount: 1000, Created: time.Now().AddDate(0, 0, -10)})
	expect(i, "its code", i.cli.Must("preview", "--json").ByKey("dossier", "code")["pay-2"], "shared-reference")
	sent := i.change("replay", "--limit", "3").Expect(0)
	i.expectOutcomes(sent, map[string]string{"pay-1": "succeeded", "pay-3": "succeeded", "pay-4": "succeeded"})
	expect(i, "effects", i.Sim.Effects(order(2).Reference), 1)
}

func TestAFailedLookUpChangesNothing(t *testing.T) {
	for name, fault := range map[string]simulator.ReadFault{
		"401": {Status: 401}, "429": {Status: 429}, "503": {Status: 503}, "HTML": {HTML: true}, "dropped": {Drop: true},
	} {
		t.Run(name, func(t *testing.T) {
			i := stage(t)
			i.Failed(1, 1)
			i.Sim.SetReads(fault)
			before := i.tables()
			// They run together, as each waits out its retries.
			preview := i.cli.Start("preview", "--json")
			reconcile := i.cli.Start(changing("reconcile")...)
			replay := i.cli.Start(changing("replay")...)
			expect(i, "code", preview.Wait().Expect(3).ByKey("dossier", "code")["pay-1"], "provider-unreachable")
			reconcile.Wait().Expect(3)
			replay.Wait().Expect(3)
			expect(i, "tables", i.tables(), before)
		})
	}
}

func TestAnUndecodableRowHidesNoOther(t *testing.T) {
	i := stage(t)
	i.Failed(1, 3)
	i.Exec("UPDATE messenger_messages SET body = left(body, 200) || '}' WHERE id = 2")
	i.Exec("DELETE FROM idempotency_keys WHERE idempotency_key = 'pay-2'")
	before := i.tables()
	i.expectCodes(map[string]string{"pay-1": "effect-absent", "": "undecodable", "pay-3": "effect-absent"})
	i.cli.Must("preview").Says("messenger_messages#2")
	expect(i, "tables", i.tables(), before)
	i.expectOutcomes(i.change("replay").Expect(0), map[string]string{"pay-1": "succeeded", "pay-3": "succeeded"})
	expect(i, "rows left", i.Value("SELECT string_agg(id::text, ',') FROM messenger_messages"), "2")
}

func TestAMessageThatFailsAgainComesBack(t *testing.T) {
	i := stage(t)
	i.Failed(1, 1)
	i.Sim.SetWrites(simulator.Unavailable)
	i.expectOutcomes(i.change("replay").Expect(4), map[string]string{"pay-1": "failed"})
	i.AwaitIdle()
	i.expectFailed("pay-1")
	expect(i, "the worker, not reprise, wrote the row", i.Value("SELECT id FROM messenger_messages"), "2")
	expect(i, "open dossiers", len(i.cli.Must("preview", "--json").Lines("dossier")), 1)
}

func TestMaxFailuresBoundsTheSends(t *testing.T) {
	i := stage(t)
	i.Failed(1, 20)
	i.Sim.SetWrites(simulator.Unavailable)
	i.change("replay", "--limit", "20", "--max-failures", "3").Expect(4)
	i.AwaitIdle()
	expect(i, "sends", i.sends(20), 3)
	expect(i, "sends among the oldest", i.sends(3), 3)
	expect(i, "untouched rows", i.Value("SELECT count(*) FROM messenger_messages WHERE id <= 20 AND queue_name = 'failed'"), "17")
	expect(i, "failed rows", len(i.FailedKeys()), 20)
}

func TestAFailingStatementFailsItsDossierAlone(t *testing.T) {
	i, want := charged(t)
	i.Exec("DELETE FROM orders WHERE ref = 'CMD-3'")
	want["pay-3"] = "failed"
	i.expectOutcomes(i.change("reconcile").Expect(3).Says("receipts"), want)
	i.expectFailed("pay-3")
	expect(i, "its state", i.State("pay-3"), "unknown")
	expect(i, "receipts", i.Value("SELECT count(*) FROM receipts"), "9")
}

func TestASecondOperatorIsToldWhoHoldsADossier(t *testing.T) {
	i := stage(t)
	i.Failed(1, 3)
	i.Shop.Script("pay-1", shop.Stall)
	i.Shop.StartWorker()
	first := i.cli.Start(changing("replay")...)
	clitest.Eventually(t, "the first send", func() bool { return i.Shop.Stalled() == 1 })

	second := i.change("replay", "--author", "second-operator").Expect(0).Says("first-operator")
	expect(i, "the second operator's pay-3", second.ByKey("attempt", "outcome")["pay-3"], "succeeded")
	i.cli.Must("runs").Says("first-operator", "running")
	i.Shop.Release()
	first.Wait().Expect(0)
	expect(i, "sends", i.sends(3), 3)
	expect(i, "ledger", i.Sim.Tally().Seconds, 0)
	i.expectFailed()
}

func TestAnEffectThatAppearsAfterThePreviewIsNotSent(t *testing.T) {
	i := stage(t)
	i.Failed(1, 2)
	// The customer of order 2 pays by another route while order 1 is being replayed.
	i.Sim.Watch(func(r *http.Request) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.Header.Get("Idempotency-Key"), "-1") {
			i.Sim.Seed(simulator.Object{Reference: "CMD-2", Amount: 1000})
		}
	})
	i.expectOutcomes(i.change("replay").Expect(0), map[string]string{"pay-1": "succeeded", "pay-2": "skipped"})
	expect(i, "sends", i.sends(2), 1)
}
