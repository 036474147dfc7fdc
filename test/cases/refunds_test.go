package cases

import (
	"maps"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
)

// Each payment of the outage has two partial refunds, which carry no reference.
func TestAnOutageOfPartialRefunds(t *testing.T) {
	const made, missed = simulator.DropReply, simulator.Unavailable
	const confirmed, absent, doubt = "effect-confirmed", "effect-absent", "look-alike"
	type refund struct {
		amount int64
		outage simulator.Behaviour
		// code is the verdict from amounts and dates alone, and withKeys the one where Stripe's events help.
		code, withKeys string
	}
	stories := []struct {
		payments int
		apart    time.Duration
		refunds  [2]refund
		// byHand is a refund that staff made in the dashboard afterwards.
		byHand int64
	}{
		{30, 0, [2]refund{{500, made, confirmed, confirmed}, {700, missed, absent, absent}}, 0},
		{15, 0, [2]refund{{500, made, confirmed, confirmed}, {500, made, confirmed, confirmed}}, 0},
		{15, 0, [2]refund{{500, missed, absent, absent}, {500, missed, absent, absent}}, 0},
		{15, time.Hour, [2]refund{{500, missed, absent, absent}, {500, made, confirmed, confirmed}}, 0},
		{10, time.Hour, [2]refund{{500, made, confirmed, confirmed}, {500, missed, absent, absent}}, 0},
		{10, 0, [2]refund{{500, missed, doubt, absent}, {500, made, doubt, confirmed}}, 0},
		{5, 0, [2]refund{{500, made, confirmed, confirmed}, {700, missed, doubt, doubt}}, 300},
	}
	for _, provider := range []string{"stripe", "mollie"} {
		t.Run(provider, func(t *testing.T) {
			i := stageWith(t, shop.Options{Effect: shop.Refund}, shop.Settings{Provider: provider})
			codes := map[string]string{}
			due := map[string]int64{}
			for _, story := range stories {
				for range story.payments {
					payment := i.Refundable()
					for n, r := range story.refunds {
						o := order(len(codes) + 1)
						o.Amount = r.amount
						o.Payment = payment
						if provider == "mollie" {
							o.Payment = simulator.MollieID(payment)
						}
						i.failDuringOutage(shop.DefaultAge-time.Duration(n)*story.apart, r.outage, o)
						codes[o.Key] = r.code
						if provider == "stripe" {
							codes[o.Key] = r.withKeys
						}
						if codes[o.Key] != doubt || r.outage == made {
							due[o.Reference] = r.amount
						} else {
							due[o.Reference] = 0
						}
					}
					if story.byHand > 0 {
						i.Sim.Refund(payment, story.byHand)
					}
				}
			}
			expect(i, "failed messages", len(i.FailedKeys()), 200)
			i.expectCodes(codes)

			i.recoverAll()
			for reference, amount := range due {
				expect(i, "refunded for "+reference, i.received(reference), amount)
			}
			expect(i, "refunds whose id is stored twice",
				i.Value("SELECT count(psp_id) - count(DISTINCT psp_id) FROM idempotency_keys"), "0")
			maps.DeleteFunc(codes, func(_, code string) bool { return code != doubt })
			i.expectCodes(codes)
			i.cli.Must("doctor").Says("is found among those of")
		})
	}
}

func TestAPersonSettlesTwoEqualRefundsWithOneDecision(t *testing.T) {
	i := stageWith(t, shop.Options{Effect: shop.Refund}, shop.Settings{})
	i.edit("sends_key: true", "sends_key: false")
	made := order(1)
	made.Payment = i.Refundable()
	missed := order(2)
	missed.Payment = made.Payment
	i.failDuringOutage(shop.DefaultAge, simulator.DropReply, made)
	i.failDuringOutage(shop.DefaultAge, simulator.Unavailable, missed)
	i.expectCodes(map[string]string{made.Key: "look-alike", missed.Key: "look-alike"})

	refund := i.Sim.Objects(made.Reference)[0].ID
	i.change("arbitrate", made.Key, "--decision", "produced", "--external-id", refund).Expect(0)
	i.recoverAll()
	i.expectCodes(map[string]string{})
	expect(i, "refunded for the first", i.received(made.Reference), 1000)
	expect(i, "refunded for the second", i.received(missed.Reference), 1000)
}

func TestRefundsWithNoReferenceNeedTheRightParent(t *testing.T) {
	i := stageWith(t, shop.Options{Effect: shop.Refund}, shop.Settings{})
	o := order(1)
	o.Payment = i.Refundable()
	i.failDuringOutage(time.Hour, simulator.Succeed, o)
	i.cli.Must("doctor").Says("is found among those of")

	i.edit("parent: payment_id", "parent: order_ref")
	i.cli.Run("doctor").Expect(5).Says("knows no payment")
	i.edit("        parent: order_ref\n", "")
	i.cli.Run("preview").Expect(2).Says(`maps no "parent"`)
}

func TestARefundThatCannotBeLookedForIsNeverSent(t *testing.T) {
	i := stageWith(t, shop.Options{Effect: shop.Refund}, shop.Settings{})
	o := order(1)
	o.Payment = i.Refundable()
	// The shop's messages do not name the payment.
	i.Seed(shop.Leftover{Order: o, NoIntention: true})
	i.expectCodes(map[string]string{o.Key: "unverifiable"})
	i.change("arbitrate", o.Key, "--decision", "absent")
	i.expectCodes(map[string]string{o.Key: "unverifiable"})
}

func TestALateRefundOfAReplacedKeyIsNotMadeAgain(t *testing.T) {
	for name, writes := range map[string]string{"its row is ended": "        failed_final: []\n", "its row is left alone": ""} {
		t.Run(name, func(t *testing.T) {
			i := stageWith(t, shop.Options{Effect: shop.Refund}, shop.Settings{})
			i.edit("        failed_final: []\n", writes)
			old := order(1)
			old.Payment = i.Refundable()
			successor := old
			successor.Key = "pay-1-again"
			i.failDuringOutage(shop.DefaultAge, simulator.Unavailable, old)
			i.change("arbitrate", old.Key, "--decision", "replace", "--by", successor.Key).Expect(0)
			i.failDuringOutage(time.Hour, simulator.Unavailable, successor)
			i.Sim.Seed(simulator.Object{
				Kind: simulator.Refund, Of: old.Payment, Amount: old.Amount, Reference: old.Reference, Untagged: true, Key: old.Key,
			})

			shown := i.cli.Must("show", successor.Key, "--json").Lines("dossier")[0]
			expect(i, "the code of the new key", shown.Text("code"), "look-alike")
		})
	}
}
