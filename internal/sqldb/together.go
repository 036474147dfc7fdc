package sqldb

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// A shared transaction holds many rows, so it gives way well before the server would end one of the
// application's for a deadlock. Where the server has lz4, it rewrites a message faster with it.
const sharedSettings = `SET LOCAL lock_timeout = 100;
	SELECT set_config(name, 'lz4', true) FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)`

// Together runs work for each i below count, within one PostgreSQL transaction, and sends the
// statements that they have ready in one round trip. The works take turns; none runs beside another.
// After an error the transaction must be rolled back.
func Together(ctx context.Context, tx Tx, count int, work func(i int, tx Tx) error) error {
	shared, ok := tx.(postgresTx)
	if !ok {
		return errors.ErrUnsupported
	}
	if _, err := shared.tx.Exec(ctx, sharedSettings); err != nil {
		return err
	}
	var failure error
	turns := make([]func() (*call, bool), count)
	for i := range turns {
		next, stop := iter.Pull(func(yield func(*call) bool) {
			err := work(i, member{shared, yield})
			failure = cmp.Or(failure, err)
		})
		defer stop()
		turns[i] = next
	}
	for failure == nil {
		var calls []*call
		for _, turn := range turns {
			if c, waiting := turn(); waiting {
				calls = append(calls, c)
			}
		}
		if len(calls) == 0 || failure != nil {
			break
		}
		failure = exchange(ctx, shared.tx.Conn(), calls)
	}
	return failure
}

// Unbroken gives a transaction in which so many statements run with no other work's between them.
// A user's statements may rely on that, as with currval.
func Unbroken(tx Tx, statements int) Tx {
	if m, shared := tx.(member); shared && statements > 1 {
		return m.postgresTx
	}
	return tx
}

// RolledBack reports whether the server answered a COMMIT with a refusal, as for a deferred constraint.
func RolledBack(err error) bool {
	server, ok := errors.AsType[*pgconn.PgError](err)
	return ok && server.SeverityUnlocalized == "ERROR"
}

// member is one work's view of a shared transaction. Its yield returns once the call has been made.
type member struct {
	postgresTx
	yield func(*call) bool
}

type call struct {
	statement string
	values    []any
	visit     func(Row) error
	matched   int64
}

func (m member) make(statement string, args Args, visit func(Row) error) (matched int64, err error) {
	c := &call{visit: visit}
	c.statement, c.values, err = Postgres.bind(statement, args)
	if err == nil && !m.yield(c) {
		err = errors.New("the shared transaction was given up")
	}
	return c.matched, err
}

func (m member) Exec(_ context.Context, statement string, args Args) (int64, error) {
	return m.make(statement, args, func(Row) error { return nil })
}

func (m member) Query(_ context.Context, statement string, args Args, visit func(Row) error) error {
	_, err := m.make(statement, args, visit)
	return err
}

// exchange makes the calls in one round trip. pgx's own batch cannot ask for results as text.
func exchange(ctx context.Context, conn *pgx.Conn, calls []*call) error {
	batch := &pgconn.Batch{}
	prepared := map[string]*pgconn.StatementDescription{}
	for _, c := range calls {
		if prepared[c.statement] == nil {
			description, err := conn.Prepare(ctx, fmt.Sprintf("together_%.16x", sha256.Sum256([]byte(c.statement))), c.statement)
			if err != nil {
				return err
			}
			prepared[c.statement] = description
		}
		c.queue(batch, prepared[c.statement])
	}
	results := conn.PgConn().ExecBatch(ctx, batch)
	for _, c := range calls {
		if !results.NextResult() {
			return cmp.Or(results.Close(), errors.New("a statement gave no result"))
		}
		rows := pgx.RowsFromResultReader(conn.TypeMap(), results.ResultReader())
		if err := visitRows(rows, c.visit); err != nil {
			return errors.Join(err, results.Close())
		}
		c.matched = rows.CommandTag().RowsAffected()
	}
	return results.Close()
}

func (c *call) queue(batch *pgconn.Batch, description *pgconn.StatementDescription) {
	values := make([][]byte, len(c.values))
	formats := make([]int16, len(c.values))
	for i, value := range c.values {
		switch value := value.(type) {
		case string:
			values[i] = []byte(value)
		case []byte:
			values[i] = value
			formats[i] = pgtype.BinaryFormatCode
		}
	}
	results := make([]int16, len(description.Fields))
	for i, field := range description.Fields {
		results[i] = textResults[field.DataTypeOID]
	}
	batch.ExecStatement(description, values, formats, results)
}
