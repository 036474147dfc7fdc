package faults

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

func TestWorkers(t *testing.T) { onQuickStacks(t, troubledWorkers) }

func troubledWorkers(s *suite) {
	for _, on := range allStacks {
		s.run("delete the message", on, func(tr *trial) {
			tr.seed(absent, absentTwice)
			tr.Shop.SetFault(shop.Swallow)
			tr.Shop.StartWorker()
			tr.run(impatient()).Expect(3)
		})
		s.run("fail again", on, func(tr *trial) {
			tr.seedUsual()
			tr.Sim.SetWrites(simulator.Unavailable)
			tr.Shop.Script("pay-2", shop.Throw)
			tr.Shop.StartWorker()
			tr.run(impatient()).Expect(3)
		})
		if on.via == "queue" {
			s.run("are down", on, workersDown)
		}
	}
	for _, on := range bothWays {
		s.run("are slow", on, workersSlow)
	}
}

// workersDown lets the customers pay while no worker runs: a message left in the live queue would charge them again.
func workersDown(tr *trial) {
	tr.seed(absent, absentTwice)
	tr.run(impatient()).Expect(3)
	tr.paysElsewhere(1)
	tr.paysElsewhere(2)
}

// workersSlow outlasts the first operator's patience, and then a second one's.
func workersSlow(tr *trial) {
	tr.seed(absent, absent)
	tr.edit("replay: {", "replay: {timeout: 1s, ")
	tr.Shop.Script("pay-1", shop.Stall)
	tr.Shop.StartWorker()
	first := tr.pause(impatient(), "after-act")
	tr.awaitStalled(1)
	tr.resume(first).Expect(3)
	tr.awaitDeaths()
	tr.run(reconcile())
	tr.run(impatient())
	tr.edit("timeout: 1s, ", "")
}

// protectedByKey is a provider that cannot prove absence but recognises keys.
var protectedByKey = stack{queue: "table", via: "http", provider: "http"}

// chargedOutOfSight stages a payment that went through under its key, age ago, and that no look-up shows.
func (tr *trial) chargedOutOfSight(age time.Duration) shop.Order {
	o := order(len(tr.orders) + 1)
	if len(tr.orders) == 0 {
		tr.edit("absence: {", "# absence: {")
		tr.ownTries = map[string]int{}
	}
	tr.Sim.Deduplicate(true)
	tr.Sim.SetSearchLag(48 * time.Hour)
	tr.Sim.Script(o.Reference, simulator.DropReply)
	tr.Shop.Rewind(age)
	tr.Check(tr.Shop.Place(tr.T.Context(), o))
	_, err := tr.Shop.WorkOnce()
	tr.Check(err)
	tr.Shop.Rewind(0)
	tr.orders = append(tr.orders, o)
	tr.originals = tr.Messages()
	tr.ownTries[o.Key] = 1
	return o
}

func TestKeys(t *testing.T) { onQuickStacks(t, expiringKeys) }

func expiringKeys(s *suite) {
	s.run("protect a replay", protectedByKey, func(tr *trial) {
		tr.chargedOutOfSight(time.Hour)
		if result := tr.run(replay()).Expect(0); tr.Sim.Writes("CMD-1") != 2 {
			tr.T.Errorf("want a second request under the same key from %s", result.Brief())
		}
	})
	s.run("expire between preview and send", protectedByKey, func(tr *trial) {
		// A key counts for half its life. The margin grows until a preview is quick enough to still see it as good.
		for margin := 2 * time.Second; ; margin *= 2 {
			o := tr.chargedOutOfSight(12*time.Hour - margin)
			expired := time.After(margin)
			late := tr.start(replay("--key", o.Key), "REPRISE_PAUSE_AT=before-claim")
			clitest.Eventually(tr.T, "the preview", func() bool { return late.Ended() || strings.Contains(late.Output(), pausedText) })
			if !late.Ended() {
				<-expired
				tr.Sim.ForgetKeys()
				tr.resume(late).Expect(0)
				return
			}
		}
	})
	s.run("expire while a message waits", stack{queue: "table", via: "queue", provider: "http"}, func(tr *trial) {
		tr.chargedOutOfSight(time.Hour)
		tr.run(impatient())
		tr.Sim.ForgetKeys()
		if slices.ContainsFunc(tr.Messages(), func(m shop.Message) bool { return !m.Failed }) {
			tr.T.Error("a message was queued on the strength of its key")
		}
	})
}
