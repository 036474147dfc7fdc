//go:build stacks

package faults

import (
	"testing"
	"time"

	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

var (
	onRedis    = stack{queue: "redis", via: "queue", provider: "stripe"}
	onRabbitMQ = stack{queue: "rabbitmq", via: "queue", provider: "stripe"}
)

func init() {
	brokers[onRedis.queue] = startRedis
	brokers[onRabbitMQ.queue] = startRabbitMQ
	brokerStacks = []stack{onRedis, onRabbitMQ}
	mutations["copy-expiry"] = mutation{
		Mutation: testkit.Mutation{File: "internal/audit/history.go", Old: "h.CopyExpires = expires", New: ""},
		play:     copyOutlivesItsRun, breaks: secondEffect, on: onRabbitMQ,
	}
	mutations["crash-limit"] = mutation{
		Mutation: testkit.Mutation{File: "internal/change/collect.go", Old: "MaxCutShort = 3", New: "MaxCutShort = 300"},
		play:     crashLoopBeforeCommit, breaks: lostMessage, on: onRabbitMQ,
	}
}

func (tr *trial) redis() *redisQueue     { return tr.broker.(*redisQueue) }
func (tr *trial) rabbitMQ() *rabbitQueue { return tr.broker.(*rabbitQueue) }

func TestBrokers(t *testing.T) {
	s := newSuite(t)
	defer s.wait()
	lose := func(name string, on stack, breakLink func(*trial), args []string) {
		s.run(name, on, func(tr *trial) {
			tr.seedUsual()
			tr.Shop.StartWorker()
			breakLink(tr)
			if result := tr.run(args); tr.broker.brokenWrites() == 0 {
				tr.T.Errorf("no write was broken in %s", result.Brief())
			}
		})
	}
	lose("replies are lost", onRedis, func(tr *trial) { tr.redis().link.LoseRepliesToScripts(true) }, replay())
	lose("writes are lost", onRedis, func(tr *trial) { tr.redis().link.DropScripts(true) }, impatient())
	lose("replies are lost", onRabbitMQ, func(tr *trial) { tr.rabbitMQ().link.LoseConfirmations(true) }, replay())
	lose("writes are lost", onRabbitMQ, func(tr *trial) { tr.rabbitMQ().link.DropPublishes(true) }, impatient())
	lose("acknowledgements are lost", onRabbitMQ, func(tr *trial) { tr.rabbitMQ().link.DropAcknowledgements(true) }, collect())
	for _, on := range brokerStacks {
		s.run("the workers are down", on, workersDown)
		s.run("killed before the write", on, func(tr *trial) {
			tr.seedUsual()
			tr.crash(impatient(), "after-commit")
		})
	}
	s.run("a copy outlives its run", onRabbitMQ, copyOutlivesItsRun)
	s.run("a crash loop before the commit", onRabbitMQ, func(tr *trial) {
		crashLoopBeforeCommit(tr)
		tr.run(replay()).Expect(1).Says("collect --resume")
		tr.cli.Run("doctor").Expect(5).Says("collect --resume")
	})
	for _, point := range []string{"collect-stored", "collect-acknowledged"} {
		s.run(point, onRabbitMQ, func(tr *trial) {
			tr.seedUsual()
			tr.crash(collect(), point)
			if point == "collect-stored" {
				tr.awaitDeadLetters(len(tr.rabbitMQ().seeded))
			}
			tr.run(collect()).Expect(0)
			if stored, seeded := len(tr.FailedKeys()), len(tr.rabbitMQ().seeded); stored != seeded {
				tr.T.Errorf("%d dead letters became %d rows", seeded, stored)
			}
		})
	}
	s.run("collect-returned", onRabbitMQ, func(tr *trial) {
		tr.seedUsual()
		tr.run(collect()).Expect(0)
		tr.crash(collect("--return"), "collect-returned:3")
	})
}

// awaitDeadLetters waits until the broker has taken back what a dead process held.
func (tr *trial) awaitDeadLetters(count int) {
	clitest.Eventually(tr.T, "the dead letters to be free", func() bool { return tr.rabbitMQ().deadLetters() == count })
}

// copyOutlivesItsRun leaves a copy waiting, out of sight, while a second operator replays.
func copyOutlivesItsRun(tr *trial) {
	tr.seed(absent)
	const wait = 5 * time.Second
	tr.crash(replay("--wait", wait.String()), "after-send")
	held := time.After(wait + retryWindow)
	tr.run(reconcile())
	time.Sleep(retryWindow) // only the copy's own expiry must hold the dossier
	tr.run(replay("--wait", "2s"), "REPRISE_CRASH_AT=after-send")
	tr.Shop.StartWorker()
	<-held
}

// crashLoopBeforeCommit goes on for longer than the delivery limit of 20.
func crashLoopBeforeCommit(tr *trial) {
	tr.seed(absent)
	tr.crashLoop(25, func() string { return "collect-received" })
}
