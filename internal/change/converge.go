package change

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/queues"
)

// recordSuccesses ends the sends whose effect is confirmed. Where the handler was not seen to end well,
// the flow's "finish" comes first.
func (r *Run) recordSuccesses(ctx context.Context, attempts wave, when lookKind) error {
	needsCall := func(a *attempt) bool { return !a.finished && a.now.Flow.Finish.Calls() }
	if err := r.record(ctx, attempts.where(func(a *attempt) bool { return !needsCall(a) }), when); err != nil {
		return err
	}
	return r.finishAfterSend(ctx, attempts.where(needsCall))
}

// record converges dossiers within the attempts that sent or finished them. Like any change, that is
// announced in the journal first.
func (r *Run) record(ctx context.Context, attempts wave, when lookKind) error {
	for _, a := range attempts {
		a.planRecording(a.keepsMessages() || a.otherItemsNeedMessage(attempts))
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

	if err := r.amend(ctx, attempts, archive); err != nil {
		return err
	}
	crashPoint("after-amend")
	r.commitRecordings(ctx, attempts.in(sent), when)
	crashPoint("after-converge")
	return nil
}

// amend announces what follows a confirmed effect. If another run has taken the attempts over, they end.
func (r *Run) amend(ctx context.Context, attempts wave, archive audit.Originals) error {
	if len(attempts) == 0 {
		return nil
	}
	err := r.Amend(ctx, attempts.records(), archive)
	if !errors.Is(err, audit.ErrTakenOver) {
		return err
	}
	for _, a := range attempts {
		a.end(dossier.OutcomePending, "the effect is confirmed, but "+err.Error())
	}
	return nil
}

// planRecording adds the converging change to an attempt's intent, or ends the attempt if there is none to make.
func (a *attempt) planRecording(keepsMessages bool) {
	ch, allowed := recording(a.now)
	closes := len(a.now.Failed) > 0 && !keepsMessages
	switch {
	case !allowed:
		a.end(dossier.OutcomeSucceeded, `the effect is confirmed, but "writes" does not list succeeded`)
	case ch.Intent.State == "" && ch.Intent.ExternalID == "" && !closes:
		a.endRecorded()
	default:
		a.Intent.State = ch.Intent.State
		a.Intent.ExternalID = ch.Intent.ExternalID
		a.Intent.Statements = ch.Intent.Statements
		a.Intent.Close = !keepsMessages
	}
}

// awaitsReplay reports whether the flow finishes by a replay, and this send was not seen to have done so.
func (a *attempt) awaitsReplay() bool {
	return !a.finished && a.now.Flow.Policy.Finish == classify.FinishByReplay
}

// keepsMessages reports whether work is left that only the dossier's messages can do: that of a handler
// that did not end well, or that of another message than the one that was sent.
func (a *attempt) keepsMessages() bool {
	hasOwnWork := func(m *dossier.Message) bool { return !a.isSentMessage(m) && (m.WorkLeft != "" || m.Handled) }
	return a.awaitsReplay() || slices.ContainsFunc(a.now.Failed, hasOwnWork)
}

// endRecorded ends an attempt whose success stands in the application's rows.
func (a *attempt) endRecorded() {
	switch {
	case a.awaitsReplay():
		a.end(dossier.OutcomePending, "the effect is confirmed and recorded; the next replay lets the handler finish")
	case a.finishCall.countsAsTry():
		a.end(dossier.OutcomeSucceeded, "the effect is confirmed, and the application has finished it")
	case a.now.Verdict.Code == dossier.WorkLeft:
		a.end(dossier.OutcomeSucceeded, "the handler has finished")
	default:
		a.end(dossier.OutcomeSucceeded, a.now.Alone().Why)
	}
}

func (r *Run) commitRecordings(ctx context.Context, attempts wave, when lookKind) {
	perform := func(group wave) error {
		return r.commit(ctx, group, always, func(tx *Tx, a *attempt) error { return tx.changeLocally(ctx, a) })
	}
	conclude := func(a *attempt, err error) { a.recorded(err, when) }
	var workers errgroup.Group
	workers.SetLimit(parallelism)
	bundles, others := takeBundles(attempts)
	for _, group := range append(r.groups(others, func(*attempt) bool { return true }), bundles...) {
		workers.Go(func() error {
			performGroup(group, perform, conclude)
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
		a.endRecorded()
	case !isAny(err, queues.ErrChanged, intentions.ErrChanged, errInDoubt):
		a.end(dossier.OutcomeFailed, "the effect is confirmed, but recording it failed: "+err.Error())
	case when == lastLook:
		a.end(dossier.OutcomePending, "the effect is confirmed, and reconcile will record it: "+err.Error())
	}
}
