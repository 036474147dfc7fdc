// Package sqldb talks to the application's database, PostgreSQL or MySQL, in text.
// Values cross as the database prints them, so that no driver rounds a number or shifts a date.
package sqldb

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// TxPatience is how long a transaction may wait for a lock, or sit idle, before the server ends it.
// It stops a paused operator from holding the application's rows, or committing on old evidence.
const TxPatience = 10 * time.Second

// patience differs from TxPatience only in tests.
var patience = defaultPatience()

// Patience is TxPatience as this process applies it. It is also how long a connection may be silent.
func Patience() time.Duration { return patience }

const (
	connectTimeout = 10 * time.Second
	maxConnections = 8
)

// Kind groups column types by how their values must be written.
type Kind uint8

// The kinds of column.
const (
	KindOther Kind = iota
	KindText
	KindInteger
	KindUUID
	KindBool
	KindBytes
	KindLocalTime // a date that carries no zone
)

// Column describes one column of a result.
type Column struct {
	Name string
	Kind Kind
}

// Row is one row of a result. Its bytes are valid only during the visit. A nil value is NULL.
type Row struct {
	Columns []Column
	Values  [][]byte
}

// Querier reads. Statements name their arguments as @name.
type Querier interface {
	Dialect() Dialect
	Query(ctx context.Context, statement string, args Args, visit func(Row) error) error
	// Describe gives the columns of a SELECT that has no arguments, without reading a row.
	Describe(ctx context.Context, statement string) ([]Column, error)
}

// Tx is a transaction that may write.
type Tx interface {
	Querier
	// Exec returns the number of rows that the statement matched.
	Exec(ctx context.Context, statement string, args Args) (int64, error)
	Commit(ctx context.Context) error
	// Rollback does nothing after Commit.
	Rollback(ctx context.Context)
}

// DB is a pool of connections, opened when first needed.
type DB interface {
	// Name identifies the database, without credentials: "shop on db.internal:5432".
	Name() string
	// ReadOnly runs each query in a read-only transaction of its own.
	ReadOnly() Querier
	// Begin starts a READ COMMITTED transaction. It refuses a standby.
	Begin(ctx context.Context) (Tx, error)
	Close()
}

// ErrStandby is returned for a change on a read-only server.
var ErrStandby = errors.New("the database is a standby or is read-only; point reprise at the primary to change things")

// Opener opens databases.
type Opener struct {
	// Waiting, which may be nil, is given a sentence for the operator when a database is slow to answer.
	Waiting func(message string)
}

// Open prepares a pool whose waits nobody is told of. It does not connect.
func Open(url string) (DB, error) { return Opener{}.Open(url) }

// Open prepares a pool for a postgres:// or mysql:// URL. It does not connect.
func (o Opener) Open(url string) (DB, error) {
	if DialectOf(url) == MySQL {
		return o.openMySQL(url)
	}
	pool, err := o.OpenPool(url)
	if err != nil {
		return nil, err
	}
	return postgres{pool}, nil
}

// Reconnecting makes a call once more if its connection had fallen silent or broken. The call must be safe to repeat.
func Reconnecting[T any](call func() (T, error)) (T, error) {
	result, err := call()
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	if (errors.Is(err, ErrSilent) || errors.Is(err, pgconn.ErrConnClosed)) && !connecting {
		return call()
	}
	return result, err
}

// Value reads the first column of a query's last row: "" for NULL or when there is no row.
func Value(ctx context.Context, q Querier, statement string, args Args) (string, error) {
	var value string
	err := q.Query(ctx, statement, args, func(row Row) error {
		value = string(row.Values[0])
		return nil
	})
	return value, err
}

// Subquery wraps a user's SELECT so that it can follow FROM.
func Subquery(statement, alias string) string {
	// The newline ends a trailing comment.
	return "(" + strings.TrimRight(statement, "; \t\r\n") + "\n) " + alias
}

// RowSecurityProbe gives a PostgreSQL statement that is true if row-level security limits what a FROM item shows.
// A statement locks every table that it names, also behind a view, so its own locks list them.
func RowSecurityProbe(from string) string {
	return `SELECT bool_or(row_security_active(relation)) FROM pg_locks
		WHERE pid = pg_backend_pid() AND locktype = 'relation'
		AND NOT EXISTS (SELECT FROM ` + from + ` WHERE FALSE)`
}
