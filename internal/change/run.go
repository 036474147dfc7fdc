package change

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// ErrInterrupted is the reason for stopping after a signal.
var ErrInterrupted = errors.New("interrupted")

// ErrThreshold means that the run stopped itself, after too many failures.
var ErrThreshold = errors.New("stopped by the threshold")

// Run applies changes under one entry of the journal's runs.
type Run struct {
	*audit.Run
	// Progress, if set, receives each result once it is settled. Calls do not overlap.
	Progress func(Result)

	engine *Engine
	view   *sharedView
	// selected is what the report covers.
	selected iter.Seq[*preview.Case]

	// metLock is set once a row that the application had locked has cost a whole wait.
	metLock atomic.Bool

	counting sync.Mutex
	outcomes map[dossier.Outcome]int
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

// Result is how a change ended.
type Result struct {
	Before  *preview.Case
	After   *preview.Case
	Action  audit.Action
	Outcome dossier.Outcome
	Detail  string
	// Sent means that the application may have received the command.
	Sent bool
	// Again means that the change was skipped only because its turn came too late: it may be tried afresh.
	Again bool
	// Unsendable means that it failed on one of its own values, which says nothing of the next dossier.
	Unsendable bool
}

// Start begins a run on what the view showed. Its report covers the selected cases.
func (e *Engine) Start(
	ctx context.Context, actor audit.Actor, view *preview.View, selected iter.Seq[*preview.Case],
) (*Run, error) {
	run, err := e.Journal.Start(ctx, actor)
	if err != nil {
		return nil, err
	}
	return &Run{
		Run:      run,
		engine:   e,
		view:     newSharedView(view.With(preview.OwnedBy(run.ID))),
		selected: selected,
		outcomes: map[dossier.Outcome]int{},
	}, nil
}

// Apply takes one wave through the five steps. The error says why the run must not go on.
//
// Cancelling ctx is a brake: nothing new is done, and what is under way is settled. Waves that send
// nothing and do not depend on each other may be applied at the same time.
func (r *Run) Apply(ctx context.Context, changes []Change, limits Limits) ([]Result, error) {
	if err := r.brake(ctx); err != nil {
		return nil, err
	}
	// The journal's writes go on after a signal, or the attempts would stay open.
	uninterrupted := context.WithoutCancel(ctx)
	attempts := r.plan(changes)

	crashPoint("before-claim")
	if err := r.claim(uninterrupted, attempts.in(planned), limits.Wait); err != nil {
		return nil, err
	}
	crashPoint("after-claim")

	stop := r.lookAgain(ctx, attempts.in(claimed))
	crashPoint("after-look")

	stop = cmp.Or(stop, r.act(ctx, attempts.in(checked), limits))
	crashPoint("after-act")

	stop = cmp.Or(stop, r.follow(ctx, attempts.in(sent).where((*attempt).isSend), limits.Wait))
	crashPoint("before-settle")

	results, err := r.settle(uninterrupted, attempts.in(ended))
	crashPoint("after-settle")
	r.view.dropClosed(attempts)
	return results, cmp.Or(err, stop, r.brake(ctx))
}

// plan turns changes into attempts, and ends those that their verdict does not allow.
func (r *Run) plan(changes []Change) wave {
	attempts := make(wave, len(changes))
	for i, ch := range changes {
		a := &attempt{
			Attempt: audit.Attempt{ID: ch.Case.ID, Intent: ch.Intent},
			before:  ch.Case,
			now:     ch.Case,
			route:   routes[ch.Intent.Via],
		}
		if why := refusal(ch.Intent, ch.Case); why != "" {
			a.end(dossier.OutcomeFailed, "refused: "+why)
		}
		attempts[i] = a
	}
	return attempts
}

// brake says why nothing new may be done, or returns nil.
func (r *Run) brake(ctx context.Context) error {
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	return r.Alive()
}

// brakeOrHalt also reads the halt, which stops sends and nothing else.
func (r *Run) brakeOrHalt(ctx context.Context) error {
	if err := r.brake(ctx); err != nil {
		return err
	}
	// A journal that cannot be read stops the next send by itself: marking it fails.
	if halt, _ := r.engine.Journal.Halted(ctx); halt != nil {
		return audit.ErrHalted
	}
	return nil
}

// Record counts a result in the report. Callers use it for what they skip without an attempt.
func (r *Run) Record(result Result) {
	r.counting.Lock()
	defer r.counting.Unlock()
	r.outcomes[result.Outcome]++
	if r.Progress != nil {
		r.Progress(result)
	}
}
