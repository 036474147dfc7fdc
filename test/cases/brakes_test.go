package cases

import (
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

func TestLimitAndMaxAmountBoundTheBatch(t *testing.T) {
	i := stage(t)
	i.Failed(1, 16)
	i.change("replay").Expect(0)
	expect(i, "sends by default", i.sends(10), 10)
	i.change("replay", "--max-amount", "29.99 EUR").Expect(0)
	expect(i, "sends within 29.99 EUR", i.sends(16), 12)
	i.change("replay", "--max-amount", "30.00 EUR").Expect(0)
	expect(i, "sends within 30.00 EUR", i.sends(16), 15)
	i.change("replay", "--max-amount", "500.00 USD").Expect(0)
	i.change("replay", "--limit", "1001").Expect(2).Says("max_limit")
	expect(i, "sends in a currency with no ceiling, or past max_limit", i.sends(16), 15)
}

func TestADryRunWritesNothing(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	before := i.tables()
	i.cli.Must("reconcile", "--dry-run").Says("pay-1")
	i.cli.Must("replay", "--dry-run").Says("pay-2")
	expect(i, "tables", i.tables(), before)
	expect(i, "journal entries", len(i.cli.Must("audit", "export", "--json").Lines("entry")), 0)
}

func TestAChangeNeedsYesOffATerminalAndAReason(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	before := i.tables()
	i.cli.Stdin = "y\ny\n"
	i.cli.Run("replay", "--reason", "a test").Expect(2).Says("--yes")
	i.cli.Run("reconcile").Expect(2).Says("--yes")
	i.cli.Run("replay", "--yes").Expect(2).Says("--reason")
	expect(i, "tables", i.tables(), before)
}

// A busy machine can only make the run longer, so the bound holds on any.
func TestRateSpacesTheSends(t *testing.T) {
	i := stage(t)
	i.Failed(1, 7)
	i.change("replay", "--rate", "4").Expect(0)
	if span := i.Sim.Objects("CMD-7")[0].Created.Sub(i.started()); span < 1500*time.Millisecond {
		t.Errorf("7 sends at 4 a second took %s", span)
	}
}

// started is when the latest run began.
func (i *incident) started() time.Time {
	return i.cli.Must("audit", "export", "--json").Lines("entry")[0].Get("time").Time()
}

func TestADuplicateEffectStopsTheRunAtOnce(t *testing.T) {
	i := stage(t)
	i.Failed(1, 5)
	i.Shop.Script("pay-1", shop.Stall)
	replay := i.cli.Start(changing("replay", "--max-failures", "5")...)
	clitest.Eventually(t, "the first send", func() bool { return i.Shop.Stalled() == 1 })
	i.Sim.Seed(simulator.Object{Reference: "CMD-1", Amount: 1000})
	i.Shop.Release()
	replay.Wait().Expect(4)
	expect(i, "sends", i.sends(5), 1)
}

// waiting starts a replay, and returns when its first message is in the live queue.
func (i *incident) waiting() *clitest.Process {
	replay := i.cli.Start(changing("replay")...)
	clitest.Eventually(i.T, "a live message", func() bool { return replay.Ended() || len(i.FailedKeys()) < len(i.Messages()) })
	return replay
}

func TestHaltStopsEveryOperatorUntilUnhalt(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{})
	i.Failed(1, 3)
	replay := i.waiting()
	i.change("halt", "--author", "second-operator").Expect(0)
	replay.Wait().Expect(4).Says("halted")
	i.expectFailed("pay-1", "pay-2", "pay-3")

	i.Shop.StartWorker()
	i.change("replay").Expect(4).Says("second-operator", "unhalt")
	expect(i, "sends while halted", i.sends(3), 0)
	i.change("reconcile").Expect(0)
	i.change("unhalt").Expect(0)
	i.change("replay").Expect(0)
	expect(i, "sends", i.sends(3), 3)
}

func TestHaltSaysWhatTheWorkersAlreadyHave(t *testing.T) {
	i := stage(t)
	i.Failed(1, 3)
	i.Shop.Script("pay-1", shop.Stall)
	replay := i.waiting()
	clitest.Eventually(t, "the worker", func() bool { return i.Shop.Stalled() == 1 })
	i.cli.Must("halt", "--reason", "a test", "--yes").Says("1 message")
	i.Shop.Release()
	replay.Wait().Expect(4)
	expect(i, "sends", i.sends(3), 1)
}

func TestASignalTakesBackTheWaveAndReports(t *testing.T) {
	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			i := stageWith(t, shop.Options{}, shop.Settings{})
			i.Failed(1, 3)
			before := i.Messages()[0].Body
			replay := i.waiting()
			replay.Signal(signal)
			run := replay.Wait().Expect(130).Summary().Text("run")
			i.expectFailed("pay-1", "pay-2", "pay-3")
			expect(i, "the message taken back", i.Messages()[0].Body, before)
			i.cli.Must("runs", run).Says("interrupted")
			i.expectCodes(map[string]string{"pay-1": "effect-absent", "pay-2": "effect-absent", "pay-3": "effect-absent"})
		})
	}
}

func TestASecondSignalExitsAtOnceAndTheNextRunRecovers(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{Via: "http"})
	i.Failed(1, 2)
	i.Shop.Script("pay-1", shop.Stall)
	replay := i.cli.Start(changing("replay")...)
	clitest.Eventually(t, "the request", func() bool { return i.Shop.Stalled() == 1 })
	clitest.Eventually(t, "the exit", func() bool {
		replay.Signal(syscall.SIGINT)
		return replay.Ended()
	})
	replay.Wait().Expect(130)
	i.Shop.Release()
	i.AwaitIdle()
	i.change("reconcile").Expect(0)
	i.change("replay").Expect(0)
	expect(i, "sends", i.sends(2), 2)
	i.expectCodes(nil)
}

func TestWhenWaitEndsTheMessageIsTakenBack(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{})
	i.Failed(1, 3)
	i.change("replay", "--wait", "300ms").Expect(4).Says("worker")
	i.expectFailed("pay-1", "pay-2", "pay-3")
}

func TestRunsShowsWhatAKilledRunLeftUnsettled(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{})
	i.Failed(1, 1)
	replay := i.waiting()
	replay.Signal(os.Kill)
	replay.Wait()
	i.cli.Must("runs").Says("unsettled")
	i.cli.Must("runs", "1").Says("pay-1")
	i.cli.Run("runs", "99").Expect(1).Says("99")
}
