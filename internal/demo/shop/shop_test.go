package shop_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

func TestWorkerRecordsWhatTheProviderDid(t *testing.T) {
	w := shoptest.New(t, shop.Options{})
	w.Shop.StartWorker()
	cases := []struct {
		behaviour simulator.Behaviour
		state     string
		effects   int
	}{
		{simulator.Succeed, "succeeded", 1}, {simulator.Unavailable, "unknown", 0}, {simulator.DropReply, "unknown", 1},
		{simulator.Decline, "failed_final", 0}, {simulator.Hold, "unknown", 1},
	}
	for n, c := range cases {
		order := shoptest.Order(n)
		w.Sim.Script(order.Reference, c.behaviour)
		w.Check(w.Shop.Place(t.Context(), order))
		w.AwaitIdle()
		state := w.State(order.Key)
		effects := w.Sim.Effects(order.Reference)
		if state != c.state || effects != c.effects {
			t.Errorf("%s is %s with %d effects, want %s with %d", order.Key, state, effects, c.state, c.effects)
		}
	}
	want := []string{"pay-1", "pay-2", "pay-3", "pay-4"}
	if got := w.FailedKeys(); !slices.Equal(got, want) {
		t.Errorf("the failure queue holds %v, want %v", got, want)
	}
}

// The two ways in which a blind retry does harm must show here, or no test of reprise could see them.
func TestBlindRetryChargesTwiceAndLosesMessages(t *testing.T) {
	w := shoptest.New(t, shop.Options{})
	w.Failed(1, 2)
	w.Charged(shoptest.Order(1), simulator.Paid)
	w.Sim.Script("CMD-2", simulator.Unavailable)
	w.Exec("UPDATE messenger_messages SET queue_name = 'default'")
	w.Shop.StartWorker()
	w.AwaitIdle()
	seconds := w.Sim.Tally().Seconds
	left := len(w.Messages())
	if seconds != 1 || left != 0 {
		t.Errorf("%d second charges and %d messages left, want 1 and 0", seconds, left)
	}
}

func TestGuards(t *testing.T) {
	for guard, want := range map[shop.Guard]string{shop.GuardUsual: "200 200 1", shop.GuardNone: "200 200 2", shop.GuardStrict: "409 409 0"} {
		w := shoptest.New(t, shop.Options{Guard: guard})
		w.Failed(1, 1)
		post := func() int {
			request, _ := http.NewRequest(http.MethodPost, w.Shop.URL, strings.NewReader(shoptest.Order(1).JSON()))
			request.Header.Set("Idempotency-Key", "pay-1")
			response, err := http.DefaultClient.Do(request)
			w.Check(err)
			defer response.Body.Close()
			return response.StatusCode
		}
		if got := fmt.Sprint(post(), post(), w.Sim.Effects("CMD-1")); got != want || w.Shop.Requests() != 2 {
			t.Errorf("guard %d: statuses and effects %s after %d requests, want %s after 2", guard, got, w.Shop.Requests(), want)
		}
	}
}

func TestEveryConfigurationLoads(t *testing.T) {
	w := shoptest.New(t, shop.Options{})
	for _, settings := range []shop.Settings{{}, {Via: "http", Provider: "http", Canary: shoptest.Canary, Journal: w.URL}} {
		if _, err := config.Parse([]byte(w.Shop.Config(settings))); err != nil {
			t.Errorf("%+v: %v", settings, err)
		}
	}
}

func FuzzOrderInPHP(f *testing.F) {
	f.Add(shoptest.Order(1).PHP())
	f.Fuzz(func(t *testing.T, serialized string) {
		if order := shop.OrderInPHP(serialized); !strings.Contains(serialized, order.Key) {
			t.Errorf("found the key %q, which is not there", order.Key)
		}
	})
}
