package change

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/queues"
)

// recordSuccesses converges dossiers whose effect is confirmed, within the attempts that sent them.
// Like any change, that is announced in the journal first.
func (r *Run) recordSuccesses(ctx context.Context, attempts wave, when lookKind) error {
	for _, a := range attempts {
		a.planRecording()
	}
	attempts = attempts.in(sent)
	if len(attempts) == 0 {
		return nil
	}
	archive, gone, err := r.loadFailed(ctx, attempts)
	if err != nil {
		return err
	}
	for a := range gone {
		a.recorded(queues.ErrChanged, when)
	}
	attempts = attempts.where(func(a *attempt) bool { return gone[a] == "" })

	err = r.Amend(ctx, attempts.records(), archive)
	if errors.Is(err, audit.ErrTakenOver) {
		for _, a := range attempts {
			a.end(dossier.OutcomePending, "the effect is confirmed, but "+err.Error())
		}
		return nil
	}
	if err != nil {
		return err
	}
	crashPoint("after-amend")
	r.commitRecordings(ctx, attempts, when)
	crashPoint("after-converge")
	return nil
}

// planRecording adds the converging change to an attempt's intent, or ends the attempt if there is none to make.
func (a *attempt) planRecording() {
	ch, allowed := Converge(a.now)
	switch {
	case !allowed:
		a.end(dossier.OutcomeSucceeded, `the effect is confirmed, but "writes" does not list succeeded`)
	case ch.Intent.State == "" && ch.Intent.ExternalID == "" && len(a.now.Failed) == 0:
		a.end(dossier.OutcomeSucceeded, a.now.Verdict.Why)
	default:
		a.Intent.State = ch.Intent.State
		a.Intent.ExternalID = ch.Intent.ExternalID
		a.Intent.Statements = ch.Intent.Statements
		a.Intent.Close = true
	}
}

func (r *Run) commitRecordings(ctx context.Context, attempts wave, when lookKind) {
	perform := func(group wave) error {
		return r.commit(ctx, group, always, func(tx *Tx, a *attempt) error { return tx.changeLocally(ctx, a) })
	}
	conclude := func(a *attempt, err error) { a.recorded(err, when) }
	var workers errgroup.Group
	workers.SetLimit(parallelism)
	for _, group := range r.groups(attempts, func(*attempt) bool { return true }) {
		workers.Go(func() error {
			togetherElseAlone(group, perform, conclude)
			return nil
		})
	}
	_ = workers.Wait()
}

// recorded ends an attempt whose effect is confirmed. If its rows moved and there is time, it is looked at again.
func (a *attempt) recorded(err error, when lookKind) {
	a.stale = true
	switch {
	case err == nil:
		a.end(dossier.OutcomeSucceeded, a.now.Verdict.Why)
	case !isAny(err, queues.ErrChanged, intentions.ErrChanged, errInDoubt):
		a.end(dossier.OutcomeFailed, "the effect is confirmed, but recording it failed: "+err.Error())
	case when == lastLook:
		a.end(dossier.OutcomePending, "the effect is confirmed, and reconcile will record it: "+err.Error())
	}
}
