package change

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

var errRunDied = errors.New("its run died")

// Recover settles the attempts of runs whose lock is free, from what queues and providers show.
// It never sends, and it counts what may have been sent as a try. With nothing to settle, it writes nothing.
// It keeps to the named flows, or to every configured one when none is named.
func (e *Engine) Recover(ctx context.Context, author string, flows ...string) ([]Result, error) {
	var names []string
	for _, flow := range e.Sources.Flows {
		if len(flows) == 0 || slices.Contains(flows, flow.Name) {
			names = append(names, flow.Names()...)
		}
	}
	found, err := e.Journal.NeedsRecovery(ctx, names)
	if err != nil || !found {
		return nil, err
	}
	actor := audit.Actor{Command: "recover", Author: author, Reason: "settle the attempts of runs that died"}
	run, err := e.Start(ctx, actor, e.Sources.View(), slices.Values([]*preview.Case{}))
	if err != nil {
		return nil, err
	}
	results, err := run.recover(context.WithoutCancel(ctx), names)
	return results, run.Finish(ctx, err).Stop
}

func (r *Run) recover(ctx context.Context, flows []string) ([]Result, error) {
	adopted, err := r.Adopt(ctx, flows)
	if err != nil {
		return nil, err
	}
	crashPoint("recovery-adopted")
	attempts := make(wave, len(adopted))
	for i, open := range adopted {
		attempts[i] = r.revive(ctx, open)
	}
	if err := r.view.refresh(ctx, attempts, askProvider); err != nil {
		return nil, err
	}
	for _, a := range attempts {
		a.before = a.now
	}
	r.selected = slices.Values(attempts.cases())
	if err := r.stopFollowing(ctx, attempts, errRunDied); err != nil {
		return nil, err
	}
	crashPoint("recovery-before-settle")
	return r.settle(ctx, attempts.in(ended))
}

// revive rebuilds an attempt from the journal, in the latest phase that it may have reached.
func (r *Run) revive(ctx context.Context, open *audit.Attempt) *attempt {
	stub := r.engine.Sources.Flow(open.Flow).Stub(open.ID)
	stub.Params = open.Intent.Params
	a := &attempt{
		Attempt:   *open,
		before:    stub,
		now:       stub,
		route:     routes[open.Intent.Via],
		recovered: true,
	}
	if a.Intent.ExpiresAfter > 0 {
		a.route = copyRoute
	}
	if a.Intent.Finish != "" && a.SentAt != nil {
		a.finishCall = maybeSent
	}
	if !a.isSend() {
		a.end(dossier.OutcomeUnknown, "") // settling reads the truth from the rows
		return a
	}
	if a.SentAt == nil {
		a.end(dossier.OutcomeSkipped, "its run died before sending")
		return a
	}
	a.phase = sent
	a.delivery = maybeSent
	if a.Intent.Sent != nil {
		var err error
		a.message, err = r.fromArchive(ctx, *a.Intent.Sent)
		if err != nil {
			a.end(dossier.OutcomeUnknown, err.Error())
		}
	}
	return a
}
