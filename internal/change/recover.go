package change

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
)

var errRunDied = errors.New("its run died")

// Recover settles the attempts of runs whose lock is free, from what queues and providers show.
// It never sends, and it counts what may have been sent as a try. With nothing to settle, it writes nothing.
// It keeps to the named flows, or to every configured one when none is named.
func (e *Engine) Recover(ctx context.Context, author string, flows ...string) ([]Result, error) {
	if len(flows) == 0 {
		for _, flow := range e.Sources.Flows {
			flows = append(flows, flow.Name)
		}
	}
	if found, err := e.Journal.HasOrphans(ctx, flows); err != nil || !found {
		return nil, err
	}
	actor := audit.Actor{Command: "recover", Author: author, Reason: "settle the attempts of runs that died"}
	run, err := e.Start(ctx, actor, e.Sources.View(), nil)
	if err != nil {
		return nil, err
	}
	results, err := run.recover(context.WithoutCancel(ctx), flows)
	return results, run.Finish(ctx, err).Stop
}

func (r *Run) recover(ctx context.Context, flows []string) ([]Result, error) {
	r.turn.Lock()
	defer r.turn.Unlock()
	adopted, err := r.Adopt(ctx, flows)
	if err != nil {
		return nil, err
	}
	crashPoint("recovery-adopted")
	attempts := make([]*attempt, len(adopted))
	for i, orphan := range adopted {
		seed := r.engine.Sources.Flow(orphan.Flow).Stub(orphan.ID)
		seed.Params = orphan.Intent.Params
		a := &attempt{Attempt: *orphan, before: seed, recovered: true}
		attempts[i] = a
		switch {
		case a.Intent.Via == "":
			a.Outcome = dossier.OutcomeUnknown // settle reads it from the rows
		case a.SentAt == nil:
			a.end(dossier.OutcomeSkipped, "its run died before sending")
		default:
			a.Result.Tried = true
			if a.Intent.Sent != nil {
				a.sent, err = r.fromArchive(ctx, *a.Intent.Sent)
				if err != nil {
					a.end(dossier.OutcomeUnknown, err.Error())
				}
			}
		}
	}
	if err := r.look(ctx, attempts, func(*attempt) bool { return true }); err != nil {
		return nil, err
	}
	for _, a := range attempts {
		a.before = a.now
	}
	r.before = slices.Clone(seen(attempts))
	if err := r.finishFollowing(ctx, open(attempts), errRunDied); err != nil {
		return nil, err
	}
	crashPoint("recovery-before-settle")
	return r.settle(ctx, attempts)
}
