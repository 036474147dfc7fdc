package change

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
)

// settlePatience is how long a wave's results wait for a database to come back.
const settlePatience = 30 * time.Second

// settle is step 5. The journal records each attempt's outcome and after-state.
// If the after-state cannot be read, the attempts stay open: recovery is better placed to say what happened.
func (r *Run) settle(ctx context.Context, attempts wave) ([]Result, error) {
	stale := attempts.where(func(a *attempt) bool { return a.stale })
	if err := patiently(ctx, func() error { return r.view.refresh(ctx, stale, rowsOnly) }); err != nil {
		return nil, err
	}
	for _, a := range attempts {
		a.completeResult()
	}
	if records := attempts.where((*attempt).inJournal).records(); len(records) > 0 {
		if err := patiently(ctx, func() error { return r.Settle(ctx, records) }); err != nil {
			return nil, err
		}
	}
	results := make([]Result, len(attempts))
	for i, a := range attempts {
		results[i] = Result{
			Before:     a.before,
			After:      a.now,
			Action:     a.Intent.Action,
			Outcome:    a.Outcome,
			Detail:     a.Result.Detail,
			Sent:       a.Result.Tried,
			Unsendable: a.unsendable,
			Again:      a.postponed,
		}
		if !a.postponed {
			r.Record(results[i])
		}
	}
	return results, nil
}

// completeResult fills in what the journal keeps of an attempt's end.
func (a *attempt) completeResult() {
	if !a.isSend() && a.Outcome == dossier.OutcomeUnknown {
		a.resolveDoubt()
	}
	if holder := a.now.Past().HeldBy; holder != "" && !a.inJournal() {
		a.Result.Detail = "held by " + holder
	}
	after := snapshot(a.now)
	a.Result.After = &after
	a.Result.Facts = a.now.Facts()
	a.Result.Tried = a.delivery.countsAsTry()
	a.Result.Indeterminate = a.reply.Indeterminate
	if a.Outcome == dossier.OutcomeFailed || a.Outcome == dossier.OutcomeUnknown {
		a.Result.FinalPattern = a.reply.FinalPattern
	}
	a.Result.FinishCalled = a.finishCall.countsAsTry()
	a.Result.FinishOwed = a.leavesFinishOwed()
}

// resolveDoubt reads from the rows whether a local change was made, when its commit was not confirmed.
func (a *attempt) resolveDoubt() {
	switch {
	case a.rowsShowChange():
		a.end(dossier.OutcomeSucceeded, a.Intent.String())
	case a.recovered:
		a.end(dossier.OutcomeSkipped, "its run died before the change was complete")
	default:
		a.end(dossier.OutcomeFailed, a.Result.Detail)
	}
}

func (a *attempt) rowsShowChange() bool {
	intent := a.Intent
	changesRows := intent.State != "" || intent.RestoreTo != nil || len(intent.Messages) > 0 || len(intent.Restore) > 0
	switch {
	case intent.Finish != "" && !intent.Close:
		// Its run died before the call was seen to end well, so no row can show that it did.
		return false
	case a.recovered && intent.Decision != nil && !changesRows:
		// Nothing shows that such a decision was ever checked against the facts.
		return false
	case intent.State != "" && a.now.State() != intent.State:
		return false
	case intent.RestoreTo != nil && a.now.State() != intent.RestoreTo.State:
		return false
	case intent.Close && slices.ContainsFunc(a.now.Failed, a.hadMessage):
		return false
	}
	return len(a.now.Failed) >= len(intent.Restore)
}

// patiently tries again until it works, so as to get through a database's restart.
func patiently(ctx context.Context, try func() error) error {
	policy := backoff.NewExponentialBackOff()
	policy.InitialInterval = 50 * time.Millisecond
	policy.MaxInterval = 2 * time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		if errors.Is(err, audit.ErrNoAccess) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(policy), backoff.WithMaxElapsedTime(settlePatience))
	return err
}
