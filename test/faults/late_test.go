package faults

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
)

const (
	// quietPeriod is real time, which a scenario spends waiting rather than computing.
	quietPeriod = 1500 * time.Millisecond
	lateBy      = time.Second
)

// lateRequests makes the provider turn a request away, and carry it out a second later all the same.
type lateRequests struct {
	mu sync.Mutex
	// next holds the orders whose next request will be late, by reference.
	next map[string]shop.Order
	// underWay holds the payments that do not show yet, each with the date at which it will.
	underWay []simulator.Object
}

// useQuietPeriod gives the flow a quiet period, which is otherwise 0.
func (tr *trial) useQuietPeriod() {
	tr.edit("quiet_period: 0s", "quiet_period: "+quietPeriod.String())
	tr.quietPeriod = quietPeriod
}

// landsLate needs useQuietPeriod: nothing else can keep reprise from sending again meanwhile.
func (tr *trial) landsLate(o shop.Order) {
	tr.late.mu.Lock()
	defer tr.late.mu.Unlock()
	if tr.late.next == nil {
		tr.late.next = map[string]shop.Order{}
	}
	tr.late.next[o.Reference] = o
}

// watch calls event, if it is not nil, before the provider serves each request.
// Late payments land here, rather than on a timer that a busy machine could delay.
func (tr *trial) watch(event func(*http.Request)) {
	tr.Sim.Watch(func(r *http.Request) {
		if event != nil {
			event(r)
		}
		tr.land(time.Now())
		tr.late.mu.Lock()
		defer tr.late.mu.Unlock()
		o, isLate := tr.late.next[r.PostForm.Get("metadata["+simulator.MetadataKey+"]")]
		if !isLate {
			return
		}
		delete(tr.late.next, o.Reference)
		tr.Sim.Script(o.Reference, simulator.Unavailable)
		payment := simulator.Object{Reference: o.Reference, Amount: o.Amount, Created: time.Now().Add(lateBy)}
		tr.late.underWay = append(tr.late.underWay, payment)
	})
}

// land makes the late payments that are due by a date.
func (tr *trial) land(by time.Time) {
	tr.late.mu.Lock()
	defer tr.late.mu.Unlock()
	for len(tr.late.underWay) > 0 && !tr.late.underWay[0].Created.After(by) {
		tr.Sim.Seed(tr.late.underWay[0])
		tr.late.underWay = tr.late.underWay[1:]
		tr.lateLandings++
	}
}

// endLateRequests makes no more requests late, and waits until the quiet period of the last try has passed.
func (tr *trial) endLateRequests() {
	tr.late.mu.Lock()
	clear(tr.late.next)
	tr.late.mu.Unlock()
	time.Sleep(tr.quietPeriod)
	tr.land(time.Now())
}

func TestLateRequests(t *testing.T) { onQuickStacks(t, lateLandings) }

func lateLandings(s *suite) {
	for _, on := range bothWays {
		s.run("a replay follows at once", on, replayedTooSoon)
		s.run("a replay follows a kill", on, func(tr *trial) {
			tr.seed(absent, absent)
			tr.useQuietPeriod()
			tr.landsLate(order(1))
			tr.Shop.StartWorker()
			tr.crash(replay(), "after-send")
			tr.AwaitIdle()
			tr.run(impatient())
		})
	}
}

func replayedTooSoon(tr *trial) {
	tr.seed(absent)
	tr.useQuietPeriod()
	tr.landsLate(order(1))
	tr.Shop.StartWorker()
	tr.run(replay("--wait", "100ms"))
	tr.AwaitIdle()
	tr.run(impatient())
}
