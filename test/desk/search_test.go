package desk

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

func TestShowFindsByADetailThatTheJournalNeverHolds(t *testing.T) {
	d := open(t, shop.Settings{}, 12)
	d.Check(d.Shop.AddEmails(t.Context()))
	d.Configure(d.Shop.Config(shop.Settings{Emails: true}))
	d.Charged(shoptest.Order(2), simulator.Paid)
	d.Must("show", "Customer2@Example.COM").Says("pay-2", "effect-confirmed", "customer2@example.com")
	d.change("reconcile").Expect(0)
	want(t, "the detail of a closed dossier", d.show("customer2@example.com").Text("details.email"), "customer2@example.com")
	want(t, "by part of a reference", d.show("md-12").Text("key"), "pay-12")
	d.Run("show", "%_%").Expect(1).Says("no dossier has")

	before := d.Sim.Requests().Reads
	several := d.Run("show", "cmd-1", "--json").Expect(2).Says("matches 4 dossiers")
	want(t, "matches", len(several.Lines("match")), 4)
	want(t, "requests for a list of matches", d.Sim.Requests().Reads, before)

	// A change takes an exact id only.
	d.decide("md-12", "abandon").Expect(1).Says("exact id")
	d.decide("pay-12", "abandon").Expect(0)
	want(t, "addresses in the journal", d.Value(`SELECT count(*) FROM (SELECT j::text FROM reprise.journal j
		UNION ALL SELECT a::text FROM reprise.attempts a UNION ALL SELECT r::text FROM reprise.runs r) kept (text)
		WHERE text LIKE '%example.com%'`), "0")

	d.Configure(strings.Replace(d.Shop.Config(shop.Settings{Emails: true}), "billing_email", "biling_email", 1))
	d.Run("show", "pay-1").Expect(2).Says("biling_email", "billing_email")
}

func TestDetailsAreSearchedOnMariaDB(t *testing.T) {
	t.Parallel()
	database := dbtest.MariaDB(t)
	if err := shop.Install(t.Context(), database, shop.Symfony{}); err != nil {
		t.Fatal(err)
	}
	w := shoptest.New(t, shop.Options{Database: database})
	w.Failed(1, 12)
	w.Check(w.Shop.AddEmails(t.Context()))
	config := w.Shop.Config(shop.Settings{Emails: true, Journal: dbtest.Postgres(t)})
	d := desk{World: w, CLI: clitest.New(t, config), t: t}
	want(t, "by a detail", d.show("CUSTOMER3@example.com").Text("details.email"), "customer3@example.com")
	want(t, "by part of a reference", d.show("md-12").Text("key"), "pay-12")
}

func TestShowTellsARefundFromADispute(t *testing.T) {
	for provider, dashboard := range map[string]string{
		"stripe": "https://dashboard.stripe.com/test/payments/pi_",
		"mollie": "https://my.mollie.com/dashboard/payments/tr_",
	} {
		t.Run(provider, func(t *testing.T) {
			d := open(t, shop.Settings{Provider: provider}, 2)
			payment := d.Charged(shoptest.Order(1), simulator.Paid)
			refund := d.Sim.Refund(payment, 400)
			d.Sim.Dispute(d.Charged(shoptest.Order(2), simulator.Paid))

			refunded := d.show(refund)
			want(t, "found by its refund", refunded.Text("key"), "pay-1")
			want(t, "the refund", refunded.Text("reversals.#.[kind,id,amount]"), `[["refund","`+refund+`","4.00"]]`)
			want(t, "it has a date", refunded.Get("reversals.0.created_at").Exists(), true)
			want(t, "the dispute", d.show("pay-2").Text("reversals.#.kind"), `["dispute"]`)
			d.Must("show", "pay-1").Says(refund+", 4.00 EUR", dashboard)
			if provider == "stripe" {
				want(t, "found by its charge", d.show(strings.Replace(payment, "pi_", "ch_", 1)).Text("key"), "pay-1")
			}
		})
	}
}
