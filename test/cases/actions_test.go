package cases

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
)

// replayAction makes the flow one whose handler does an action to the stored PaymentIntent, with no guard of its own.
// It returns the count of the handler's calls.
func (i *incident) replayAction(action string) *atomic.Int32 {
	i.T.Helper()
	var calls atomic.Int32
	application := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		request := httptest.NewRequest(http.MethodPost, "/v1/payment_intents"+r.URL.Path+"/"+action, nil)
		request.Header.Set("Authorization", "Bearer "+simulator.APIKey)
		i.Sim.ServeHTTP(w, request)
	}))
	i.T.Cleanup(application.Close)
	i.edit("action: capture", "action: "+action)
	i.replayBy(fmt.Sprintf(`{via: http, url: "%s/{external_id}", body: {key: "{key}"}}`, application.URL))
	return &calls
}

func TestAnOutageOfConfirmationsOrCancellations(t *testing.T) {
	for action, statuses := range map[string]struct{ done, waiting, tooLate simulator.Status }{
		"confirm": {simulator.Paid, simulator.Unconfirmed, simulator.Canceled},
		"cancel":  {simulator.Canceled, simulator.Authorized, simulator.Paid},
	} {
		t.Run(action, func(t *testing.T) {
			i := stageWith(t, shop.Options{Effect: shop.Capture}, shop.Settings{})
			calls := i.replayAction(action)
			for n, status := range []simulator.Status{statuses.done, statuses.waiting, statuses.tooLate} {
				o := order(n + 1)
				o.Payment = i.Sim.Seed(simulator.Object{
					Reference: o.Reference, Amount: o.Amount, Status: status, Created: time.Now().AddDate(0, 0, -3),
				})
				i.Seed(shop.Leftover{Order: o})
			}
			i.expectCodes(map[string]string{"pay-1": "effect-confirmed", "pay-2": "effect-absent", "pay-3": "provider-refused"})

			i.change("reconcile").Expect(0)
			i.expectOutcomes(i.change("replay").Expect(0), map[string]string{"pay-2": "succeeded"})
			expect(i, "calls of the handler", calls.Load(), 1)
			for n, status := range []simulator.Status{statuses.done, statuses.done, statuses.tooLate} {
				object := i.Sim.Objects(order(n + 1).Reference)[0]
				expect(i, "status of "+object.ID, object.Status, status)
				expect(i, "needless calls on "+object.ID, object.Repeats, 0)
			}
			i.expectCodes(map[string]string{"pay-3": "provider-refused"})
			i.expectFailed("pay-3")
		})
	}
}
