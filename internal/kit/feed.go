package kit

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Lane is one topic of the outbox, or one source of webhooks.
type Lane struct{ Source, Topic string }

// Event is one row of the outbox, claimed for an attempt.
type Event struct {
	Lane
	Position                   int64
	ID, Aggregate              string
	Sequence                   int64
	CorrelationID, Traceparent string
	Reference, ContentType     string
	Body                       []byte // nil if a webhook's body was purged
	Attempt                    int
	Age                        time.Duration // since the first attempt
}

// Delivery is how an attempt ended.
type Delivery struct {
	Position int64
	// Error is empty when the event was delivered.
	Error string
	// RetryIn is zero when there is no further attempt.
	RetryIn time.Duration
}

// Feed hands out the outbox's events in order within each aggregate. Only one Feed may work on a
// database at a time: it then needs no lease, and its successor starts at once where it stopped.
type Feed struct{ pool *pgxpool.Pool }

// NewFeed does no I/O.
func NewFeed(pool *pgxpool.Pool) Feed { return Feed{pool} }

// feedSettings last for one transaction, since a pooler may lend the connection to the application afterwards.
// A backlog appears faster than statistics do, and plans made for an empty table would scan it.
const feedSettings = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
	set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
	set_config('enable_sort', 'off', true), set_config('jit', 'off', true),
	set_config('lock_timeout', $1, true), set_config('tcp_user_timeout', $1, true)`

// transact runs the statements that queue adds, as one transaction and in one round trip.
func (f Feed) transact(ctx context.Context, queue func(*pgx.Batch)) error {
	var batch pgx.Batch
	batch.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	batch.Queue(feedSettings, fmt.Sprint(sqldb.Patience().Milliseconds()))
	queue(&batch)
	batch.Queue("COMMIT")
	return sqldb.Explain(f.pool, f.pool.SendBatch(ctx, &batch).Close())
}

// hasPredecessor is the condition that row o has an undelivered predecessor.
const hasPredecessor = `EXISTS (SELECT FROM reprise_kit.outbox earlier
	WHERE earlier.aggregate = o.aggregate AND earlier.source = o.source AND earlier.sequence < o.sequence
	AND earlier.state IN ('pending', 'failed'))`

// wakeNext makes due the successors of the rows that a condition on "done" selects.
func wakeNext(condition string) string {
	return `UPDATE reprise_kit.outbox SET due_at = created_at WHERE due_at IS NULL AND position = ANY (ARRAY(
		SELECT (SELECT later.position FROM reprise_kit.outbox later
			WHERE later.aggregate = done.aggregate AND later.source = done.source AND later.sequence > done.sequence
			AND later.state IN ('pending', 'failed') ORDER BY later.sequence LIMIT 1)
		FROM reprise_kit.outbox done WHERE ` + condition + `))`
}

// Sweep makes due whatever waits for nothing, as after a row was removed by hand.
func (f Feed) Sweep(ctx context.Context) error {
	return f.transact(ctx, func(batch *pgx.Batch) {
		batch.Queue(`UPDATE reprise_kit.outbox o SET due_at = created_at
			WHERE state = 'pending' AND due_at IS NULL AND NOT ` + hasPredecessor)
	})
}

// Record stores how attempts ended, in one transaction.
func (f Feed) Record(ctx context.Context, deliveries []Delivery) error {
	if len(deliveries) == 0 {
		return nil
	}
	return f.transact(ctx, func(batch *pgx.Batch) {
		var delivered []int64
		for _, d := range deliveries {
			if d.Error == "" {
				delivered = append(delivered, d.Position)
				continue
			}
			// The state is checked in case another Feed has delivered the event meanwhile.
			batch.Queue(`UPDATE reprise_kit.outbox SET error = $2, due_at = now() + $3::interval, updated_at = now(),
				state = CASE WHEN $4 THEN 'pending' ELSE 'failed' END WHERE position = $1 AND state <> 'delivered'`,
				d.Position, dossier.CleanError(d.Error), d.RetryIn, d.RetryIn > 0)
		}
		if len(delivered) > 0 {
			batch.Queue(`UPDATE reprise_kit.outbox SET state = 'delivered', updated_at = now()
				WHERE position = ANY ($1)`, delivered)
			batch.Queue(wakeNext("done.position = ANY ($1)"), delivered)
		}
	})
}

// Lanes lists the lanes that have an event due, the longest overdue first. It reads one index entry for each.
func (f Feed) Lanes(ctx context.Context) ([]Lane, error) {
	const first = "SELECT source, topic, due_at FROM reprise_kit.outbox WHERE state = 'pending' AND due_at IS NOT NULL"
	const order = " ORDER BY source, topic, due_at LIMIT 1"
	const statement = `WITH RECURSIVE lanes AS (
			(` + first + order + `)
			UNION ALL
			SELECT next.* FROM lanes, LATERAL (` + first + ` AND (source, topic) > (lanes.source, lanes.topic)` + order + `) next)
		SELECT source, topic FROM lanes WHERE due_at <= now() ORDER BY due_at`
	var lanes []Lane
	err := f.transact(ctx, func(batch *pgx.Batch) {
		batch.Queue(statement).Query(func(rows pgx.Rows) (err error) {
			lanes, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Lane])
			return err
		})
	})
	return lanes, err
}

// claimEvents counts the attempt before it is made, so that a replay can tell what no relay has touched.
const claimEvents = `WITH due AS MATERIALIZED (
		SELECT position, ` + hasPredecessor + ` AS waits FROM reprise_kit.outbox o
		WHERE source = $1 AND topic = $2 AND state = 'pending' AND due_at <= now() AND position <> ALL ($3)
		ORDER BY due_at, position LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED
	), parked AS (
		UPDATE reprise_kit.outbox SET due_at = NULL WHERE position = ANY (ARRAY(SELECT position FROM due WHERE waits))
	), claimed AS (
		UPDATE reprise_kit.outbox SET attempts = attempts + 1, first_attempt_at = coalesce(first_attempt_at, now())
		WHERE position = ANY (ARRAY(SELECT position FROM due WHERE NOT waits)) RETURNING *
	)
	SELECT due.waits, due.position, coalesce(c.id, ''), coalesce(c.aggregate, ''), coalesce(c.sequence, 0),
		coalesce(c.correlation_id, ''), coalesce(c.traceparent, ''), coalesce(w.reference, ''),
		coalesce(w.content_type, 'application/json'), coalesce(convert_to(c.payload::text, 'UTF8'), w.body),
		coalesce(c.attempts, 0), coalesce(now() - c.first_attempt_at, '0')
	FROM due LEFT JOIN claimed c USING (position) LEFT JOIN reprise_kit.webhooks w ON c.source <> '' AND w.id = c.id`

// Claim looks at up to limit due events of a lane, other than those under way. It returns the ones
// that may be sent, and parks the others until their predecessor is done. more means that it parked some,
// so that another call may find further events.
func (f Feed) Claim(
	ctx context.Context, lane Lane, underWay []int64, limit int,
) (events []Event, more bool, err error) {
	e := Event{Lane: lane}
	parked := false
	targets := []any{&parked, &e.Position, &e.ID, &e.Aggregate, &e.Sequence, &e.CorrelationID,
		&e.Traceparent, &e.Reference, &e.ContentType, &e.Body, &e.Attempt, &e.Age}
	collect := func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, targets, func() error {
			more = more || parked
			if !parked {
				events = append(events, e)
			}
			return nil
		})
		return err
	}
	err = f.transact(ctx, func(batch *pgx.Batch) {
		// A nil slice would be NULL, which is unequal to nothing.
		batch.Queue(claimEvents, lane.Source, lane.Topic, append([]int64{}, underWay...), limit).Query(collect)
	})
	return events, more, err
}
