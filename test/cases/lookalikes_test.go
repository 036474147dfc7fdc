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
