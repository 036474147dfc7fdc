package cases

import (
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
)

// mixedAccount is a shop whose provider holds an ordinary payment, which shows that the settings are right.
func mixedAccount(t *testing.T, settings shop.Settings) *incident {
	t.Helper()
	i := stageWith(t, shop.Options{}, settings)
	i.Sim.Seed(simulator.Object{Reference: "CMD-OLD", Amount: 1, Created: time.Now().Add(-90 * 24 * time.Hour)})
	return i
}

// chargedDuringTry gives the provider a payment of the usual amount, made when the usual leftover was tried.
func (i *incident) chargedDuringTry(o simulator.Object) string {
	o.Amount = order(1).Amount
	o.Created = time.Now().Add(-shop.DefaultAge)
	return i.Sim.Seed(o)
}

func TestAPaymentThatLacksItsTagIsNotChargedAgain(t *testing.T) {
	for provider, idOf := range map[string]func(string) string{
		"stripe": func(id string) string { return id },
		"mollie": simulator.MollieID,
	} {
		t.Run(provider, func(t *testing.T) {
			i := mixedAccount(t, shop.Settings{Provider: provider, Via: "http"})
			i.Failed(1, 2)
			id := idOf(i.chargedDuringTry(simulator.Object{Reference: "CMD-1", Untagged: true}))
			i.expectCodes(map[string]string{"pay-1": "look-alike", "pay-2": "look-alike"})
			i.cli.Must("show", "pay-1").Says("LOOK-ALIKE", id, "no reference")
			line := i.cli.Must("show", "pay-1", "--json").Lines("dossier")[0]
			expect(i, "the look-alike", line.Text("look_alikes.0.id"), id)
			i.change("replay").Expect(0)
			expect(i, "sends", i.sends(2), 0)

			// Once it is one dossier's, no other can have it, whatever is selected.
			i.change("arbitrate", "pay-1", "--decision", "produced", "--external-id", id).Expect(0)
			alone := i.cli.Must("preview", "--key", "pay-2", "--json").ByKey("dossier", "code")
			expect(i, "the other, alone", alone["pay-2"], "effect-absent")
			i.expectCodes(map[string]string{"pay-1": "effect-confirmed", "pay-2": "effect-absent"})
		})
	}
}

func TestAnObjectThatAnIntentionAccountsForIsNoLookAlike(t *testing.T) {
	i := mixedAccount(t, shop.Settings{})
	i.Failed(1, 1)
	byID := i.chargedDuringTry(simulator.Object{})
	i.chargedDuringTry(simulator.Object{Reference: "CMD-1-B"})
	i.expectCodes(map[string]string{"pay-1": "look-alike"})

	i.Seed(shop.Leftover{Order: order(2), State: dossier.Succeeded, ExternalID: byID, NoMessage: true})
	i.expectCodes(map[string]string{"pay-1": "look-alike"})
	other := order(3)
	other.Reference = "CMD-1-B"
	i.Seed(shop.Leftover{Order: other, State: dossier.Succeeded, NoMessage: true})
	i.expectCodes(map[string]string{"pay-1": "effect-absent"})

	// An earlier key of the same order that was given up, and paid all the same, has paid this order.
	i.Exec("UPDATE idempotency_keys SET status = 'failed_final', order_ref = 'CMD-1' WHERE idempotency_key = 'pay-2'")
	i.expectCodes(map[string]string{"pay-1": "look-alike"})
}

func TestStripesEventsTieAnUntaggedPaymentToItsKey(t *testing.T) {
	i := mixedAccount(t, shop.Settings{})
	i.Failed(1, 2)
	id := i.chargedDuringTry(simulator.Object{Reference: "CMD-1", Untagged: true, Key: "pay-1"})
	i.expectCodes(map[string]string{"pay-1": "effect-confirmed", "pay-2": "look-alike"})
	i.change("reconcile").Expect(0)
	expect(i, "the stored id", i.Value("SELECT psp_id FROM idempotency_keys WHERE idempotency_key = 'pay-1'"), id)
	i.expectCodes(map[string]string{"pay-2": "effect-absent"})
}

func TestTheCustomerRulesOutALookAlike(t *testing.T) {
	i := mixedAccount(t, shop.Settings{})
	i.Failed(1, 2)
	paid := i.Sim.Seed(simulator.Object{Reference: "CMD-3", Amount: 1000, Customer: "cus_3", Created: time.Now().Add(-time.Hour)})
	i.Seed(shop.Leftover{Order: order(3), State: dossier.Succeeded, ExternalID: paid, NoMessage: true, Age: time.Hour})
	i.chargedDuringTry(simulator.Object{Reference: "CMD-1", Untagged: true, Customer: "cus_1"})
	i.Exec("ALTER TABLE idempotency_keys ADD buyer text")
	i.Exec("UPDATE idempotency_keys SET buyer = replace(idempotency_key, 'pay-', 'cus_')")
	i.edit("        external_id: psp_id\n", "        external_id: psp_id\n        customer: buyer\n")
	i.expectCodes(map[string]string{"pay-1": "look-alike", "pay-2": "effect-absent"})
	i.cli.Must("doctor")

	i.Exec("UPDATE idempotency_keys SET buyer = buyer || '0'")
	i.cli.Run("doctor").Expect(5).Says("cus_30", "customer")
	i.Exec("UPDATE idempotency_keys SET buyer = '42'")
	i.cli.Must("doctor").Says("cannot be compared")
	i.expectCodes(map[string]string{"pay-1": "look-alike", "pay-2": "look-alike"})
}

// Mollie has no search, so only the list can show what an earlier key of the order did.
func TestTheListSpansTheTriesOfAKeyThatWasGivenUp(t *testing.T) {
	i := mixedAccount(t, shop.Settings{Provider: "mollie"})
	i.Failed(1, 1)
	earlier := order(2)
	earlier.Reference = "CMD-1"
	const age = 5 * 24 * time.Hour
	i.Seed(shop.Leftover{Order: earlier, State: dossier.FailedFinal, NoMessage: true, Age: age})
	i.Sim.Seed(simulator.Object{Reference: "CMD-1", Amount: 1000, Created: time.Now().Add(-age)})
	for n := range 600 {
		i.Sim.Seed(simulator.Object{Reference: "other", Amount: 1, Created: time.Now().Add(-age + time.Duration(n+1)*time.Minute)})
	}
	i.expectCodes(map[string]string{"pay-1": "shared-reference"})
}

func TestAMessageWithNoIntentionDoesNotListAllOfTheLookback(t *testing.T) {
	i := mixedAccount(t, shop.Settings{})
	i.Seed(shop.Leftover{Order: order(1), NoIntention: true})
	for n := range 5000 {
		i.Sim.Seed(simulator.Object{Reference: "other", Amount: 1, Created: time.Now().Add(-time.Duration(n) * 8 * time.Minute)})
	}
	i.Sim.Seed(simulator.Object{Reference: "CMD-1", Amount: 1000, Created: time.Now().Add(-20 * 24 * time.Hour)})
	i.expectCodes(map[string]string{"pay-1": "orphan-effect"})
	if reads := i.Sim.Requests().Reads; reads > 6 {
		t.Errorf("%d requests, where 50 would list everything", reads)
	}
}
