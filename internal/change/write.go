package change

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// changeLocally writes the intention, then closes or restores messages, as the intent says.
func (t *Tx) changeLocally(ctx context.Context, a *attempt) error {
	if err := t.writeIntention(ctx, a); err != nil {
		return err
	}
	if a.Intent.Close {
		if err := t.closeMessages(ctx, a); err != nil {
			return err
		}
	}
	for _, message := range a.Intent.Restore {
		original, err := t.run.fromArchive(ctx, message)
		if err != nil {
			return err
		}
		if _, err := t.restore(ctx, a.now.Flow, message, original); err != nil {
			return err
		}
	}
	return nil
}

// writeIntention checks that the intention is still as it was read, and writes it if the intent says so.
func (t *Tx) writeIntention(ctx context.Context, a *attempt) error {
	c := a.now
	writer := t.run.engine.Records[c.Flow]
	writes := a.Intent.State != "" || a.Intent.ExternalID != "" || a.Intent.RestoreTo != nil
	if writer == nil || c.Key == "" {
		return nil
	}
	if c.Invalid != "" && !writes {
		// A broken record has no one row to guard, and must still be closable.
		return nil
	}
	tx, err := t.in(ctx, t.run.engine.DB)
	if err != nil {
		return err
	}
	if !writes {
		return writer.Guard(ctx, tx, &c.Dossier)
	}
	return writer.Write(ctx, tx, &c.Dossier, update(c, a.Intent))
}

// update is what an intent asks of the intention's row.
func update(c *preview.Case, intent audit.Intent) intentions.Update {
	if earlier := intent.RestoreTo; earlier != nil {
		undo := intentions.Update{
			State:         earlier.State,
			Stored:        earlier.Stored,
			ExternalID:    earlier.ExternalID,
			SetExternalID: true,
			Undo:          true,
		}
		if intent.Statements {
			undo.Statements = c.Flow.OnRollback
		}
		return undo
	}
	change := intentions.Update{ExternalID: &intent.ExternalID, SetExternalID: intent.ExternalID != ""}
	if intent.State == "" {
		// Only the id is stored. The state keeps the application's own spelling.
		change.State = c.State()
		change.Stored = c.Intention.Stored
		return change
	}
	change.State = intent.State
	change.Statements = c.Flow.Intentions.Writes[intent.State]
	return change
}

func (t *Tx) closeMessages(ctx context.Context, a *attempt) error {
	for _, message := range a.Intent.Messages {
		if slices.Contains(t.closed, message.Row()) {
			continue
		}
		if message.Items > 1 {
			t.closed = append(t.closed, message.Row())
		}
		writer, tx, err := t.queue(ctx, a.now.Flow, message.Queue)
		if err != nil {
			return err
		}
		if err := writer.Close(ctx, tx, a.originals[message.Row()]); err != nil {
			return err
		}
		t.removeAfterCommit(writer, a.originals[message.Row()])
	}
	return nil
}

// restore puts an archived message back in its failure queue, and returns the row as it now stands.
func (t *Tx) restore(ctx context.Context, flow *preview.Flow, message audit.Kept, original queues.Original) (queues.Original, error) {
	writer, tx, err := t.queue(ctx, flow, message.Queue)
	if err != nil {
		return nil, err
	}
	restored, err := writer.Restore(ctx, tx, original)
	if message.Items > 1 && errors.Is(err, queues.ErrChanged) {
		return original, nil // another of its items has brought it back
	}
	return restored, err
}

// queue gives the writer of one of a flow's queues, and the transaction in its database.
func (t *Tx) queue(ctx context.Context, flow *preview.Flow, name string) (queues.Writer, sqldb.Tx, error) {
	bound, err := binding(flow, name)
	if err != nil {
		return nil, nil, err
	}
	queue := t.run.engine.Queues[bound]
	tx, err := t.in(ctx, queue.DB)
	return queue.Writer, tx, err
}
