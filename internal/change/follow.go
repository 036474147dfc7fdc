package change

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/preview"
)

const (
	// The queues are listed often, since that is cheap; the provider is asked less and less often.
	firstPoll, lastPoll = 2 * time.Millisecond, 250 * time.Millisecond
	firstAsk, lastAsk   = 50 * time.Millisecond, 5 * time.Second
	// stragglerWait is how long finished dossiers wait for the rest of their wave, to share one look-up.
	stragglerWait = time.Second
	// brakeGrace is how long messages that workers hold are still followed after a halt or a signal.
	brakeGrace = 10 * time.Second
)

// follow is step 4: it follows each key to its result. It returns the brake that it met, or the
// failure that made it leave attempts open for recovery.
func (r *Run) follow(ctx context.Context, attempts []*attempt, wait time.Duration) (stop error) {
	work := context.WithoutCancel(ctx)
	for _, a := range attempts {
		if sent := a.Intent.Sent; sent != nil {
			r.view.Forget(a.before.Flow, sent.Queue, sent.ID)
		}
	}
	deadline := time.Now().Add(wait)
	askAt := time.Now()
	askedAt := time.Now()
	poll := firstPoll
	askGap := firstAsk
	for attempts = open(attempts); len(attempts) > 0 && time.Now().Before(deadline); attempts = open(attempts) {
		time.Sleep(poll)
		poll = min(poll*3/2, lastPoll)
		crashPoint("following")
		if stop == nil {
			stop = r.sendBrake(ctx)
			if stop != nil {
				if soon := time.Now().Add(brakeGrace); soon.Before(deadline) {
					deadline = soon
				}
				_ = r.takeBack(work, attempts, stop) // tried again at the deadline
				continue
			}
		}
		// A failure to read is not a result: the database may be back before the deadline.
		busy, err := r.view.InFlight(work, seen(attempts))
		ready := where(attempts, func(a *attempt) bool { return !busy[a.ID] })
		if err != nil || len(ready) == 0 || time.Now().Before(askAt) || (len(busy) > 0 && time.Since(askedAt) < stragglerWait) {
			continue
		}
		_ = r.conclude(work, ready, false)
		askedAt = time.Now()
		if len(open(ready)) > 0 {
			askAt = askedAt.Add(askGap)
			askGap = min(askGap*2, lastAsk)
		}
	}
	if len(attempts) == 0 {
		return stop
	}
	if _, err := patiently(work, func() error { return r.finishFollowing(work, open(attempts), stop) }); err != nil {
		return err
	}
	return stop
}

// finishFollowing takes back what no worker holds, and gives the rest the outcome that the facts allow.
func (r *Run) finishFollowing(ctx context.Context, attempts []*attempt, stop error) error {
	if err := r.takeBack(ctx, attempts, stop); err != nil {
		return err
	}
	return r.conclude(ctx, open(attempts), true)
}

// sendBrake is brake, plus the halt.
func (r *Run) sendBrake(ctx context.Context) error {
	if err := r.brake(ctx); err != nil {
		return err
	}
	if halt, _ := r.engine.Journal.Halted(ctx); halt != nil {
		return audit.ErrHalted
	}
	return nil
}

// seen gives the attempts' latest known cases.
func seen(attempts []*attempt) []*preview.Case {
	cases := make([]*preview.Case, len(attempts))
	for i, a := range attempts {
		cases[i] = a.now
		if a.now == nil {
			cases[i] = a.before
		}
	}
	return cases
}
