package change

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/queues"
)

const (
	// ActWithin is how long the evidence of step 2 may be acted on.
	ActWithin = 30 * time.Second
	// actors is how many transactions or sends of a wave are under way at once.
	actors = 4
)

var (
	errLate        = errors.New("the evidence was older than 30 seconds by its turn")
	errWaveStopped = errors.New("others of its wave had failed")
)

// expired reads both clocks: the monotonic one stands still while a laptop sleeps.
func expired(deadline time.Time) bool {
	now := time.Now()
	return now.After(deadline) || now.Round(0).After(deadline.Round(0))
}

// actAll is step 3. A local change ends here; a send stays open, to be followed.
func (r *Run) actAll(ctx context.Context, attempts []*attempt, deadline time.Time, limits Limits) error {
	var (
		group    errgroup.Group
		refusals atomic.Int64
		halted   atomic.Bool
		// Dossiers of one aggregate change in order.
		ordered sync.Mutex
	)
	group.SetLimit(actors)
	work := context.WithoutCancel(ctx)
	// may is asked again just before each commit and each send.
	may := func() error {
		if expired(deadline) {
			return errLate
		}
		return r.brake(ctx)
	}
	allowed := func() error {
		if limits.Failures > 0 && refusals.Load() >= int64(limits.Failures) {
			return errWaveStopped
		}
		return may()
	}
	alone := func(a *attempt) {
		err := allowed()
		if err == nil {
			err = r.act(work, a, may)
		}
		a.acted(err)
		if a.Outcome == dossier.OutcomeFailed || a.reply.refused {
			refusals.Add(1)
		}
		if errors.Is(err, audit.ErrHalted) {
			halted.Store(true)
		}
	}
	for _, some := range r.groups(attempts, func(a *attempt) bool { return plain(a) && limits.Pace == nil }) {
		first := some[0]
		if first.Intent.Via != "" && limits.Pace != nil && !halted.Load() {
			_ = limits.Pace.Wait(ctx) // an interruption shows in may
		}
		inOrder := first.Intent.Via == "" && first.before.Aggregate != ""
		if inOrder {
			ordered.Lock()
		}
		group.Go(func() error {
			if inOrder {
				defer ordered.Unlock()
			}
			if len(some) == 1 || allowed() != nil || !r.actTogether(work, some, may) {
				for _, a := range some {
					alone(a)
				}
			}
			return nil
		})
	}
	_ = group.Wait()
	if halted.Load() {
		return audit.ErrHalted
	}
	return nil
}

func (r *Run) act(ctx context.Context, a *attempt, may func() error) error {
	if a.Intent.Via != "" {
		return r.send(ctx, a, may)
	}
	return r.transact(ctx, may, func(t *transaction) error { return r.changeLocally(ctx, t, a) })
}

// acted turns the end of step 3 into an outcome, unless there is a send to follow.
func (a *attempt) acted(err error) {
	a.now = nil
	switch {
	case a.Result.Tried:
	case err == nil:
		a.end(dossier.OutcomeSucceeded, a.Intent.String())
	case errors.Is(err, errInDoubt):
		a.end(dossier.OutcomeUnknown, err.Error())
	case errors.Is(err, errLate), errors.Is(err, errWaveStopped):
		a.again = true
		a.end(dossier.OutcomeSkipped, err.Error())
	case errors.Is(err, queues.ErrChanged), errors.Is(err, intentions.ErrChanged), errors.Is(err, audit.ErrHalted),
		errors.Is(err, audit.ErrTakenOver), errors.Is(err, audit.ErrLockLost), errors.Is(err, ErrInterrupted):
		a.end(dossier.OutcomeSkipped, err.Error())
	default:
		a.end(dossier.OutcomeFailed, err.Error())
	}
}

// resolveDoubt settles, from the rows, a local change whose commit was not confirmed.
func (a *attempt) resolveDoubt() {
	if a.Intent.Via != "" || a.Outcome != dossier.OutcomeUnknown {
		return
	}
	intent := a.Intent
	state := a.now.State()
	done := (intent.State == "" || state == intent.State) && (intent.RestoreTo == nil || state == intent.RestoreTo.State) &&
		len(a.now.Failed) >= len(intent.Restore)
	for _, m := range a.now.Failed {
		done = done && (!intent.Close || !a.hadMessage(m))
	}
	// A decision that changes no row leaves no trace of having been checked against the facts.
	if a.recovered && intent.Decision != nil && intent.State == "" && len(intent.Messages)+len(intent.Restore) == 0 && intent.RestoreTo == nil {
		done = false
	}
	switch {
	case done:
		a.end(dossier.OutcomeSucceeded, intent.String())
	case a.recovered:
		a.end(dossier.OutcomeSkipped, "its run died before the change was complete")
	default:
		a.Outcome = dossier.OutcomeFailed
	}
}

// hadMessage reports whether m was in the failure queue at the claim.
func (a *attempt) hadMessage(m *dossier.Message) bool {
	return slices.Contains(a.Intent.Before.Messages, m.Row())
}
