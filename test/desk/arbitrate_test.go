package desk

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

func TestAbsentLetsOneReplayThrough(t *testing.T) {
	d := open(t, blind, 2)
	d.wantCode("pay-1", "unverifiable", true)
	d.decide("pay-1", "absent").Expect(0)
	d.change("reconcile").Expect(0)
	d.change("replay").Expect(0)
	want(t, "effects of the checked order", d.Sim.Effects("CMD-1"), 1)
	want(t, "effects of the other", d.Sim.Effects("CMD-2"), 0)
}

func TestADecisionLapsesWhenItsFactsChange(t *testing.T) {
	d := open(t, blind, 2)
	d.change("arbitrate", "--code", "unverifiable", "--decision", "absent").Expect(0)
	d.Exec(`UPDATE idempotency_keys SET updated_at = updated_at + interval '1 hour' WHERE idempotency_key = 'pay-1'`)
	d.wantCode("pay-1", "unverifiable", true)
	d.Must("show", "pay-1").Says("lapsed")
	// A failed replay is a new try, which the person did not check.
	d.Shop.Script("pay-2", shop.Throw)
	d.change("replay").Expect(4)
	d.wantCode("pay-2", "unverifiable", true)
}

func TestEvidenceOutweighsAPerson(t *testing.T) {
	d := open(t, shop.Settings{}, 2)
	id := d.Charged(shoptest.Order(1), simulator.Paid)
	d.decide("pay-1", "absent").Expect(3).Says("refused", id)
	d.decide("pay-1", "replace", "--by", "pay-9").Expect(3).Says("second effect")
	d.decide("pay-1", "produced", "--external-id", "pi_other").Expect(3).Says("refused")
	d.decide("pay-2", "produced", "--external-id", "pi_other").Expect(3).Says("absent")
	d.decide("pay-2", "compensated", "--external-id", "re_1").Expect(3).Says("no effect to compensate")
	d.decide("pay-2", "resume").Expect(3).Says("only for partly-handled")
	d.decide("pay-2", "reopen").Expect(3).Says("no decision")
	want(t, "journal entries", d.Value(`SELECT count(*) FROM reprise.journal`), "0")
}

func TestProducedIsRecordedByReconcile(t *testing.T) {
	d := open(t, blind, 1)
	d.decide("pay-1", "produced").Expect(2).Says("--external-id")
	d.decide("pay-1", "produced", "--external-id", "tr_42").Expect(0)
	d.change("reconcile").Expect(0)
	want(t, "the row", d.Value(`SELECT status || psp_id FROM idempotency_keys`), "succeededtr_42")
	want(t, "failed messages", len(d.FailedKeys()), 0)
	want(t, "deliveries", d.Shop.Deliveries("pay-1"), 0)
}

func TestProducedFindsAChargeThatCarriesNoReference(t *testing.T) {
	d := open(t, shop.Settings{}, 1)
	id := d.Sim.Seed(simulator.Object{Reference: "taken by phone", MetadataKey: "note", Amount: 1000})
	d.decide("pay-1", "produced", "--external-id", id).Expect(0)
	d.wantCode("pay-1", "effect-confirmed", true)
	d.change("reconcile").Expect(0)
	want(t, "the stored id", d.Value(`SELECT psp_id FROM idempotency_keys`), id)
}

func TestAbandonArchivesAndReopenRestores(t *testing.T) {
	d := open(t, shop.Settings{}, 1)
	before := d.Messages()[0]
	d.decide("pay-1", "abandon").Expect(0)
	d.wantCode("pay-1", "closed-by-decision", false)
	want(t, "state", d.State("pay-1"), "failed_final")
	want(t, "messages", len(d.Messages()), 0)
	d.decide("pay-1", "note").Expect(0)
	d.decide("pay-1", "reopen").Expect(0)
	want(t, "state", d.State("pay-1"), "unknown")
	want(t, "message", d.Messages()[0], before)
	d.wantCode("pay-1", "effect-absent", true)
	d.Must("audit", "verify")
}

func TestAnUndecodableRowCanBeAbandonedAndRolledBack(t *testing.T) {
	d := open(t, shop.Settings{}, 0)
	d.Seed(shop.Leftover{Order: shoptest.Order(1), NoIntention: true})
	d.Exec(`UPDATE messenger_messages SET body = left(body, 50)`)
	run := d.change("arbitrate", "messenger_messages#1", "--decision", "abandon", "--json").Expect(0).Summary().Text("run")
	want(t, "open dossiers", len(d.Must("preview", "--json").Lines("dossier")), 0)
	d.change("rollback", run).Expect(0)
	d.wantCode("messenger_messages#1", "undecodable", true)
}

func TestCompensatedClosesADoubleChargeUntilAThirdAppears(t *testing.T) {
	d := open(t, shop.Settings{}, 1)
	d.Charged(shoptest.Order(1), simulator.Paid)
	refund := d.Sim.Refund(d.Charged(shoptest.Order(1), simulator.Paid), 1000)
	d.decide("pay-1", "compensated", "--external-id", refund).Expect(0)
	want(t, "open dossiers", len(d.Must("preview", "--json").Lines("dossier")), 0)
	d.Must("show", "pay-1").Says("compensated, with " + refund)
	d.Charged(shoptest.Order(1), simulator.Paid)
	d.wantCode("pay-1", "duplicate-effect", true)
}

func TestReplaceLinksBothKeysAndFreesTheReference(t *testing.T) {
	d := open(t, shop.Settings{}, 1)
	d.Charged(shoptest.Order(1), simulator.Declined)
	d.wantCode("pay-1", "provider-refused", true)
	d.decide("pay-1", "replace", "--by", "pay-1b").Expect(0)
	d.Must("show", "pay-1").Says("replace, by key pay-1b", "closed")
	d.Must("show", "pay-1b").Says("this key replaces pay-1")
	d.Exec(`INSERT INTO idempotency_keys SELECT 'pay-1b', 'unknown', order_ref, amount_cents, currency, NULL, command,
		now() - interval '1 hour', now() - interval '1 hour' FROM idempotency_keys`)
	// The reference is not shared. But the declined payment can still be paid, until someone cancels it.
	d.wantCode("pay-1b", "provider-refused", true)
	want(t, "deliveries", d.Shop.Deliveries("pay-1"), 0)
}

func TestResumeLetsTheHandlerFinishWithNoSecondCharge(t *testing.T) {
	d := open(t, shop.Settings{}, 1)
	d.Charged(shoptest.Order(1), simulator.Paid)
	d.Exec(`UPDATE idempotency_keys SET status = 'succeeded', created_at = created_at - interval '1 minute', updated_at = updated_at - interval '1 minute'`)
	d.wantCode("pay-1", "partly-handled", true)
	d.change("replay").Expect(0)
	want(t, "deliveries before the decision", d.Shop.Deliveries("pay-1"), 0)
	d.decide("pay-1", "resume").Expect(0)
	d.change("replay").Expect(0)
	want(t, "deliveries", d.Shop.Deliveries("pay-1"), 1)
	want(t, "effects", d.Sim.Effects("CMD-1"), 1)
	d.wantCode("pay-1", "effect-confirmed", false)
}

func TestADecisionOnASelectionIsBounded(t *testing.T) {
	d := open(t, blind, 12)
	d.change("arbitrate", "--decision", "abandon").Expect(2).Says("an ID, or a selection")
	d.change("arbitrate", "--flow", "payments", "--decision", "produced", "--external-id", "x").Expect(2).Says("one dossier")
	d.change("arbitrate", "--flow", "payments", "--decision", "abandon").Expect(0)
	want(t, "left", strings.Join(d.FailedKeys(), " "), "pay-11 pay-12")
}
