//go:build medusa

package medusa

import (
	"math"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// totals is what became of one payment, in cents.
type totals struct {
	captured, refunded int64
	// released says that the authorisation was cancelled.
	released bool
}

// outcome is the judgement on one order.
type outcome string

const (
	right      outcome = "right"
	doneTwice  outcome = "done twice"
	notDone    outcome = "not done"
	booksWrong outcome = "books wrong"
)

func (s *shop) atStripe(o *order) simulator.Object {
	payments := s.stripe.Payments()
	return payments[slices.IndexFunc(payments, func(p simulator.Object) bool { return p.ID == o.paymentIntent })]
}

// judge holds the simulator's ledger against what staff wanted, then each of Medusa's books against the ledger.
func (s *shop) judge(o *order) outcome {
	s.t.Helper()
	payment := s.atStripe(o)
	truth := totals{captured: payment.Received(), refunded: payment.Refunded, released: payment.Status == simulator.Canceled}
	if truth.refunded > o.wanted.refunded {
		return doneTwice
	}
	if truth != o.wanted {
		return notDone
	}

	shown := s.must("GET", "/admin/orders/"+o.id, "").Get("order")
	collection := shown.Get("payment_collections.0")
	row := collection.Get("payments.0")
	released := row.Get("canceled_at").Str != ""
	books := []totals{
		{cents(row.Get("captures.#.amount")), cents(row.Get("refunds.#.amount")), released},
		{cents(collection.Get("captured_amount")), cents(collection.Get("refunded_amount")), released},
		{cents(shown.Get("summary.paid_total")), cents(shown.Get("summary.refunded_total")), released},
	}
	disagrees := slices.ContainsFunc(books, func(book totals) bool { return book != truth })
	unsettled := truth.captured > 0 && cents(shown.Get("summary.pending_difference")) != 0
	if disagrees || unsettled {
		return booksWrong
	}
	return right
}

// cents adds up one amount, or a list of them.
func cents(amounts gjson.Result) (sum int64) {
	for _, amount := range amounts.Array() {
		sum += int64(math.Round(amount.Float() * 100))
	}
	return sum
}
