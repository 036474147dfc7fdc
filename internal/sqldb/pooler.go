package sqldb

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Keys of a connection's custom data.
const (
	pooledKey = "reprise.pooled"
	unfitKey  = "reprise.unfit"
)

// fitToPooler makes a pool work behind PgBouncer in transaction mode, where a named prepared statement would be on
// another server connection by its next use. Only a connection can show that there is a pooler, and the way that it
// prepares is fixed when it opens. So the first one is dropped, and the later ones name no statement.
func fitToPooler(config *pgxpool.Config) {
	var behindPooler atomic.Bool
	before := config.BeforeConnect
	config.BeforeConnect = func(ctx context.Context, conn *pgx.ConnConfig) error {
		if behindPooler.Load() && conn.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
			conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
		}
		if before == nil {
			return nil
		}
		return before(ctx, conn)
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		if err := setUpSession(ctx, conn); err != nil {
			return err
		}
		if pooled(conn) {
			behindPooler.Store(true)
			conn.PgConn().CustomData()[unfitKey] = conn.Config().DefaultQueryExecMode == pgx.QueryExecModeCacheStatement
		}
		return nil
	}
	config.PrepareConn = func(_ context.Context, conn *pgx.Conn) (bool, error) {
		return conn.PgConn().CustomData()[unfitKey] != true, nil
	}
}

// setUpSession notes whether there is a pooler, which gives its clients process ids of its own making.
// It changes no setting that would stay on a pooler's server connection, which the application shares.
func setUpSession(ctx context.Context, conn *pgx.Conn) error {
	announced := int32(conn.PgConn().PID())
	statement := fmt.Sprintf(`SELECT set_config('tcp_user_timeout', '%d', false) WHERE pg_backend_pid() = %d`,
		Patience().Milliseconds(), announced)
	// SQL_ASCII promises no encoding. Asked for UTF-8, the server would fail a whole query for one bad byte.
	if conn.PgConn().ParameterStatus("server_encoding") == "SQL_ASCII" {
		statement += `; SET client_encoding = 'SQL_ASCII'`
	}
	results, err := conn.PgConn().Exec(ctx, statement).ReadAll()
	if err != nil {
		return err
	}
	conn.PgConn().CustomData()[pooledKey] = len(results[0].Rows) == 0
	return nil
}

func pooled(conn *pgx.Conn) bool { return conn.PgConn().CustomData()[pooledKey] == true }

// SharesSessions reports whether a pool goes through a pooler that lends its server connections for one transaction
// at a time. A session's locks mean nothing there.
func SharesSessions(ctx context.Context, pool *pgxpool.Pool) (bool, error) {
	first, err := pool.Acquire(ctx)
	if err != nil {
		return false, err
	}
	defer first.Release()
	if !pooled(first.Conn()) {
		return false, nil
	}
	second, err := pgx.ConnectConfig(ctx, first.Conn().Config())
	if err != nil {
		return false, err
	}
	defer func() { _ = second.Close(ctx) }()

	// In session mode, each client keeps a server process of its own. In transaction mode, a client gets the one
	// that was freed last, or the next in turn. Several rounds allow for the pooler's other clients.
	const rounds = 4
	owners := map[int32]*pgx.Conn{}
	for range rounds {
		for _, conn := range []*pgx.Conn{first.Conn(), second} {
			var process int32
			if err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&process); err != nil {
				return false, err
			}
			if owner := owners[process]; owner != nil && owner != conn {
				return true, nil
			}
			owners[process] = conn
		}
	}
	return len(owners) > 2, nil
}
