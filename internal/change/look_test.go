package change_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/testkit/shoptest"
	"github.com/reprise/reprise/internal/wire"
)

func TestEvidenceAgesFromTheStartOfItsRequest(t *testing.T) {
	for _, provider := range []string{"stripe", "mollie", "http"} {
		t.Run(provider, func(t *testing.T) {
			w := shoptest.New(t, shop.Options{})
			w.Failed(1, 1)
			var slept atomic.Int64
			clock := func() time.Time { return time.Now().Add(time.Duration(slept.Load())) }
			engine := openEngine(t, w, shop.Settings{Provider: provider, Canary: shoptest.Canary}, wire.Options{Clock: clock})
			result := applyOne(t, w, engine, func(c *preview.Case) change.Change {
				// The operator's machine sleeps while the provider answers the second look.
				w.Sim.Watch(func(*http.Request) { slept.Store(int64(40 * time.Second)) })
				return change.Send(c)
			})
			if !result.Again || result.Sent || len(w.FailedKeys()) != 1 {
				t.Errorf("%s (%s), sent %v", result.Outcome, result.Detail, result.Sent)
			}
		})
	}
}
