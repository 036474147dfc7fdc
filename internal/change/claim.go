package change

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

// claim is step 1: it opens one attempt per dossier, with the original bytes and the before-state.
func (r *Run) claim(ctx context.Context, changes []Change) ([]*attempt, error) {
	attempts := make([]*attempt, len(changes))
	for i, ch := range changes {
		attempts[i] = &attempt{Attempt: audit.Attempt{ID: ch.Case.ID, Intent: ch.Intent}, before: ch.Case, now: ch.Case}
	}
	originals, err := r.keep(ctx, where(attempts, func(a *attempt) bool { return a.Intent.Close || a.Intent.Via != "" }))
	if err != nil {
		return nil, err
	}
	var claims []*audit.Attempt
	for _, a := range open(attempts) {
		if a.Intent.Via != "" {
			r.chooseMessage(ctx, a)
		}
		if a.Outcome == "" {
			claims = append(claims, &a.Attempt)
		}
	}
	if err := r.aside(func() error { return r.Claim(ctx, claims, originals) }); err != nil {
		return nil, err
	}
	for _, a := range attempts {
		a.now = nil
		if a.Number == 0 && a.Outcome == "" {
			a.end(dossier.OutcomeSkipped, "another run held it")
		}
	}
	return attempts, nil
}

// keep reads the bytes of the failed messages that the attempts now show, and names them in their intents.
// An attempt that has lost a message meanwhile is skipped.
func (r *Run) keep(ctx context.Context, attempts []*attempt) (audit.Originals, error) {
	cases := make([]*preview.Case, len(attempts))
	for i, a := range attempts {
		cases[i] = a.now
	}
	loaded, err := r.view.Originals(ctx, cases, func(c *preview.Case) []*dossier.Message { return c.Failed })
	if err != nil {
		return nil, err
	}
	originals := audit.Originals{}
	for _, a := range attempts {
		a.failed = map[string]queues.Original{}
		a.Intent.Messages = nil
		for _, m := range a.now.Failed {
			original, found := loaded[m]
			if !found {
				a.end(dossier.OutcomeSkipped, "message "+m.Row()+" has left the failure queue")
				continue
			}
			data := original.Encode()
			hash := audit.Hash(data)
			originals[hash] = data
			a.failed[m.Row()] = original
			a.Intent.Messages = append(a.Intent.Messages, kept(m, hash))
		}
	}
	return originals, nil
}

func kept(m *dossier.Message, hash string) audit.Kept {
	return audit.Kept{Queue: m.Queue, ID: m.ID, Hash: hash, HasCommand: m.HasCommand, CannotRequeue: m.CannotRequeue}
}

// chooseMessage names the one message that a send will use, from the queue or else from the archive.
func (r *Run) chooseMessage(ctx context.Context, a *attempt) {
	m := classify.ToSend(&a.before.Dossier, &a.before.Flow.Policy)
	if m == nil {
		return
	}
	if i := slices.IndexFunc(a.Intent.Messages, func(k audit.Kept) bool { return k.Row() == m.Row() }); i >= 0 {
		sent := a.Intent.Messages[i]
		a.Intent.Sent = &sent
		a.sent = a.failed[m.Row()]
		return
	}
	sent := kept(m, a.before.History.ArchiveHash)
	var err error
	a.sent, err = r.fromArchive(ctx, sent)
	if err != nil {
		a.end(dossier.OutcomeFailed, err.Error())
	}
	a.Intent.Sent = &sent
}

func (r *Run) fromArchive(ctx context.Context, k audit.Kept) (queues.Original, error) {
	data, err := r.engine.Journal.Original(ctx, k.Hash)
	if err != nil {
		return nil, err
	}
	return queues.DecodeOriginal(data)
}
