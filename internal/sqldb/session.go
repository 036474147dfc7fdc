package sqldb

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// KeepSession watches a connection that only holds a lock. It returns when ctx ends, at once when the server closes
// the connection, and soon after the link falls silent.
func KeepSession(ctx context.Context, conn *pgx.Conn) {
	for {
		// Nothing ever notifies the connection. Waiting for that is how to read from it while it is idle.
		idle, cancel := context.WithTimeout(ctx, Patience()/5)
		_, err := conn.WaitForNotification(idle)
		cancel()
		if ctx.Err() != nil || !pgconn.Timeout(err) || conn.Ping(ctx) != nil {
			return
		}
	}
}

// EndLockHolder ends, from a new connection, the session that holds an advisory lock with these two keys.
// The caller must know that the session is its own, and lost.
func EndLockHolder(ctx context.Context, pool *pgxpool.Pool, class, id int32) error {
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, `
		SELECT pg_terminate_backend(pid) FROM pg_locks
		WHERE locktype = 'advisory' AND granted AND classid = $1::int::oid AND objid = $2::int::oid AND objsubid = 2
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`, class, id)
	return err
}
