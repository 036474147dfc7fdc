package change

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

// claim is step 1. It opens one attempt per dossier in the journal, with the before-state and the
// original bytes of the messages that the change touches.
func (r *Run) claim(ctx context.Context, attempts wave, wait time.Duration) error {
	touchMessages := attempts.where(func(a *attempt) bool { return a.Intent.Close || a.isSend() })
	archive, gone, err := r.loadFailed(ctx, touchMessages)
	if err != nil {
		return err
	}
	for a, row := range gone {
		a.stale = true
		a.end(dossier.OutcomeSkipped, "message "+row+" has left the failure queue")
	}
	for _, a := range attempts.in(planned).where((*attempt).isSend) {
		if err := r.chooseMessage(ctx, a); err != nil {
			a.stale = true
			a.end(dossier.OutcomeFailed, err.Error())
		}
		r.rerouteToBroker(a)
		r.rerouteToCopy(a, wait)
	}

	attempts = attempts.in(planned)
	if err := r.Claim(ctx, attempts.records(), archive); err != nil {
		return err
	}
	for _, a := range attempts {
		a.stale = true
		if a.inJournal() {
			a.phase = claimed
		} else {
			a.end(dossier.OutcomeSkipped, "another run held it")
		}
	}
	return nil
}

// loadFailed reads the bytes of the attempts' failed messages, and names them in their intents.
// gone gives, for an attempt that has lost a message since its last look, that message's row.
func (r *Run) loadFailed(ctx context.Context, attempts wave) (archive audit.Originals, gone map[*attempt]string, err error) {
	loaded, err := r.view.originals(ctx, attempts, func(c *preview.Case) []*dossier.Message { return c.Failed })
	if err != nil {
		return nil, nil, err
	}
	archive = audit.Originals{}
	gone = map[*attempt]string{}
	for _, a := range attempts {
		a.originals = map[string]queues.Original{}
		a.Intent.Messages = nil
		for _, m := range a.now.Failed {
			original, found := loaded[m]
			if !found {
				gone[a] = m.Row()
				continue
			}
			data := original.Encode()
			hash := audit.Hash(data)
			archive[hash] = data
			a.originals[m.Row()] = original
			a.Intent.Messages = append(a.Intent.Messages, kept(m, hash))
		}
	}
	return archive, gone, nil
}

func kept(m *dossier.Message, hash string) audit.Kept {
	return audit.Kept{
		Queue: m.Queue, ID: m.ID, Hash: hash, HasCommand: m.HasCommand, CannotRequeue: m.CannotRequeue, Items: m.Items,
	}
}

// chooseMessage names the one message that a send will use, from the failure queue or else from the archive.
func (r *Run) chooseMessage(ctx context.Context, a *attempt) error {
	m := classify.ToSend(&a.before.Dossier, &a.before.Flow.Policy)
	if m == nil {
		return nil
	}
	for _, queued := range a.Intent.Messages {
		if queued.Row() == m.Row() {
			a.Intent.Sent = &queued
			a.message = a.originals[m.Row()]
			return nil
		}
	}
	archived := kept(m, a.before.History.ArchiveHash)
	a.Intent.Sent = &archived
	var err error
	a.message, err = r.fromArchive(ctx, archived)
	return err
}

func (r *Run) fromArchive(ctx context.Context, message audit.Kept) (queues.Original, error) {
	data, err := r.engine.Journal.Original(ctx, message.Hash)
	if err != nil {
		return nil, err
	}
	return queues.DecodeOriginal(data)
}
