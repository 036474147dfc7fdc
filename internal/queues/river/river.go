// Package river reads and changes River's discarded jobs. It uses plain SQL on columns that
// river_job has always had, so the application's version of River need not be reprise's.
package river

import (
	"cmp"
	"context"
	"strconv"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// Options are the keys of a "type: river" queue.
type Options struct {
	// Schema is the client's Schema. Default: the first on the search path.
	Schema string `yaml:"schema"`
}

// retryColumns are the columns that a retry changes.
var retryColumns = []string{"state", "max_attempts", "finalized_at", "scheduled_at", "metadata"}

type queue struct {
	db     sqldb.Querier
	jobs   *sqlqueue.Source
	schema string
}

// newQueue prepares a queue. It does not connect. River's dates carry their zone.
func newQueue(db sqldb.Querier, options config.Block) (queues.Reader, queues.Writer, error) {
	var o Options
	if err := options.Decode(&o); err != nil {
		return nil, nil, err
	}
	if db.Dialect() != sqldb.Postgres {
		return nil, nil, options.Errorf(`River's jobs are in PostgreSQL; give this queue its own "database"`)
	}
	table := "river_job"
	if o.Schema != "" {
		table = o.Schema + "." + table
	}
	q := &queue{db: db, schema: o.Schema, jobs: &sqlqueue.Source{
		Table: table,
		ID:    "id",
		Needs: append([]string{"args", "attempt", "errors", "kind", "queue"}, retryColumns...),
		// A state that a later River adds counts as live, which is the cautious reading.
		Where: "state NOT IN ('completed', 'cancelled')",
		Place: "CASE state WHEN 'discarded' THEN " + sqlqueue.Failed +
			" WHEN 'running' THEN " + sqlqueue.Held + " ELSE " + sqlqueue.Live + " END",
		At:  options.At("schema"),
		Fix: `set "schema" to the River client's Schema, and let this role read river_job`,
	}}
	reader := &sqlqueue.Reader{DB: db, Label: table, Failed: q.jobs, NewDecoder: q.newDecoder, NewInspector: q.newInspector}
	return reader, q, nil
}

func (q *queue) newDecoder() queues.Decoder {
	types := pgtype.NewMap()
	return func(row *queues.Row, original queues.Original) error {
		attempt, _ := strconv.ParseInt(string(original.Get("attempt")), 10, 32)
		row.Type = string(original.Get("kind"))
		row.Tries = int32(attempt)
		var tries []pgtype.Text
		listErr := types.Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, original.Get("errors"), &tries)
		for _, try := range tries {
			entry, _ := jsondoc.Parse([]byte(try.String))
			row.Errors = append(row.Errors, queues.TextOf(entry, "error"))
		}
		root, err := jsondoc.Parse(original.Get("args"))
		if err := cmp.Or(err, listErr); err != nil {
			row.Undecodable = err.Error()
		}
		row.Payload = jsondoc.Payload{Root: root, Body: original.Get("args")}
		return sqlqueue.ReadFailedAt(row, original, "finalized_at", nil, q.jobs.At)
	}
}

// Close deletes a discarded job.
func (q *queue) Close(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	return q.jobs.Close(ctx, tx, failed)
}

// Requeue does what the client's JobRetry does, for a discarded job only, and wakes the workers.
func (q *queue) Requeue(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	if err := q.jobs.Guard(ctx, tx, failed, sqlqueue.Failed); err != nil {
		return err
	}
	if err := q.checkTwin(ctx, tx, failed); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE `+sqldb.Postgres.Table(q.jobs.Table)+`
		SET state = 'available', max_attempts = GREATEST(max_attempts, attempt + 1), finalized_at = NULL,
			scheduled_at = now(), metadata = metadata - 'cancel_attempted_at'
		WHERE id = @id
		RETURNING `+notify, q.arguments(failed))
	return err
}

// notify tells the workers of a job's queue that it is available.
const notify = `pg_notify(COALESCE(CAST(@schema AS text), current_schema()) || '.river_insert',
	json_build_object('queue', queue)::text)`

func (q *queue) arguments(job queues.Original) sqldb.Args {
	return sqldb.Args{"id": sqlqueue.Arg(job, "id"), "schema": sqldb.TextOrNull(q.schema)}
}

// Wake implements queues.Waker.
func (q *queue) Wake(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	_, err := tx.Exec(ctx, `SELECT `+notify+` FROM `+sqldb.Postgres.Table(q.jobs.Table)+`
		WHERE id = @id AND state = 'available'`, q.arguments(failed))
	return err
}

// TakeBack discards the job again. A worker raises its attempt; a snooze lowers that again, but sets attempted_at.
func (q *queue) TakeBack(ctx context.Context, tx sqldb.Tx, failed, live queues.Original) (bool, error) {
	if !sqlqueue.Same(failed, live, "id", "args", "attempt", "attempted_at", "errors") {
		return false, nil
	}
	if waiting, err := q.jobs.Waiting(ctx, tx, live); !waiting {
		return false, err
	}
	err := q.jobs.Update(ctx, tx, failed, retryColumns...)
	return err == nil, err
}

// Restore discards a job that ended without its effect, keeping its later history, or inserts one that is gone.
func (q *queue) Restore(ctx context.Context, tx sqldb.Tx, failed queues.Original) (queues.Original, error) {
	count, err := tx.Exec(ctx, `UPDATE `+sqldb.Postgres.Table(q.jobs.Table)+`
		SET state = 'discarded' WHERE id = @id AND state IN ('completed', 'cancelled')`,
		sqldb.Args{"id": sqlqueue.Arg(failed, "id")})
	switch {
	case err != nil:
		return nil, err
	case count > 0:
		return q.jobs.Restored(ctx, tx, failed)
	}
	return q.jobs.Restore(ctx, tx, failed)
}
