package laravel

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/phpser"
	"github.com/reprise/reprise/internal/sqldb"
)

// A job of a cancelled batch is meant to return at once, or was cancelled on purpose. Unless a batch
// allows failures, Laravel cancels it when its first job fails.
var errCancelled = errors.New("its batch is cancelled, so a worker would skip the job; " +
	"dispatch the work again from the application")

// cancelledBatches reads the ids of the cancelled batches that meet a condition.
func (q *queue) cancelledBatches(
	ctx context.Context, db sqldb.Querier, condition string, args sqldb.Args,
) (map[string]bool, error) {
	cancelled := map[string]bool{}
	statement := "SELECT id FROM " + db.Dialect().Table(q.BatchesTable) + " WHERE cancelled_at IS NOT NULL AND " + condition
	err := db.Query(ctx, statement, args, func(row sqldb.Row) error {
		cancelled[string(row.Values[0])] = true
		return nil
	})
	return cancelled, err
}

// newBatchInspector marks the jobs of cancelled batches. It reads the batches when it meets the first job of one.
func (q *queue) newBatchInspector(ctx context.Context) queues.Decoder {
	var cancelled map[string]bool
	var unreadable error
	return func(row *queues.Row, _ queues.Original) error {
		batch := row.Payload.(*job).batchID()
		if batch == "" {
			return nil
		}
		if cancelled == nil {
			cancelled, unreadable = q.cancelledBatches(ctx, q.db, "TRUE", nil)
		}
		switch {
		case sqldb.Rejected(unreadable):
			row.CannotRequeue = fmt.Sprintf(`its batch may be cancelled, and table %s cannot be read; `+
				`set "batches_table", and let this role read it`, q.BatchesTable)
		case unreadable != nil:
			return unreadable
		case cancelled[batch]:
			row.CannotRequeue = errCancelled.Error()
		}
		return nil
	}
}

// checkBatch refuses a job whose batch has been cancelled since the job was read.
func (q *queue) checkBatch(ctx context.Context, tx sqldb.Tx, j *job) error {
	// A job that cannot be opened, as for want of its key, can still be moved.
	_ = j.openCommand(new(phpser.Document), q.keys)
	if j.batchID() == "" {
		return nil
	}
	cancelled, err := q.cancelledBatches(ctx, tx, "id = @id", sqldb.Args{"id": sqldb.Text(j.batchID())})
	if err == nil && len(cancelled) > 0 {
		return errCancelled
	}
	return err
}
