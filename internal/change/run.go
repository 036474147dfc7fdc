package change

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/time/rate"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

// settlePatience is how long a wave's results wait for the journal to come back.
const settlePatience = 30 * time.Second

// Run applies changes under one entry of the journal's runs.
type Run struct {
	*audit.Run
	// Progress, if set, receives each result once it is settled.
	Progress func(Result)

	// turn is held by the wave that is using the view and the fields below.
	turn   sync.Mutex
	engine *Engine
	view   *preview.View
	before []*preview.Case
	// after holds the latest sight of each dossier that the run has touched.
	after    map[dossier.ID]*preview.Case
	outcomes map[dossier.Outcome]int
}

// Start begins a run on what the view showed: before is the selection that the report covers.
func (e *Engine) Start(ctx context.Context, actor audit.Actor, view *preview.View, before []*preview.Case) (*Run, error) {
	run, err := e.Journal.Start(ctx, actor)
	if err != nil {
		return nil, err
	}
	view.Own = run.ID
	return &Run{Run: run, engine: e, view: view, before: before,
		after: map[dossier.ID]*preview.Case{}, outcomes: map[dossier.Outcome]int{}}, nil
}

// Limits bound the sends of one wave.
type Limits struct {
	// Wait is how long results are followed.
	Wait time.Duration
	// Pace, if set, spaces the sends.
	Pace *rate.Limiter
	// Failures is how many refusals by the application end the wave's sending; 0 is no limit.
	Failures int
}

// attempt is a change on its way through the steps.
type attempt struct {
	audit.Attempt
	before *preview.Case // what the change relies on
	now    *preview.Case // the latest sight; nil when stale
	// failed holds the bytes of the failed messages that the change touches, by row.
	failed map[string]queues.Original
	sent   queues.Original
	reply  reply
	again  bool
	// recovered marks an attempt of a run that died, of which only the journal speaks.
	recovered bool
	// goneSince is when the sent message was first seen in no queue.
	goneSince time.Time
}

func (a *attempt) end(outcome dossier.Outcome, detail string) {
	a.Outcome = outcome
	a.Result.Detail = detail
}

func open(attempts []*attempt) []*attempt {
	return where(attempts, func(a *attempt) bool { return a.Outcome == "" })
}

func where(attempts []*attempt, keep func(*attempt) bool) []*attempt {
	var kept []*attempt
	for _, a := range attempts {
		if keep(a) {
			kept = append(kept, a)
		}
	}
	return kept
}

// Apply takes one wave through the five steps. Cancelling ctx is the brake: nothing new is
// done, and what is under way is settled. The error says why the run must not go on.
// Waves that send nothing and do not depend on each other may be applied at once.
func (r *Run) Apply(ctx context.Context, changes []Change, limits Limits) ([]Result, error) {
	r.turn.Lock()
	defer r.turn.Unlock()
	work := context.WithoutCancel(ctx)
	if err := r.brake(ctx); err != nil {
		return nil, err
	}
	crashPoint("before-claim")
	attempts, err := r.claim(work, changes)
	if err != nil {
		return nil, err
	}
	crashPoint("after-claim")
	stop := r.lookAgain(ctx, open(attempts))
	deadline := time.Now().Add(actWithin())
	crashPoint("after-look")
	if stop == nil {
		stop = r.aside(func() error { return r.actAll(ctx, open(attempts), deadline, limits) })
	}
	crashPoint("after-act")
	if err := r.follow(ctx, open(attempts), limits.Wait); stop == nil {
		stop = err
	}
	crashPoint("before-settle")
	results, err := r.settle(work, attempts)
	crashPoint("after-settle")
	if err != nil {
		return results, err
	}
	if stop == nil {
		stop = r.brake(ctx)
	}
	return results, stop
}

// aside lets another wave have the turn during writes that need no view.
func (r *Run) aside(write func() error) error {
	r.turn.Unlock()
	defer r.turn.Lock()
	return write()
}

// brake says why nothing new may be done. A halt is read apart, since it stops only sends.
func (r *Run) brake(ctx context.Context) error {
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	return r.Alive()
}

// settle is step 5. Attempts that are still open are left to recovery.
func (r *Run) settle(ctx context.Context, attempts []*attempt) ([]Result, error) {
	attempts = where(attempts, func(a *attempt) bool { return a.Outcome != "" })
	stale := where(attempts, func(a *attempt) bool { return a.now == nil })
	// Without the after-state, recovery is better placed to say what happened.
	if _, err := patiently(ctx, func() error { return r.look(ctx, stale, nil) }); err != nil {
		return nil, err
	}
	var claimed []*audit.Attempt
	for _, a := range attempts {
		a.resolveDoubt()
		after := snapshot(a.now)
		a.Result.After, a.Result.Facts = &after, a.now.Facts()
		if a.Number != 0 {
			claimed = append(claimed, &a.Attempt)
		}
	}
	if len(claimed) > 0 {
		write := func() error { return r.Settle(ctx, claimed) }
		if _, err := patiently(ctx, func() error { return r.aside(write) }); err != nil {
			return nil, err
		}
	}
	results := make([]Result, len(attempts))
	for i, a := range attempts {
		if holder := a.now.Past().HeldBy; a.Number == 0 && holder != "" {
			a.Result.Detail = "held by " + holder
		}
		results[i] = Result{Before: a.before, After: a.now, Action: a.Intent.Action, Outcome: a.Outcome,
			Detail: a.Result.Detail, Sent: a.Result.Tried, Again: a.again}
		r.after[a.ID] = a.now
		if !a.again {
			r.record(results[i])
		}
	}
	return results, nil
}

// Record counts a result in the report. Callers use it for what they skip without an attempt.
func (r *Run) Record(result Result) {
	r.turn.Lock()
	defer r.turn.Unlock()
	r.record(result)
}

func (r *Run) record(result Result) {
	r.outcomes[result.Outcome]++
	if r.Progress != nil {
		r.Progress(result)
	}
}

// patiently retries through a database restart.
func patiently(ctx context.Context, try func() error) (struct{}, error) {
	policy := backoff.NewExponentialBackOff()
	policy.InitialInterval = 50 * time.Millisecond
	policy.MaxInterval = 2 * time.Second
	return backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		if errors.Is(err, audit.ErrNoAccess) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(policy), backoff.WithMaxElapsedTime(settlePatience))
}

// look reads the attempts' dossiers afresh, and asks the provider about those that ask accepts.
func (r *Run) look(ctx context.Context, attempts []*attempt, ask func(*attempt) bool) error {
	if len(attempts) == 0 {
		return nil
	}
	cases := make([]*preview.Case, len(attempts))
	asked := map[*preview.Case]bool{}
	for i, a := range attempts {
		cases[i] = r.after[a.ID]
		if cases[i] == nil {
			cases[i] = a.before
		}
		asked[cases[i]] = ask != nil && ask(a)
	}
	fresh, err := r.view.Refresh(ctx, cases, func(c *preview.Case) bool { return asked[c] })
	if err != nil {
		return err
	}
	for i, a := range attempts {
		a.now = fresh[i]
		r.after[a.ID] = fresh[i]
	}
	return nil
}
