package change

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/call"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
)

// recordTries is how often a finished dossier is read and written again while the application keeps changing its rows.
const recordTries = 3

// finish is step 3 for the dossiers whose flow finishes by a call, and part of step 4 for a send that
// lost its reply again. The journal has announced the calls. They are made outside any transaction, and
// only those that end well are then recorded.
func (r *Run) finish(ctx context.Context, attempts wave, maxFailures int, allowed func(*attempt) error) error {
	var failures atomic.Int64
	var halted atomic.Bool
	var workers errgroup.Group
	workers.SetLimit(parallelism)
	uninterrupted := context.WithoutCancel(ctx)
	for _, a := range attempts {
		workers.Go(func() error {
			answer, err := r.callFinish(uninterrupted, a, func() error {
				if maxFailures > 0 && failures.Load() >= int64(maxFailures) {
					return errWaveStopped
				}
				return allowed(a)
			})
			a.calledFinish(answer, err)
			if a.Outcome == dossier.OutcomeFailed && !a.unsendable {
				failures.Add(1)
			}
			if errors.Is(err, audit.ErrHalted) {
				halted.Store(true)
			}
			return nil
		})
	}
	_ = workers.Wait()
	if err := r.recordFinished(uninterrupted, attempts); err != nil {
		return err
	}
	if halted.Load() {
		return audit.ErrHalted
	}
	return nil
}

// callFinish returns an error only when the call certainly did not reach the application.
func (r *Run) callFinish(ctx context.Context, a *attempt, allowed func() error) (call.Answer, error) {
	if err := allowed(); err != nil {
		return call.Answer{}, err
	}
	settings := &a.now.Flow.Finish.Call
	input, err := r.callInput(ctx, a.now, settings)
	if err != nil {
		return call.Answer{}, err
	}
	input.StopFlood = true
	prepared, err := call.Prepare(settings, input)
	if err != nil {
		return call.Answer{}, err
	}
	if err := r.MarkSent(ctx, &a.Attempt); err != nil {
		return call.Answer{}, err
	}
	crashPoint("before-finish-call")
	if err := allowed(); err != nil {
		return call.Answer{}, err
	}
	defer crashPoint("after-finish-call")
	return prepared.Make(ctx)
}

// calledFinish ends an attempt, unless its call went well and is now to be recorded.
func (a *attempt) calledFinish(answer call.Answer, err error) {
	a.stale = true
	a.unsendable = call.IsValueError(err)
	switch {
	case err != nil && a.isSend():
		a.end(dossier.OutcomePending, "the effect is confirmed, and reconcile will finish it: "+err.Error())
	case err != nil:
		a.acted(err)
	case !answer.OK:
		a.finishCall = delivered
		a.end(dossier.OutcomeFailed, "finish failed: "+answer.String())
	default:
		a.finishCall = delivered
		a.phase = sent
		a.finished = true
	}
}

// recordFinished reads what the calls did to the rows, and writes what they left undone.
func (r *Run) recordFinished(ctx context.Context, attempts wave) error {
	for try := 1; len(attempts.in(sent)) > 0; try++ {
		open := attempts.in(sent)
		calledOn := open.cases()
		if err := patiently(ctx, func() error { return r.view.refresh(ctx, open, rowsOnly) }); err != nil {
			return err
		}
		for i, a := range open {
			if why := a.contradictsFinish(calledOn[i].Failed); why != "" {
				a.finished = false
				a.end(dossier.OutcomeFailed, "finish ended well, but "+why)
			}
		}
		when := timeLeft
		if try == recordTries {
			when = lastLook
		}
		if err := r.record(ctx, attempts.in(sent), when); err != nil {
			return err
		}
	}
	return nil
}

// contradictsFinish says why the rows do not let a call that ended well count as a finish, or returns "".
// failedBefore are the messages that the call was made for.
func (a *attempt) contradictsFinish(failedBefore []*dossier.Message) string {
	isNew := func(m *dossier.Message) bool {
		return !slices.ContainsFunc(failedBefore, func(old *dossier.Message) bool { return sameMessage(old, m) })
	}
	_, recordable := recording(a.now)
	switch {
	case slices.ContainsFunc(a.now.Failed, isNew):
		return "a message has failed since: " + a.now.LastError()
	case a.now.State() == dossier.FailedFinal:
		return "the application recorded a final failure"
	case !recordable:
		return `the intention does not show succeeded, and "writes" does not list it`
	}
	return ""
}

// finishAfterSend applies the flow's "finish" to sends whose effect is confirmed, but whose handler was
// not seen to end well. ctx carries the brake.
func (r *Run) finishAfterSend(ctx context.Context, attempts wave) error {
	const maxFailures = parallelism
	for _, a := range attempts {
		if wait := classify.FinishWait(&a.now.Dossier, &a.now.Flow.Policy, r.engine.now()); wait > 0 {
			a.end(dossier.OutcomePending, "the effect is confirmed; "+FinishWaits(wait))
		} else {
			a.Intent.Finish = a.now.Flow.Finish.Via
		}
	}
	attempts = attempts.in(sent)
	if err := r.amend(ctx, attempts, nil); err != nil {
		return err
	}
	err := r.finish(ctx, attempts.in(sent), maxFailures, func(*attempt) error { return r.Alive() })
	if errors.Is(err, audit.ErrHalted) {
		return nil // following reads the halt by itself, and the attempts have ended
	}
	return err
}

// FinishWaits explains that a call to "finish" has to wait.
func FinishWaits(wait time.Duration) string {
	return "the application's own webhook may be on its way, so reconcile can finish it in " + (wait.Truncate(time.Second) + time.Second).String()
}

// leavesFinishOwed reports whether the dossier must stay open for its "finish", although its rows may show
// a success. A message that is still in a queue keeps it open by itself, and shows how its handler ends.
func (a *attempt) leavesFinishOwed() bool {
	if a.now.Flow.Policy.Finish == classify.FinishByWrites {
		return false
	}
	if a.finishCall.countsAsTry() {
		return a.Outcome != dossier.OutcomeSucceeded
	}
	if a.finished || len(a.now.Failed) > 0 || len(a.now.Live) > 0 {
		return false
	}
	wroteSuccess := a.Intent.State == dossier.Succeeded && a.now.State() == dossier.Succeeded
	return wroteSuccess || (a.delivery.countsAsTry() && a.Outcome != dossier.OutcomeSucceeded)
}
