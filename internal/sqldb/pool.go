package sqldb

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"
)

// OpenPool prepares a PostgreSQL pool whose waits nobody is told of. It does not connect.
func OpenPool(rawURL string) (*pgxpool.Pool, error) { return Opener{}.OpenPool(rawURL) }

// OpenPool prepares a PostgreSQL pool. It does not connect.
func (o Opener) OpenPool(rawURL string) (*pgxpool.Pool, error) {
	config, err := PoolConfig(rawURL)
	if err != nil {
		return nil, err
	}
	return o.NewPool(config)
}

// PoolConfig reads a PostgreSQL URL, for NewPool. It accepts Doctrine's spelling.
func PoolConfig(rawURL string) (*pgxpool.Config, error) {
	parsed, err := parseURL(rawURL)
	if err != nil {
		return nil, err
	}
	switch parsed.Scheme {
	case "postgres", "postgresql", "pgsql", "pdo-pgsql":
		parsed.Scheme = "postgres"
	default:
		return nil, errBadURL
	}
	query := parsed.Query()
	query.Del("serverVersion")
	query.Del("charset")
	parsed.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	config, err := pgxpool.ParseConfig(parsed.String())
	if err != nil {
		return nil, errBadURL
	}
	if !query.Has("pool_max_conns") {
		config.MaxConns = maxConnections
	}
	// Connections fall silent together. By the time that one is given up, the idle ones have been closed too.
	config.MaxConnIdleTime = Patience() * 4 / 5
	config.HealthCheckPeriod = Patience() / 10
	config.PingTimeout = Patience() / 5
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "reprise"
	}
	conn.RuntimeParams["DateStyle"] = "ISO"
	conn.RuntimeParams["client_encoding"] = "UTF8"
	return config, nil
}

// NewPool prepares a pool whose connections are watched for silence, and fit the server that they reach.
func (o Opener) NewPool(config *pgxpool.Config) (*pgxpool.Pool, error) {
	unwatched := config.ConnConfig.Copy()
	peer := &server{
		name:    connName(unwatched),
		waiting: o.Waiting,
		busy: func(ctx context.Context, atLeast time.Duration) bool {
			return postgresBusy(ctx, unwatched, atLeast)
		},
	}
	config.ConnConfig.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		stream := &postgresStream{reader: r, conn: &watchedConn{Conn: w.(net.Conn), server: peer}}
		// The driver's own 8 KiB would cost several system calls for each failed message.
		return pgproto3.NewFrontend(bufio.NewReaderSize(stream, 256<<10), stream)
	}
	fitToPooler(config)
	return pgxpool.NewWithConfig(context.Background(), config)
}

// ClosePool does not wait for a silent server to say goodbye.
func ClosePool(pool *pgxpool.Pool) {
	closed := make(chan struct{})
	go func() {
		pool.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(time.Second):
	}
}

// postgresStream watches a connection only while the server owes an answer. One that waits for a notification
// may be silent for ever.
type postgresStream struct {
	reader io.Reader
	conn   *watchedConn
	owed   atomic.Bool
}

// readyForQuery starts the six bytes that end each of the server's answers.
var readyForQuery = []byte{'Z', 0, 0, 0, 5}

func (s *postgresStream) Write(data []byte) (int, error) {
	s.owed.Store(true)
	return s.conn.Write(data)
}

func (s *postgresStream) Read(data []byte) (int, error) {
	if !s.owed.Load() {
		return s.reader.Read(data)
	}
	count, err := s.conn.watch(s.reader.Read, data)
	if count > 0 && bytes.HasSuffix(data[:count-1], readyForQuery) {
		s.owed.Store(false)
	}
	return count, err
}

// postgresBusy looks for the statement by its age and its author. Behind a pooler, its process is not known.
func postgresBusy(ctx context.Context, config *pgx.ConnConfig, atLeast time.Duration) bool {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close(ctx) }()
	var busy bool
	err = conn.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM pg_stat_activity
			WHERE usename = session_user AND datname = current_database()
			AND application_name = current_setting('application_name')
			AND state = 'active' AND wait_event_type IS DISTINCT FROM 'Client'
			AND query_start <= statement_timestamp() - make_interval(secs => $1))`,
		pgx.QueryExecModeExec, atLeast.Seconds()).Scan(&busy)
	return err == nil && busy
}

// PoolName identifies a pool's database without credentials.
func PoolName(pool *pgxpool.Pool) string { return connName(pool.Config().ConnConfig) }

func connName(conn *pgx.ConnConfig) string {
	return fmt.Sprintf("%s on %s:%d", conn.Database, conn.Host, conn.Port)
}
