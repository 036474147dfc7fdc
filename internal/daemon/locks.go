package daemon

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/sqldb"
)

// lockClass sets the daemon's advisory locks apart from the application's and the journal's. They are all taken in
// the journal's database, because the application's may be behind a pooler, where a session's locks mean nothing.
const lockClass = 1919251571

var errLockLost = errors.New("this replica lost its lock in the journal's database, and gave the work up")

// connect opens a connection outside the pool, whose closing is sure to release its locks.
func connect(ctx context.Context, pool *pgxpool.Pool) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	return conn, sqldb.Explain(pool, err)
}

// lockTimeout is how long the server keeps the lock of a replica that is frozen or cut off.
func lockTimeout() time.Duration { return 2 * sqldb.Patience() }

// lease tells whether a lock can still be counted on.
type lease struct {
	// confirmed is when the server last answered on the lock's connection, in Unix nanoseconds.
	confirmed atomic.Int64
}

func (l *lease) confirm() { l.confirmed.Store(time.Now().UnixNano()) }

// check lets a process that has just been woken notice, before it acts, that another may have its lock.
func (l *lease) check() error {
	if time.Since(time.Unix(0, l.confirmed.Load())) > lockTimeout()*3/4 {
		return errLockLost
	}
	return nil
}

// exclusively runs do unless some replica is already doing the work of this name. The lock goes with the process,
// and within lockTimeout of its falling silent. If it is lost, do's context ends.
func (d *Daemon) exclusively(ctx context.Context, name string, do func(context.Context, *lease) error) error {
	conn, err := connect(ctx, d.journal)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	// PostgreSQL 13 has no idle_session_timeout, and only the keepalives.
	lock := sqldb.SessionLock{Class: lockClass}
	var got bool
	err = conn.QueryRow(ctx, `
		SELECT pg_try_advisory_lock($1, hashtext($2)), hashtext($2), pg_backend_pid()
		FROM (SELECT count(set_config(name, value, false))
		      FROM (VALUES ('tcp_keepalives_idle', '10'), ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '3'),
		                   ('tcp_user_timeout', '25000'), ('idle_session_timeout', $3)) AS wanted(name, value)
		      JOIN pg_settings USING (name)) settings`,
		lock.Class, name, fmt.Sprint(lockTimeout().Milliseconds())).Scan(&got, &lock.ID, &lock.Process)
	if err != nil || !got {
		return sqldb.Explain(d.journal, err)
	}

	held := &lease{}
	held.confirm()
	work, lose := context.WithCancelCause(ctx)
	defer lose(nil)
	keep, release := context.WithCancel(context.WithoutCancel(ctx))
	released := make(chan struct{})
	go func() {
		defer close(released)
		sqldb.KeepSession(keep, conn, held.confirm)
		lose(errLockLost)
		lock.Release(conn, d.journal)
	}()
	err = do(work, held)
	if errors.Is(context.Cause(work), errLockLost) {
		err = errLockLost
	}
	release()
	<-released
	return err
}

// isHeld reports whether some replica is inside exclusively for this name.
func (d *Daemon) isHeld(ctx context.Context, name string) (bool, error) {
	var held bool
	err := d.journal.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
		AND classid = $1::int::oid AND objid = hashtext($2)::oid AND objsubid = 2)`, lockClass, name).Scan(&held)
	return held, sqldb.Explain(d.journal, err)
}
