package daemon

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/sqldb"
)

// lockClass sets the daemon's advisory locks apart from the application's and the journal's.
const lockClass = "1919251571"

// connect opens a connection outside the pool, whose closing is sure to release its locks.
func connect(ctx context.Context, pool *pgxpool.Pool) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	return conn, sqldb.Explain(pool, err)
}

// exclusively runs do unless some replica is already doing the work of this name. The lock goes with
// the process, and within half a minute of losing its machine. do may use the connection that holds it.
func exclusively(ctx context.Context, pool *pgxpool.Pool, name string, do func(*pgx.Conn) error) error {
	conn, err := connect(ctx, pool)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; "+
		"SET tcp_keepalives_count = 3; SET tcp_user_timeout = 25000"); err != nil {
		return err
	}
	var got bool
	if err := conn.QueryRow(ctx, "SELECT pg_try_advisory_lock("+lockClass+", hashtext($1))", name).Scan(&got); err != nil || !got {
		return err
	}
	return do(conn)
}

// isHeld reports whether some replica is inside exclusively for this name.
func isHeld(ctx context.Context, pool *pgxpool.Pool, name string) (bool, error) {
	var held bool
	err := pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
		AND classid = `+lockClass+` AND objid = hashtext($1)::oid AND objsubid = 2)`, name).Scan(&held)
	return held, sqldb.Explain(pool, err)
}
