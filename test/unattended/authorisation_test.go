package unattended_test

import (
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// fireAuthorisationAlert shows that an authorisation about to lapse alerts until it is captured.
// It returns a scrape taken meanwhile.
func fireAuthorisationAlert(t *testing.T) string {
	w := unmigrated(t, shop.Options{Effect: shop.Capture}, shop.Settings{}, often+"alerts: {check_every: 100ms}\n")
	w.migrate()
	order := shoptest.Order(1)
	order.Payment = w.Sim.Seed(simulator.Object{
		Reference: order.Reference, Amount: 1000, Status: simulator.Authorized, CaptureIsTheEffect: true,
		Created: time.Now().AddDate(0, 0, -6), Expires: time.Now().Add(3 * time.Hour),
	})
	w.Seed(shop.Leftover{Order: order, Age: time.Hour})
	r := serve(w.daemon)
	const series = `reprise_alert_firing{alert="authorisation-expiring",flow="payments",owner="payments-team",source=""}`
	r.await(series, 1)
	w.passes("payments", 2)
	scrape := r.scrape()

	w.Shop.StartWorker()
	w.operator.Must("replay", "--yes", "--reason", "before it lapses")
	r.await(series, 0)
	return scrape
}
