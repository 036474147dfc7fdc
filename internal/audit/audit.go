package audit

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/sqldb"
)

// lockSpace is the first key of our advisory locks, "repr" in ASCII. The second is a run's id, or 0 for the chain.
const lockSpace = 0x72657072

// Reader looks at the journal and can change nothing.
type Reader struct {
	pool  *pgxpool.Pool
	ready atomic.Bool
}

// NewReader does no I/O. A nil pool stands for a journal that does not exist yet.
func NewReader(pool *pgxpool.Pool) *Reader { return &Reader{pool: pool} }

// Journal also writes.
type Journal struct{ *Reader }

// NewJournal does no I/O.
func NewJournal(reader *Reader) *Journal { return &Journal{reader} }

// Name identifies the journal's database, without credentials.
func (r *Reader) Name() string { return sqldb.PoolName(r.pool) }

// Role is the database role that entries and approvals will name.
func (r *Reader) Role(ctx context.Context) (string, error) {
	var role string
	err := r.pool.QueryRow(ctx, `SELECT session_user::text`).Scan(&role)
	return role, r.Explain(err)
}

// beginChain takes the chain's lock. The idle timeout frees it from an operator who is paused.
var beginChain = fmt.Sprintf("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on; "+
	"SET LOCAL idle_in_transaction_session_timeout = %d; SELECT pg_advisory_xact_lock(%d, 0)",
	sqldb.TxPatience.Milliseconds(), lockSpace)

// write runs one transaction that may append. Such transactions take turns, across all operators.
func (j *Journal) write(ctx context.Context, work func(pgx.Tx) error) error {
	if err := pgx.BeginTxFunc(ctx, j.pool, pgx.TxOptions{BeginQuery: beginChain}, work); err != nil {
		return fmt.Errorf("writing to the journal: %w", j.Explain(err))
	}
	return nil
}

// Query reads from the journal's schema, once it is ready. It is for the tables that are no part of the record.
func (r *Reader) Query(ctx context.Context, statement string, args ...any) (pgx.Rows, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, err
	}
	rows, err := r.pool.Query(ctx, statement, args...)
	return rows, r.Explain(err)
}

// Pool is the journal's database, for the tables that are no part of the record.
func (j *Journal) Pool() *pgxpool.Pool { return j.pool }
