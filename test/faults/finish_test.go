package faults

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
)

// In these shops, only the application's own code can ship an order.
var (
	finishByCall   = stack{queue: "symfony", via: "queue", provider: "stripe", finish: "http"}
	finishByReplay = stack{queue: "symfony", via: "queue", provider: "stripe", finish: "replay"}
	finishStacks   = []stack{
		finishByCall, finishByReplay,
		{queue: "table", via: "http", provider: "mollie", finish: "http"},
		{queue: "table", via: "http", provider: "stripe", finish: "replay"},
		{queue: "laravel", via: "queue", provider: "stripe", finish: "http", effect: shop.Capture},
	}
	finishPoints = []string{"before-finish-call", "after-finish-call"}
	finishLine   = regexp.MustCompile(`finish: \{.*`)
)

// webhook is the application learning by itself that an order is paid. It does the same work as "finish".
func (tr *trial) webhook(o shop.Order) {
	if !tr.isPaid(o) {
		return
	}
	body := fmt.Sprintf(`{"key": %q, "payment": %q}`, o.Key, tr.idAtProvider(o))
	response, err := http.Post(tr.Shop.URL+"/"+o.Reference+"/complete", "application/json", strings.NewReader(body))
	if err != nil {
		tr.T.Error(err)
		return
	}
	_ = response.Body.Close()
	tr.webhooks.Add(1)
}

func TestFinishing(t *testing.T) { onQuickStacks(t, finishing) }

func finishing(s *suite) {
	for _, on := range finishStacks {
		if on.finish == "http" {
			finishingByCall(s, on)
		} else {
			finishingByReplay(s, on)
		}
		s.run("the reply is lost again", on, func(tr *trial) {
			tr.seed(absent, absent)
			tr.Shop.SetFault(shop.Forget)
			tr.Shop.StartWorker()
			tr.run(replay()).Expect(0)
		})
	}
}

func finishingByCall(s *suite, on stack) {
	for _, point := range append([]string{"after-claim", "after-commit", "before-settle"}, finishPoints...) {
		s.run("reconcile/"+point, on, func(tr *trial) {
			tr.seed(charged, chargedTwoMessages, absent)
			tr.crash(reconcile(), point)
		})
	}
	for _, point := range finishPoints {
		s.run("replay/"+point, on, func(tr *trial) {
			tr.seed(absent, absent)
			tr.Shop.SetFault(shop.Forget)
			tr.Shop.StartWorker()
			tr.crash(replay(), point)
		})
		s.run("a webhook races/"+point, on, func(tr *trial) {
			tr.seed(charged)
			paused := tr.pause(reconcile(), point)
			tr.webhook(tr.orders[0])
			tr.resume(paused).Expect(0)
		})
	}
	s.run("a webhook races, then a kill", on, func(tr *trial) {
		tr.seed(charged)
		paused := tr.pause(reconcile(), "after-look", "REPRISE_CRASH_AT=after-finish-call")
		tr.webhook(tr.orders[0])
		if result := tr.resume(paused); result.Signal != syscall.SIGKILL {
			tr.T.Fatalf("the call was never made by %s", result.Brief())
		}
	})
}

func finishingByReplay(s *suite, on stack) {
	for _, point := range []string{"after-commit", "before-settle"} {
		s.run("reconcile/"+point, on, func(tr *trial) {
			tr.seed(charged, chargedTwoMessages)
			tr.crash(reconcile(), point)
		})
	}
	for _, point := range []string{"after-mark", "after-send", "before-settle"} {
		s.run("replay/"+point, on, func(tr *trial) {
			tr.seed(charged, chargedTwoMessages)
			tr.Shop.StartWorker()
			tr.run(reconcile()).Expect(0)
			tr.crash(replay(), point)
		})
	}
	s.run("a webhook races", on, func(tr *trial) {
		tr.seed(charged)
		tr.Shop.StartWorker()
		tr.run(reconcile()).Expect(0)
		paused := tr.pause(replay(), "after-look")
		tr.webhook(tr.orders[0])
		tr.resume(paused).Expect(0)
	})
}
