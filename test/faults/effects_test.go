package faults

import (
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
)

// In these shops, the effect is not a new payment. A needless capture counts as a second effect,
// although the provider refuses it.
var (
	captures     = stack{queue: "symfony", via: "queue", provider: "stripe", effect: shop.Capture}
	refunds      = stack{queue: "symfony", via: "queue", provider: "stripe", effect: shop.Refund}
	effectStacks = []stack{
		captures, refunds,
		{queue: "table", via: "http", provider: "stripe", effect: shop.Capture},
		{queue: "table", via: "http", provider: "stripe", effect: shop.Refund},
	}
)

func TestCapturesAndRefunds(t *testing.T) { onQuickStacks(t, capturesAndRefunds) }

func capturesAndRefunds(s *suite) {
	for _, on := range effectStacks {
		for _, point := range []string{"after-mark", "after-send:2"} {
			s.run(point, on, func(tr *trial) {
				tr.seedUsual()
				tr.Shop.StartWorker()
				tr.crash(replay(), point)
			})
		}
		s.run("the provider's reply is lost", on, func(tr *trial) {
			tr.seedUsual()
			tr.Sim.SetWrites(simulator.DropReply)
			tr.Shop.StartWorker()
			tr.run(replay()).Expect(0)
		})
		s.run("operators at once", on, func(tr *trial) { allAtOnce(tr, 2) })
	}
}
