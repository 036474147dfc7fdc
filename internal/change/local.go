package change

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

var errInDoubt = errors.New("the commit was not confirmed")

// transaction is one transaction in each database that a change touches; nearly always there is one.
type transaction struct {
	dbs []sqldb.DB
	txs []sqldb.Tx
}

func (t *transaction) in(ctx context.Context, db sqldb.DB) (sqldb.Tx, error) {
	for i, known := range t.dbs {
		if known == db {
			return t.txs[i], nil
		}
	}
	tx, err := db.Begin(ctx)
	if err == nil {
		t.dbs = append(t.dbs, db)
		t.txs = append(t.txs, tx)
	}
	return tx, err
}

// transact commits in the order of first use. The intention is always written first, so that
// stopping between two databases leaves a message too many, never one too few.
func (r *Run) transact(ctx context.Context, may func() error, work func(*transaction) error) error {
	t := &transaction{}
	defer func() {
		for _, tx := range t.txs {
			tx.Rollback(ctx)
		}
	}()
	if err := work(t); err != nil {
		return err
	}
	crashPoint("before-commit")
	if may != nil {
		if err := may(); err != nil {
			return err
		}
	}
	for _, tx := range t.txs {
		if err := tx.Commit(ctx); err != nil {
			return fmt.Errorf("%w: %w", errInDoubt, err)
		}
		crashPoint("after-commit")
	}
	return nil
}

// changeLocally writes the intention, then closes or restores messages.
func (r *Run) changeLocally(ctx context.Context, t *transaction, a *attempt) error {
	if err := r.writeIntention(ctx, t, a.now, a.Intent); err != nil {
		return err
	}
	if a.Intent.Close {
		for _, k := range a.Intent.Messages {
			err := r.inQueue(ctx, t, a.now.Flow, k, func(tx sqldb.Tx, w queues.Writer) error { return w.Close(ctx, tx, a.failed[k.Row()]) })
			if err != nil {
				return err
			}
		}
	}
	for _, k := range a.Intent.Restore {
		original, err := r.fromArchive(ctx, k)
		if err != nil {
			return err
		}
		if _, err := r.restore(ctx, t, a.now.Flow, k, original); err != nil {
			return err
		}
	}
	return nil
}

// writeIntention guards the intention by what was read, and writes it if the intent says so.
func (r *Run) writeIntention(ctx context.Context, t *transaction, c *preview.Case, intent audit.Intent) error {
	writer := r.engine.Records[c.Flow]
	writes := intent.State != "" || intent.ExternalID != "" || intent.RestoreTo != nil
	// A broken record has no one row to guard, and must still be closable.
	if writer == nil || c.Key == "" || (c.Invalid != "" && !writes) {
		return nil
	}
	tx, err := t.in(ctx, r.engine.DB)
	if err != nil {
		return err
	}
	if !writes {
		return writer.Guard(ctx, tx, &c.Dossier)
	}
	update := intentions.Update{State: c.State(), Stored: c.Intention.Stored, ExternalID: &intent.ExternalID, SetExternalID: intent.ExternalID != ""}
	switch to := intent.RestoreTo; {
	case to != nil:
		update = intentions.Update{State: to.State, Stored: to.Stored, ExternalID: to.ExternalID, SetExternalID: true, Undo: true}
		if intent.Statements {
			update.Statements = c.Flow.OnRollback
		}
	case intent.State != "":
		update.State = intent.State
		update.Stored = ""
		update.Statements = c.Flow.Intentions.Writes[intent.State]
	}
	return writer.Write(ctx, tx, &c.Dossier, update)
}

func (r *Run) inQueue(ctx context.Context, t *transaction, flow *preview.Flow, k audit.Kept, work func(sqldb.Tx, queues.Writer) error) error {
	binding := flow.Binding(k.Queue)
	if binding == nil {
		return fmt.Errorf("flow %s no longer has the queue %s; put it back in the configuration", flow.Name, k.Queue)
	}
	queue := r.engine.Queues[binding]
	tx, err := t.in(ctx, queue.DB)
	if err != nil {
		return err
	}
	return work(tx, queue.Writer)
}

func (r *Run) restore(ctx context.Context, t *transaction, flow *preview.Flow, k audit.Kept, original queues.Original) (restored queues.Original, err error) {
	err = r.inQueue(ctx, t, flow, k, func(tx sqldb.Tx, w queues.Writer) (err error) {
		restored, err = w.Restore(ctx, tx, original)
		return err
	})
	return restored, err
}
