package audit

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/sqldb"
)

// Reader looks at the journal and can change nothing.
type Reader struct {
	pool *database // nil for a journal that does not exist yet
	// version is that of the schema, once it has been read.
	version atomic.Int64
	// hasSessions is set once CheckSessions has passed.
	hasSessions atomic.Bool
}

// NewReader does no I/O. A nil pool stands for a journal that does not exist yet.
func NewReader(pool *pgxpool.Pool) *Reader {
	if pool == nil {
		return &Reader{}
	}
	return &Reader{pool: &database{raw: pool}}
}

// Journal also writes.
type Journal struct{ *Reader }

// NewJournal does no I/O.
func NewJournal(reader *Reader) *Journal { return &Journal{reader} }

// Name identifies the journal's database, without credentials.
func (r *Reader) Name() string { return sqldb.PoolName(r.pool.raw) }

// Role is the database role that entries and approvals will name.
func (r *Reader) Role(ctx context.Context) (string, error) {
	var role string
	err := r.pool.QueryRow(ctx, `SELECT session_user::text`).Scan(&role)
	return role, r.Explain(err)
}

// Query reads from the journal's schema, once it is ready. It is for the tables that are no part of the record.
func (r *Reader) Query(ctx context.Context, statement string, args ...any) (pgx.Rows, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, err
	}
	rows, err := r.pool.Query(ctx, statement, args...)
	return rows, r.Explain(err)
}

// Database is the journal's database. It stores any text, whatever its encoding.
type Database interface {
	Exec(ctx context.Context, statement string, args ...any) (pgconn.CommandTag, error)
	QueryRow(ctx context.Context, statement string, args ...any) pgx.Row
	BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error)
}

// Pool is for writing to the tables that are no part of the record.
func (j *Journal) Pool() Database { return j.pool }

// ErrNoAccess means that the role lacks a privilege on the journal.
var ErrNoAccess = errors.New("this role may not use the journal")

// PostgreSQL's error codes.
const (
	insufficientPrivilege = "42501"
	lockNotAvailable      = "55P03"
)

// Explain adds the fix to an error from the journal's database.
func (r *Reader) Explain(err error) error {
	server, fromServer := errors.AsType[*pgconn.PgError](err)
	switch {
	case fromServer && server.Code == insufficientPrivilege:
		return fmt.Errorf("%w (%s); to look, it needs: GRANT USAGE ON SCHEMA reprise TO <role>; "+
			"GRANT SELECT ON ALL TABLES IN SCHEMA reprise TO <role>; to change things, also INSERT and UPDATE",
			ErrNoAccess, server.Message)
	case fromServer && server.Code == lockNotAvailable:
		return errors.New(`another session keeps the journal locked; see "reprise runs", then run the command again`)
	}
	return sqldb.Explain(r.pool.raw, err)
}
