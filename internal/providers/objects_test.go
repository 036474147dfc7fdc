package providers_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/providers"
)

func TestMoreKindsOfObject(t *testing.T) {
	stripeFor := func(object, reference string) adapter {
		return stripeAdapter.with("payment_intent", object, "metadata.order", reference)
	}
	type expectations = map[simulator.Status]string
	const paid, pending, refused = "produced 49.90", "pending 49.90", "refused 49.90 final"
	for name, c := range map[string]struct {
		adapter adapter
		kind    simulator.Kind
		want    expectations
		// givenBack is the answer once part of a paid one is refunded, credited or reversed.
		givenBack string
	}{
		"sessions": {stripeFor("checkout_session", "client_reference_id"), simulator.CheckoutSession, expectations{
			simulator.Paid: paid, simulator.Pending: pending, simulator.Unconfirmed: pending, simulator.Canceled: refused,
		}, "reversed 49.90"},
		"sessions that are only made": {stripeFor("checkout_session, done_when: created", "metadata.order"),
			simulator.CheckoutSession,
			expectations{simulator.Unconfirmed: paid, simulator.Canceled: paid}, paid},
		"invoices": {stripeFor("invoice", "metadata.order"), simulator.Invoice, expectations{
			simulator.Paid: paid, simulator.Pending: pending, simulator.Unconfirmed: pending,
			simulator.Declined: "refused 49.90", simulator.Canceled: refused,
		}, "reversed 49.90"},
		"invoices that are only issued": {stripeFor("invoice, done_when: created", "description"), simulator.Invoice,
			expectations{simulator.Pending: paid}, paid},
		"transfers": {stripeFor("transfer", "transfer_group"), simulator.Transfer,
			expectations{simulator.Paid: paid}, "reversed 49.90"},
		"payouts": {stripeFor("payout", "metadata.order"), simulator.Payout, expectations{
			simulator.Paid: paid, simulator.Pending: pending, simulator.Declined: refused, simulator.Canceled: refused,
		}, "reversed 49.90"},
		"Mollie's refunds": {mollieAdapter.with("mode:", "object: refund, mode:"), simulator.Refund, expectations{
			simulator.Paid: paid, simulator.Pending: pending, simulator.Unconfirmed: pending, simulator.Declined: refused,
		}, paid},
	} {
		s := simulate(t, simulator.Options{})
		provider := c.adapter.open(t, s.URL)
		tried := time.Now().Add(-day)
		expect := func(reference, want string) {
			t.Helper()
			q := providers.Question{Reference: reference, FirstTry: tried, LastTry: tried}
			if answer := providers.Ask(t.Context(), provider.Session(), q)[0]; summary(answer) != want {
				t.Errorf("%s, %s: %s, want %s (%+v)", name, reference, summary(answer), want, answer.Coverage)
			}
		}
		for status, want := range c.want {
			reference := "status" + string('A'+rune(status))
			s.Seed(simulator.Object{Kind: c.kind, Reference: reference, Amount: 4990, Status: status, Created: tried})
			expect(reference, want)
		}
		s.Seed(simulator.Object{Kind: c.kind, Reference: "back", Amount: 4990, Refunded: 1, Created: tried})
		expect("back", c.givenBack)
		// A payment with the reference is not one of these objects.
		pay(s, "other", day)
		expect("other", "absent")
	}
}

func TestSenselessCombinationsNameTheirFix(t *testing.T) {
	for settings, want := range map[string]string{
		"object: refund, action: capture, reference: metadata.order": `remove "action", or write ` +
			`"object: payment_intent"`,
		"action: captur, reference: metadata.order":                   `did you mean "capture"?`,
		"object: checkout.session, reference: metadata.order":         `did you mean "checkout_session"?`,
		"done_when: paid, reference: metadata.order":                  `remove "done_when"`,
		"object: invoice, done_when: sent, reference: metadata.order": "use one of: created, paid",
		"object: checkout_session, reference: description":            "write metadata.KEY or client_reference_id",
		"object: payout, reference: transfer_group":                   "write metadata.KEY or description",
		"reference: client_reference_id": "write metadata.KEY, " +
			"description or transfer_group",
	} {
		changed := stripeAdapter.with("object: payment_intent, reference: metadata.order", settings)
		_, err := changed.build(t, "http://127.0.0.1:1", providers.Env{})
		if fault, ok := errors.AsType[*config.Error](err); !ok || !strings.Contains(fault.Fix, want) {
			t.Errorf("%s: %v, want the fix %q", settings, err, want)
		}
	}
}
