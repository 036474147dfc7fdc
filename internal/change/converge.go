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

// converge records a confirmed effect within the attempt that sent it, announcing the change first.
func (r *Run) converge(ctx context.Context, attempts []*attempt, last bool) error {
	var work []*attempt
	for _, a := range attempts {
		ch, allowed := Converge(a.now)
		switch {
		case !allowed:
			a.end(dossier.OutcomeSucceeded, `the effect is confirmed, but "writes" does not list succeeded`)
		case ch.Intent.State == "" && ch.Intent.ExternalID == "" && len(a.now.Failed) == 0:
			a.end(dossier.OutcomeSucceeded, a.now.Verdict.Why)
		default:
			a.Intent.State, a.Intent.ExternalID, a.Intent.Statements, a.Intent.Close = ch.Intent.State, ch.Intent.ExternalID, ch.Intent.Statements, true
			work = append(work, a)
		}
	}
	if len(work) == 0 {
		return nil
	}
	originals, err := r.keep(ctx, work)
	if err != nil {
		return err
	}
	var amended []*audit.Attempt
	work = where(work, func(a *attempt) bool {
		if a.Outcome != "" {
			a.convergedWith(queues.ErrChanged, last)
			return false
		}
		amended = append(amended, &a.Attempt)
		return true
	})
	if err := r.Amend(ctx, amended, originals); errors.Is(err, audit.ErrTakenOver) {
		for _, a := range work {
			a.end(dossier.OutcomePending, "the effect is confirmed, but "+err.Error())
		}
		return nil
	} else if err != nil {
		return err
	}
	crashPoint("after-amend")
	var group errgroup.Group
	group.SetLimit(actors)
	record := func(t *transaction, a *attempt) error { return r.changeLocally(ctx, t, a) }
	for _, some := range r.groups(work, func(*attempt) bool { return true }) {
		group.Go(func() error {
			done, err := r.together(ctx, some, nil, record)
			for _, a := range some {
				if !done {
					err = r.transact(ctx, nil, func(t *transaction) error { return record(t, a) })
				}
				a.convergedWith(err, last)
			}
			return nil
		})
	}
	_ = group.Wait()
	crashPoint("after-converge")
	return nil
}

// convergedWith ends an attempt whose effect is confirmed, unless its rows moved and there is time to look again.
func (a *attempt) convergedWith(err error, last bool) {
	why := a.now.Verdict.Why
	a.now = nil
	a.Outcome = ""
	moved := errors.Is(err, queues.ErrChanged) || errors.Is(err, intentions.ErrChanged) || errors.Is(err, errInDoubt)
	switch {
	case err == nil:
		a.end(dossier.OutcomeSucceeded, why)
	case moved && !last:
	case moved:
		a.end(dossier.OutcomePending, "the effect is confirmed, and reconcile will record it: "+err.Error())
	default:
		a.end(dossier.OutcomeFailed, "the effect is confirmed, but recording it failed: "+err.Error())
	}
}
