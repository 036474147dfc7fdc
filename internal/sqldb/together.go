package sqldb

import (
	"cmp"
	"context"
	"errors"
	"iter"
)

// sharedSettings prepares a shared transaction. It holds many rows, so it gives way well before the server would end
// one of the application's for a deadlock. Where the server has lz4, it rewrites a message faster with it.
// exchange relies on the two settings about strings.
const sharedSettings = `SET LOCAL lock_timeout = 100;
	SET LOCAL standard_conforming_strings = on;
	SET LOCAL bytea_output = hex;
	SELECT set_config(name, 'lz4', true) FROM pg_settings
	WHERE name = 'default_toast_compression' AND 'lz4' = ANY(enumvals)`

// Together runs work for each i below count, within one PostgreSQL transaction, and sends the
// statements that they have ready in one round trip. The works take turns; none runs beside another.
// After an error the transaction must be rolled back.
//
// It returns errors.ErrUnsupported on MySQL, and behind a pooler, where no statement can be prepared by name.
func Together(ctx context.Context, tx Tx, count int, work func(i int, tx Tx) error) error {
	shared, ok := tx.(postgresTx)
	if !ok || pooled(shared.tx.Conn()) {
		return errors.ErrUnsupported
	}
	if _, err := shared.tx.Exec(ctx, sharedSettings); err != nil {
		return err
	}
	// Each work is a coroutine. Its turn lasts until it makes a call, or ends.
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
		failure = Explain(shared.pool, exchange(ctx, shared.tx.Conn(), calls))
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

// member is one work's view of a shared transaction. Its yield returns once the call has been made.
type member struct {
	postgresTx
	yield func(*call) bool
}

// call is one statement of one work.
type call struct {
	statement string
	values    []any
	visit     func(Row) error
	matched   int64
}

// await hands a statement to the next exchange, and returns how many rows it matched.
func (m member) await(statement string, args Args, visit func(Row) error) (int64, error) {
	statement, values, err := m.bind(statement, args)
	if err != nil {
		return 0, err
	}
	c := &call{statement: statement, values: values, visit: visit}
	if !m.yield(c) {
		return 0, errors.New("the shared transaction was given up")
	}
	return c.matched, nil
}

func (m member) Exec(_ context.Context, statement string, args Args) (int64, error) {
	return m.await(statement, args, func(Row) error { return nil })
}

func (m member) Query(_ context.Context, statement string, args Args, visit func(Row) error) error {
	_, err := m.await(statement, args, visit)
	return err
}
