package faults

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/testkit/clitest"
)

func TestOperatorsAtOnce(t *testing.T) { onQuickStacks(t, operatorsAtOnce) }

func operatorsAtOnce(s *suite) {
	for _, on := range allStacks {
		counts := []int{3}
		if slices.Contains(bothWays, on) {
			counts = []int{2, 8}
		}
		for _, count := range counts {
			s.run(fmt.Sprint(count), on, func(tr *trial) { allAtOnce(tr, count) })
		}
	}
}

// allAtOnce lets replays and a reconcile choose the same dossiers, then releases them together.
func allAtOnce(tr *trial, replays int) {
	tr.seedUsual()
	tr.Shop.StartWorker()
	tr.Shop.StartWorker()
	operators := []*clitest.Process{tr.start(reconcile(), "REPRISE_PAUSE_AT=before-claim")}
	for range replays {
		operators = append(operators, tr.start(replay(), "REPRISE_PAUSE_AT=before-claim"))
	}
	for _, p := range operators {
		p.WaitFor(pausedText)
	}
	tr.resume(operators...)
	for _, p := range operators {
		p.Wait().Expect(0)
	}
}

func TestAPausedOperator(t *testing.T) { onQuickStacks(t, pausedOperator) }

func pausedOperator(s *suite) {
	for _, on := range bothWays {
		s.run("is overtaken", on, overtaken)
		s.run("meets a payment made meanwhile", on, paidMeanwhile)
		s.run("keeps its claim", on, claimsMeet)
		points := []string{"after-look", "after-mark", "before-commit"}
		if on.via == "http" {
			points = append(points, "after-commit")
		}
		for _, point := range points {
			s.run("wakes past its deadline/"+point, on, func(tr *trial) { pastDeadline(tr, point) })
		}
	}
}

// overtaken wakes an operator whose whole list another has dealt with.
func overtaken(tr *trial) {
	tr.seedUsual()
	tr.Shop.StartWorker()
	late := tr.pause(replay(), "before-claim")
	tr.run(replay()).Expect(0)
	tr.resume(late).Expect(0)
}

// paidMeanwhile changes nothing but the provider between the preview and the claim.
func paidMeanwhile(tr *trial) {
	tr.seedUsual()
	tr.Shop.StartWorker()
	late := tr.pause(replay(), "before-claim")
	tr.paysElsewhere(1)
	tr.resume(late)
}

// claimsMeet makes an operator claim a dossier that a paused one is about to send.
func claimsMeet(tr *trial) {
	tr.seedUsual()
	tr.Shop.StartWorker()
	second := tr.pause(replay(), "before-claim")
	first := tr.pause(replay(), "after-look")
	tr.resume(second).Expect(0)
	if tr.Shop.Deliveries("pay-1") > 0 {
		tr.T.Error("a paused operator was taken for dead")
	}
	tr.resume(first).Expect(0)
}

// pastDeadline holds an operator, with a claim and evidence of absence, while others work and the customer pays.
func pastDeadline(tr *trial, point string) {
	const actWithin = 1500 * time.Millisecond
	tr.seedUsual()
	tr.Shop.StartWorker()
	late := tr.pause(replay(), point, "REPRISE_ACT_WITHIN="+actWithin.String())
	expired := time.After(actWithin)
	for _, other := range []*clitest.Process{tr.start(replay()), tr.start(reconcile())} {
		other.Wait().Expect(0)
	}
	// On a machine so slow that the first wave expired by itself, the pause came later and pay-1 may be paid.
	if tr.Shop.Deliveries("pay-1") == 0 {
		tr.paysElsewhere(1)
	}
	<-expired
	tr.resume(late)
}
