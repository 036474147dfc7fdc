package shoptest

import (
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
)

// Authorised gives the provider an authorisation for the order, made three days ago, and returns the order with
// its Payment. The ledger counts no effect for it until it is captured, and one more for each needless capture.
func (w *World) Authorised(o shop.Order) shop.Order {
	made := time.Now().Add(-72 * time.Hour)
	o.Payment = w.Sim.Seed(simulator.Object{
		Reference: o.Reference, Amount: o.Amount, Currency: o.Currency, Created: made,
		Status: simulator.Authorized, Expires: made.Add(simulator.AuthorisationLifetime), CaptureIsTheEffect: true,
	})
	return o
}

// Refundable gives the provider a payment of 1,000.00 EUR, made ten days ago, and returns its id for Order.Payment.
// The ledger does not count it, and it is large enough that a second refund would go through.
func (w *World) Refundable() string {
	return w.Sim.Seed(simulator.Object{Amount: 100_000, Created: time.Now().AddDate(0, 0, -10)})
}
