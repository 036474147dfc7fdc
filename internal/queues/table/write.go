package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// liveID is the argument that names the live message in "take_back".
const liveID = "live_id"

var (
	changesRows = regexp.MustCompile(`(?i)^\s*(INSERT|UPDATE|DELETE)\b`)
	insertsRows = regexp.MustCompile(`(?i)^\s*INSERT\b`)
)

// arguments names each column of a failed row, also by its key under "columns".
func (q *queue) arguments(failed queues.Original) sqldb.Args {
	c := q.options.Columns
	args := sqldb.Args{}
	for _, cell := range failed {
		args[cell.Name] = sqldb.Raw(cell.Value, cell.Binary)
	}
	byKey := map[string]string{"id": c.ID, "payload": c.Payload, "error": c.Error, "failed_at": c.FailedAt, "type": c.Type}
	for key, column := range byKey {
		args[key] = sqlqueue.Arg(failed, column)
	}
	return args
}

// run executes the statements under a key. In a hand-back, every INSERT and a leading UPDATE or DELETE must
// match a row: otherwise the rest could remove a message that went nowhere.
func run(ctx context.Context, tx sqldb.Tx, key string, statements []string, args sqldb.Args) error {
	for i, statement := range statements {
		count, err := sqldb.Unbroken(tx, len(statements)).Exec(ctx, statement, args)
		if err != nil {
			return fmt.Errorf("a statement under %q failed: %w", key, err)
		}
		mustMatch := insertsRows.MatchString(statement) || (i == 0 && changesRows.MatchString(statement))
		if key == "requeue" && count == 0 && mustMatch {
			return fmt.Errorf("statement %d under %q matched no row; check its condition", i+1, key)
		}
	}
	return nil
}

// Close removes a failed message.
func (q *queue) Close(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	switch {
	case len(q.options.Close) > 0:
		return q.remove(ctx, tx, "close", q.options.Close, failed)
	case q.options.Table == "":
		return q.block.At("query").Errorf(`a queue with "query" needs "close", such as: DELETE FROM t WHERE id = @id`)
	}
	return q.failed.Close(ctx, tx, failed)
}

// Requeue hands a failed message to the workers.
func (q *queue) Requeue(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	if len(q.options.Requeue) == 0 {
		return errors.New(noRequeue)
	}
	return q.remove(ctx, tx, "requeue", q.options.Requeue, failed)
}

// remove runs statements that must take a message out of the failure queue.
func (q *queue) remove(ctx context.Context, tx sqldb.Tx, key string, statements []string, failed queues.Original) error {
	if err := q.failed.Guard(ctx, tx, failed, sqlqueue.Failed); err != nil {
		return err
	}
	if err := run(ctx, tx, key, statements, q.arguments(failed)); err != nil {
		return err
	}
	left, _, err := q.failed.Current(ctx, tx, failed)
	if err != nil || left == nil {
		return err
	}
	// Statements that only copy the message elsewhere leave its row for us to delete.
	if q.options.Table != "" && onlyInserts(statements) {
		return q.failed.Delete(ctx, tx, failed)
	}
	return q.block.At(key).Errorf(`the message still shows as failed after %q; `+
		`add a statement that removes it, or narrow "where" or "query"`, key)
}

func onlyInserts(statements []string) bool {
	for _, statement := range statements {
		if !insertsRows.MatchString(statement) {
			return false
		}
	}
	return true
}

// TakeBack runs "take_back", whose first statement decides whether a worker has had the message.
func (q *queue) TakeBack(ctx context.Context, tx sqldb.Tx, failed, live queues.Original) (bool, error) {
	statements := q.options.TakeBack
	if len(statements) == 0 || !bytes.Equal(failed.Get(q.options.Columns.Payload), live.Get("payload")) {
		return false, nil
	}
	if current, _, err := q.failed.Current(ctx, tx, failed); err != nil || current != nil {
		return false, err
	}
	args := q.arguments(failed)
	args[liveID] = sqlqueue.Arg(live, "id")
	count, err := tx.Exec(ctx, statements[0], args)
	if err != nil || count == 0 {
		return false, err
	}
	if err := run(ctx, tx, "take_back", statements[1:], args); err != nil {
		return false, err
	}
	current, _, err := q.failed.Current(ctx, tx, failed)
	if err == nil && current == nil {
		_, err = q.Restore(ctx, tx, failed)
	}
	return err == nil, err
}

// Restore puts an archived message back.
func (q *queue) Restore(ctx context.Context, tx sqldb.Tx, failed queues.Original) (queues.Original, error) {
	current, _, err := q.failed.Current(ctx, tx, failed)
	switch {
	case err != nil:
		return nil, err
	case current != nil:
		return nil, queues.ErrChanged
	case len(q.options.Restore) > 0:
		if err := run(ctx, tx, "restore", q.options.Restore, q.arguments(failed)); err != nil {
			return nil, err
		}
		return q.failed.Restored(ctx, tx, failed)
	case q.options.Table != "":
		// With "where", the id may be held by a row that no longer shows as failed, which an INSERT cannot mend.
		current, err = q.failed.Restore(ctx, tx, failed)
		if !errors.Is(err, queues.ErrChanged) || q.options.Where == "" {
			return current, err
		}
	}
	return nil, q.block.Errorf(`the queue needs "restore": the statements that make a message show as failed again. ` +
		`It is safe in the archive meanwhile`)
}
