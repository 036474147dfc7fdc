package sqldb

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// KeepSession watches a connection that only holds a lock, and calls answered each time that the server answers.
// It returns when ctx ends, at once when the server closes the connection, and soon after the link falls silent.
func KeepSession(ctx context.Context, conn *pgx.Conn, answered func()) {
	for {
		// Nothing ever notifies the connection. Waiting for that is how to read from it while it is idle.
		idle, cancel := context.WithTimeout(ctx, Patience()/5)
		_, err := conn.WaitForNotification(idle)
		cancel()
		if ctx.Err() != nil || !pgconn.Timeout(err) || conn.Ping(ctx) != nil {
			return
		}
		answered()
	}
}

// SessionLock is an advisory lock with two keys, and the server process that holds it for us.
type SessionLock struct {
	Class, ID int32
	Process   int32
}

// Release frees the lock, and closes its connection. Behind a silent link the server would keep both,
// so it is then asked, on a new connection like the pool's, to end that session.
func (l SessionLock) Release(conn *pgx.Conn, pool *pgxpool.Pool) {
	leave, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_, err := conn.Exec(leave, `SELECT pg_advisory_unlock_all()`)
	_ = conn.Close(leave)
	if err == nil {
		return
	}

	ctx, cancel := context.WithTimeout(context.Background(), Patience()/2)
	defer cancel()
	other, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return
	}
	defer func() { _ = other.Close(ctx) }()
	_, _ = other.Exec(ctx, `
		SELECT pg_terminate_backend(pid) FROM pg_locks
		WHERE locktype = 'advisory' AND granted AND classid = $1::int::oid AND objid = $2::int::oid AND objsubid = 2
		AND pid = $3`, l.Class, l.ID, l.Process)
}
