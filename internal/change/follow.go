package change

import (
	"context"
	"time"
)

const (
	// The queues are listed often, since that is cheap.
	firstPollGap = 2 * time.Millisecond
	lastPollGap  = 250 * time.Millisecond
	// The provider is asked less and less often.
	firstAskGap = 50 * time.Millisecond
	lastAskGap  = 5 * time.Second
	// stragglerWait is how long finished dossiers wait for the rest of their wave, to share one look-up.
	stragglerWait = time.Second
	// wakeGap is how often the workers are told again that hand-backs wait.
	wakeGap = time.Second
	// brakeGrace is how long messages that workers hold are still followed after a halt or a signal.
	brakeGrace = 10 * time.Second
)

// follow is step 4. It follows each send to its result, for at most wait. It returns the brake that
// it met, or the failure that made it leave attempts open for recovery.
func (r *Run) follow(ctx context.Context, attempts wave, wait time.Duration) error {
	if len(attempts) == 0 {
		return nil
	}
	uninterrupted := context.WithoutCancel(ctx)
	r.view.forgetSent(attempts)
	deadline := r.engine.now().Add(followFor(attempts, wait))
	pace := newFollowPace(r.engine.now())
	var stop error
	for len(attempts.in(sent)) > 0 && r.engine.now().Before(deadline) {
		time.Sleep(pace.nextPollGap())
		crashPoint("following")
		if stop == nil {
			stop = r.brakeOrHalt(ctx)
			if stop != nil {
				deadline = earlier(deadline, r.engine.now().Add(brakeGrace))
				_ = r.takeBack(uninterrupted, attempts.in(sent), stop) // tried again at the deadline
				continue
			}
		}
		r.poll(uninterrupted, attempts.in(sent), pace)
	}
	if err := patiently(uninterrupted, func() error { return r.stopFollowing(uninterrupted, attempts, stop) }); err != nil {
		return err
	}
	return stop
}

// poll concludes the attempts whose message has left the live queue, if it is time to ask the provider.
// A failure to read is not a result: the database may be back before the deadline.
func (r *Run) poll(ctx context.Context, attempts wave, pace *followPace) {
	busy, err := r.view.inFlight(ctx, attempts)
	if err != nil {
		return
	}
	ready := attempts.where(func(a *attempt) bool { return !busy[a.ID] })
	hasStragglers := len(busy) > 0
	if hasStragglers && pace.timeToWake(r.engine.now()) {
		waiting := attempts.where(func(a *attempt) bool { return busy[a.ID] })
		_ = r.takeBackOvertaken(ctx, waiting)
		r.wakeWorkers(ctx, waiting.in(sent))
	}
	if len(ready) == 0 || !pace.mayAsk(r.engine.now(), hasStragglers) {
		return
	}
	_ = r.conclude(ctx, ready, timeLeft)
	pace.asked(r.engine.now())
	if len(ready.in(sent)) > 0 {
		pace.slowDown()
	}
}

// stopFollowing takes back what no worker holds, and gives the rest the outcome that the facts allow.
func (r *Run) stopFollowing(ctx context.Context, attempts wave, stop error) error {
	if err := r.takeBack(ctx, attempts.in(sent), stop); err != nil {
		return err
	}
	return r.conclude(ctx, attempts.in(sent), lastLook)
}

// followPace says when a wave that is being followed next lists its queues, and next asks its provider.
type followPace struct {
	pollGap, askGap  time.Duration
	askedAt, nextAsk time.Time
	wokenAt          time.Time
}

func newFollowPace(now time.Time) *followPace {
	return &followPace{pollGap: firstPollGap, askGap: firstAskGap, askedAt: now, nextAsk: now, wokenAt: now}
}

func (p *followPace) nextPollGap() time.Duration {
	gap := p.pollGap
	p.pollGap = min(gap*3/2, lastPollGap)
	return gap
}

func (p *followPace) mayAsk(now time.Time, hasStragglers bool) bool {
	if hasStragglers && now.Sub(p.askedAt) < stragglerWait {
		return false
	}
	return !now.Before(p.nextAsk)
}

// timeToWake is true once in each wakeGap.
func (p *followPace) timeToWake(now time.Time) bool {
	if now.Sub(p.wokenAt) < wakeGap {
		return false
	}
	p.wokenAt = now
	return true
}

func (p *followPace) asked(now time.Time) {
	p.askedAt = now
}

// slowDown follows a look-up that left some result unknown.
func (p *followPace) slowDown() {
	p.nextAsk = p.askedAt.Add(p.askGap)
	p.askGap = min(p.askGap*2, lastAskGap)
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
