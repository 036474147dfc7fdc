package shoptest

import (
	"context"
	"encoding/json"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/sqldb"
)

// River keeps jobs as River does: one row for a job's whole life, under one id. PostgreSQL only.
var River shop.Queue = river{}

type river struct{}

func (river) YAML() string    { return `{type: river, messages: [charge], fields: ` + shop.Fields + `}` }
func (river) Channel() string { return "" }

func (river) Tables() []string {
	return []string{`CREATE TABLE river_job (id bigserial PRIMARY KEY, state text NOT NULL, attempt smallint NOT NULL DEFAULT 0,
		max_attempts smallint NOT NULL DEFAULT 1, attempted_at timestamptz, finalized_at timestamptz,
		scheduled_at timestamptz NOT NULL DEFAULT now(), args jsonb NOT NULL, errors jsonb[],
		kind text NOT NULL DEFAULT 'charge', metadata jsonb NOT NULL DEFAULT '{}', queue text NOT NULL DEFAULT 'default')`}
}

// A Message's ID holds the attempt too, so that a worker cannot end a later try of its job.
const riverID = `id || ':' || attempt`

func (river) read(ctx context.Context, from sqldb.Querier, statement string) ([]shop.Message, error) {
	var messages []shop.Message
	err := from.Query(ctx, statement, nil, func(row sqldb.Row) error {
		m := shop.Message{ID: string(row.Values[0]), Body: string(row.Values[1]), Failed: string(row.Values[2]) == "discarded"}
		_ = json.Unmarshal(row.Values[1], &m.Order)
		messages = append(messages, m)
		return nil
	})
	return messages, err
}

func (river) Push(ctx context.Context, tx sqldb.Tx, o shop.Order, _ time.Time) error {
	return exec(ctx, tx, `INSERT INTO river_job (state, args) VALUES ('available', @args)`, sqldb.Args{"args": sqldb.Text(o.JSON())})
}

func (r river) Take(ctx context.Context, tx sqldb.Tx, _ time.Time) (*shop.Message, error) {
	next, err := r.read(ctx, tx, `UPDATE river_job SET state = 'running', attempt = attempt + 1, attempted_at = now()
		WHERE id = (SELECT id FROM river_job WHERE state = 'available' ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING `+riverID+`, args, state`)
	if err != nil || len(next) == 0 {
		return nil, err
	}
	return &next[0], nil
}

func (river) Fail(ctx context.Context, tx sqldb.Tx, m shop.Message, cause string, now time.Time) error {
	const failure = `jsonb_build_object('error', CAST(@cause AS text))`
	statement := `UPDATE river_job SET state = 'discarded', finalized_at = @now, errors = errors || ` + failure +
		` WHERE state = 'running' AND ` + riverID + ` = @id`
	if m.ID == "" {
		statement = `INSERT INTO river_job (state, attempt, args, finalized_at, errors)
			VALUES ('discarded', 1, @args, @now, ARRAY[` + failure + `])`
	}
	args := sqldb.Args{"id": sqldb.Text(m.ID), "args": sqldb.Text(m.JSON()), "cause": sqldb.Text(cause), "now": shop.Date(now)}
	return exec(ctx, tx, statement, args)
}

func (river) Ack(ctx context.Context, tx sqldb.Tx, m shop.Message) error {
	return exec(ctx, tx, `UPDATE river_job SET state = 'completed', finalized_at = now() WHERE state = 'running' AND `+riverID+` = @id`,
		sqldb.Args{"id": sqldb.Text(m.ID)})
}

func (r river) List(ctx context.Context, from sqldb.Querier) ([]shop.Message, error) {
	return r.read(ctx, from, `SELECT `+riverID+`, args, state FROM river_job WHERE state <> 'completed' ORDER BY id`)
}
