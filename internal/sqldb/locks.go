package sqldb

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
)

// IsLocked reports whether a statement gave up waiting for another transaction's lock.
func IsLocked(err error) bool {
	const lockNotAvailable, lockWaitTimeout = "55P03", 1205
	if server, ok := errors.AsType[*pgconn.PgError](err); ok {
		return server.Code == lockNotAvailable
	}
	return errors.Is(err, &mysql.MySQLError{Number: lockWaitTimeout})
}

// BeginHurried begins a transaction that waits for a lock as briefly as makes sense: 50 ms on PostgreSQL,
// not at all on MariaDB, and one second on MySQL, which takes no less.
func BeginHurried(ctx context.Context, db DB) (Tx, error) {
	tx, err := db.Begin(ctx)
	if err != nil {
		return nil, err
	}
	if tx.Dialect() == Postgres {
		_, err = tx.Exec(ctx, "SET LOCAL lock_timeout = 50", nil)
	} else {
		tx = hurriedMySQLTx{tx}
		err = setLockWait(ctx, tx, 0)
	}
	if err != nil {
		tx.Rollback(ctx)
		return nil, err
	}
	return tx, nil
}

// hurriedMySQLTx puts the usual wait back before it ends, because on MySQL the setting outlives the transaction.
type hurriedMySQLTx struct{ Tx }

func (t hurriedMySQLTx) Commit(ctx context.Context) error {
	_ = setLockWait(ctx, t.Tx, int(Patience().Seconds())) // a link that is gone fails the commit too
	return t.Tx.Commit(ctx)
}

func (t hurriedMySQLTx) Rollback(ctx context.Context) {
	_ = setLockWait(ctx, t.Tx, int(Patience().Seconds()))
	t.Tx.Rollback(ctx)
}

func setLockWait(ctx context.Context, tx Tx, seconds int) error {
	_, err := tx.Exec(ctx, fmt.Sprintf("SET innodb_lock_wait_timeout = %d, lock_wait_timeout = %[1]d", seconds), nil)
	return err
}
