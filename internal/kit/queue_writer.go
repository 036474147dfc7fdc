package kit

import (
	"cmp"
	"context"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// QueueWriter changes the state of the outbox's rows, and never removes one.
type QueueWriter struct{}

// Close abandons an event, and lets the next one of its aggregate go.
func (QueueWriter) Close(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	if err := leaveFailed(ctx, tx, "state = 'abandoned'", failed); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, wakeNext("done.position = @position"), argsOf(failed))
	return err
}

// Requeue gives the event back to the relay, with all its attempts.
func (QueueWriter) Requeue(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	const set = "state = 'pending', attempts = 0, first_attempt_at = NULL, due_at = now(), updated_at = now()"
	return leaveFailed(ctx, tx, set, failed)
}

// TakeBack implements queues.Writer.
func (QueueWriter) TakeBack(ctx context.Context, tx sqldb.Tx, failed, live queues.Original) (bool, error) {
	if string(live.Get("position")) != string(failed.Get("position")) {
		return false, nil
	}
	matched, err := tx.Exec(ctx, `UPDATE reprise_kit.outbox
		SET state = 'failed', attempts = @attempts, updated_at = @updated_at
		WHERE position = @position AND state = 'pending' AND attempts = 0`, argsOf(failed))
	return matched == 1, err
}

// Restore undoes Close. The row is also the intention, whose state this transaction may have just restored.
func (QueueWriter) Restore(ctx context.Context, tx sqldb.Tx, failed queues.Original) (queues.Original, error) {
	var restored queues.Original
	err := tx.Query(ctx, `UPDATE reprise_kit.outbox o SET state = 'failed' WHERE position = @position
		AND (state = 'abandoned' OR state = 'failed' AND xmin = pg_current_xact_id()::xid) RETURNING `+
		messageColumns, argsOf(failed), func(row sqldb.Row) error {
		restored = originalOf(row)
		return nil
	})
	if err == nil && restored == nil {
		err = queues.ErrChanged
	}
	return restored, err
}

// leaveFailed updates a failed event, or returns ErrChanged when it is no longer as it was read.
func leaveFailed(ctx context.Context, tx sqldb.Tx, set string, failed queues.Original) error {
	unchanged := false
	const lock = "SELECT " + messageColumns + ` FROM reprise_kit.outbox o
		WHERE position = @position AND state = 'failed' FOR NO KEY UPDATE`
	err := tx.Query(ctx, lock, argsOf(failed), func(row sqldb.Row) error {
		unchanged = originalOf(row).Equal(failed)
		return nil
	})
	if err != nil || !unchanged {
		return cmp.Or(err, queues.ErrChanged)
	}
	_, err = tx.Exec(ctx, "UPDATE reprise_kit.outbox SET "+set+" WHERE position = @position", argsOf(failed))
	return err
}

func argsOf(original queues.Original) sqldb.Args {
	args := sqldb.Args{}
	for _, name := range []string{"position", "attempts", "updated_at"} {
		args[name] = sqldb.Raw(original.Get(name), false)
	}
	return args
}
