package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

var (
	scenarios = flag.Int("scenarios", 16, "how many random mixes to run")
	firstSeed = flag.Int("seed", 1, "the seed of the first random mix; the others follow it")
	onBrokers = flag.Int("brokers", 4, "with the tag stacks, one random mix in so many runs on Redis or RabbitMQ")
)

// withPooler lets the mixes use PgBouncer. The build tag "stacks" sets it.
var withPooler bool

// A seed fixes the stack, the payments and the faults, but not how the processes interleave.
func TestRandomMixes(t *testing.T) {
	s := newSuite(t)
	defer s.wait()
	t.Logf("seeds %d to %d; repeat one with -run RandomMixes -scenarios 1 -seed N", *firstSeed, *firstSeed+*scenarios-1)
	for seed := *firstSeed; seed < *firstSeed+*scenarios; seed++ {
		d := dice{rand.New(rand.NewPCG(uint64(seed), 0))}
		on := pick(d, pick(d, bothWays, bothWays, otherStacks, otherStacks, finishStacks, effectStacks)...)
		if len(brokerStacks) > 0 && seed%*onBrokers == 0 {
			on = brokerStacks[seed / *onBrokers % len(brokerStacks)]
		}
		on.pooled = d.oneIn(8) && withPooler && !on.mariaDB
		s.run(fmt.Sprint("seed=", seed), on, func(tr *trial) { mix(tr, d) })
	}
}

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func mix(tr *trial, d dice) {
	pasts := []past{absent}
	for range 2 + d.IntN(5) {
		pasts = append(pasts, pick(d, absent, absent, absent, absentTwice, charged, chargedTwoMessages, pending, declined))
	}
	if tr.provider != "http" && tr.effect == shop.Charge && d.oneIn(4) {
		pasts = append(pasts, chargedUntagged)
	}
	tr.seed(pasts...)
	if d.oneIn(3) {
		tr.useQuietPeriod()
	}
	for _, o := range tr.orders {
		if tr.quietPeriod > 0 && tr.effect == shop.Charge && d.oneIn(3) {
			tr.landsLate(o)
		}
		tr.Shop.Script(o.Key, randomFault(tr, d), randomFault(tr, d))
		if d.oneIn(3) {
			tr.Sim.Script(o.Reference, pick(d, providerFaults...))
		}
	}
	tr.edit("replay: {", "replay: {timeout: 500ms, ")
	if tr.hasMessageClasses() && d.oneIn(4) {
		tr.addSecondFlow()
	}
	for range pick(d, 0, 1, 1, 1, 2, 2) {
		tr.Shop.StartWorker()
	}
	if tr.collected() != nil {
		troubleCollecting(tr, d)
	}
	for range 1 + d.IntN(2) {
		if tr.broker != nil {
			tr.broker.mendLink()
			if !d.oneIn(3) {
				tr.broker.breakLink(d)
			}
		}
		if d.oneIn(6) {
			stallAtRandom(tr, d)
		} else {
			round(tr, d)
		}
		if d.oneIn(2) {
			tr.Shop.Release()
		}
		if d.oneIn(2) {
			tr.purgeAbandonedRows()
		}
	}
	tr.edit("timeout: 500ms, ", "")
}

var providerFaults = []simulator.Behaviour{
	simulator.Unavailable, simulator.Unavailable, simulator.DropReply, simulator.DropReply, simulator.Hold, simulator.Decline,
}

func randomFault(tr *trial, d dice) shop.Fault {
	fault := pick(d, shop.Stall, shop.Swallow, shop.Throw, shop.Forget, shop.LoseReply)
	// Nothing outside can tell a handler that only pretends to finish from one that does.
	if d.oneIn(2) || (fault == shop.Swallow && tr.finish == "replay") {
		return shop.NoFault
	}
	return fault
}

// round runs operators side by side, each with its own mishap, and lets one event strike at some request to the provider.
func round(tr *trial, d dice) {
	var operators []*clitest.Process
	var started sync.WaitGroup
	event := randomEvent(tr, d, &operators)
	at := int64(3 + d.IntN(8))
	var requests atomic.Int64
	var over sync.RWMutex
	ended := false
	started.Add(1)
	tr.watch(func(r *http.Request) {
		if requests.Add(1) == at {
			started.Wait()
			over.RLock()
			if !ended {
				event()
			}
			over.RUnlock()
		}
		tr.awaitRequestsToTheShop(r)
	})
	for range pick(d, 1, 1, 1, 2, 2, 3, 4) {
		args := randomCommand(tr, d)
		var env string
		switch d.IntN(5) {
		case 0, 1:
			point := pick(d, allPoints...)
			if tr.finish == "http" && d.oneIn(2) {
				point = pick(d, finishPoints...)
			}
			if tr.collected() != nil && d.oneIn(4) {
				point = pick(d, collectPoints...)
			}
			env = "REPRISE_CRASH_AT=" + point
		case 2:
			env, _ = tr.losingCommit(1 + d.IntN(10))
		default:
			env = pick(d, "REPRISE_ACT_WITHIN=30s", "REPRISE_ACT_WITHIN=30s", "REPRISE_ACT_WITHIN=20ms")
		}
		operators = append(operators, tr.start(args, env))
	}
	started.Done()
	for _, p := range operators {
		p.Wait()
	}
	over.Lock()
	ended = true
	over.Unlock()
}

// awaitRequestsToTheShop lets no look-up at the provider overtake a request that is on its way to the shop.
// A busy machine could delay one past any quiet period. So could it a message that a worker has taken out of sight.
func (tr *trial) awaitRequestsToTheShop(r *http.Request) {
	onItsWay := func() bool {
		if broker := tr.collected(); broker != nil {
			return broker.justTaken() > tr.Shop.Stalled()
		}
		return tr.via == "http" && !tr.Shop.Landed()
	}
	for r.Method == http.MethodGet && onItsWay() {
		time.Sleep(2 * time.Millisecond)
	}
}

func randomCommand(tr *trial, d dice) []string {
	switch d.IntN(12) {
	case 0, 1:
		return reconcile()
	case 2, 3:
		return tr.truthfulDecision(d, pick(d, tr.orders...))
	case 4:
		return purge(pick(d, tr.orders...))
	}
	return impatient()
}

func randomEvent(tr *trial, d dice, operators *[]*clitest.Process) func() {
	signal := func(s os.Signal) func() { return func() { (*operators)[0].Signal(s) } }
	reads := pick(d, simulator.ReadFault{Drop: true}, simulator.ReadFault{HTML: true}, simulator.ReadFault{Status: 401}, simulator.ReadFault{Status: 429})
	reads.Times = 1 + d.IntN(2)
	if tr.finish != "" && d.oneIn(3) {
		o := pick(d, tr.orders...)
		return func() { tr.webhook(o) }
	}
	return pick(d, func() {}, func() {}, tr.restart, signal(syscall.SIGKILL), signal(syscall.SIGINT),
		func() { tr.Sim.SetReads(reads) }, tr.Shop.Release)
}
