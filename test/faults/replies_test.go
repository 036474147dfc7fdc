package faults

import (
	"fmt"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
)

func TestLostReplies(t *testing.T) { onQuickStacks(t, lostReplies) }

func lostReplies(s *suite) {
	s.run("from the application", viaHTTP, func(tr *trial) {
		tr.seedUsual()
		tr.Shop.SetFault(shop.LoseReply)
		tr.run(replay()).Expect(0)
	})
	for _, on := range allStacks {
		s.run("from the provider to the shop", on, func(tr *trial) {
			tr.seedUsual()
			tr.Sim.SetWrites(simulator.DropReply)
			tr.Shop.StartWorker()
			tr.run(replay()).Expect(0)
		})
	}
	for _, on := range bothWays {
		s.run("from the provider to everyone", on, func(tr *trial) {
			tr.seedUsual()
			tr.Sim.SetWrites(simulator.DropReply)
			tr.atCharge(1, func() { tr.Sim.SetReads(simulator.ReadFault{Drop: true}) })
			tr.Shop.StartWorker()
			tr.run(impatient()).Expect(3)
		})
	}
}

// Each of a command's commits in turn goes through, and its connection drops before the reply.
func TestLostRepliesToCommit(t *testing.T) { onQuickStacks(t, lostRepliesToCommit) }

func lostRepliesToCommit(s *suite) {
	// A replay of one dossier commits the run, the claim, the mark, the send, the amendment, the convergence, the result and the report.
	const replayCommits, reconcileCommits = 8, 5
	lose := func(tr *trial, args []string, nth int) {
		env, through := tr.losingCommit(nth)
		if result := tr.run(args, env); through.lost.Load() == 0 {
			tr.T.Errorf("there were fewer than %d commits in %s", nth, result.Brief())
		}
	}
	for _, on := range bothWays {
		for nth := 1; nth <= replayCommits; nth++ {
			s.run(fmt.Sprint("replay/", nth), on, func(tr *trial) {
				tr.seed(absent)
				tr.Shop.SetFault(shop.Forget)
				tr.Shop.StartWorker()
				lose(tr, replay(), nth)
			})
		}
	}
	for nth := 1; nth <= reconcileCommits; nth++ {
		s.run(fmt.Sprint("reconcile/", nth), viaQueue, func(tr *trial) {
			tr.seed(charged)
			lose(tr, reconcile(), nth)
		})
	}
	s.run("take-back", viaQueue, func(tr *trial) {
		tr.seed(absent)
		lose(tr, impatient(), 5)
	})
}

func TestDatabaseRestarts(t *testing.T) { onQuickStacks(t, databaseRestarts) }

func databaseRestarts(s *suite) {
	for _, on := range bothWays {
		s.run("while the shop charges", on, func(tr *trial) {
			tr.seedUsual()
			tr.atCharge(2, tr.restart)
			tr.Shop.StartWorker()
			tr.run(replay())
		})
		for _, point := range []string{"after-look:2", "before-commit", "before-settle:2"} {
			s.run(point, on, func(tr *trial) {
				tr.seedUsual()
				tr.Shop.StartWorker()
				paused := tr.pause(replay(), point)
				tr.restart()
				tr.resume(paused)
			})
		}
		// The restart frees the paused run's lock, so another takes it for dead and does its work.
		for _, point := range []string{"after-look", "after-mark", "after-commit"} {
			s.run("taken over/"+point, on, func(tr *trial) {
				tr.seedUsual()
				tr.Shop.StartWorker()
				paused := tr.pause(replay(), point)
				tr.restart()
				tr.run(replay())
				tr.resume(paused)
			})
		}
	}
}
