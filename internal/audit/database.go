package audit

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/sqldb"
)

// database is the journal's pool. It escapes the arguments and unescapes the results of every statement, as text.go
// describes, so that no query has to think of the encoding. JSON must be passed as text, through document.
type database struct {
	raw   *pgxpool.Pool
	known atomic.Pointer[sqldb.Charset]
}

// charset is read from the first connection.
func (d *database) charset(ctx context.Context) (sqldb.Charset, error) {
	if known := d.known.Load(); known != nil {
		return *known, nil
	}
	conn, err := d.raw.Acquire(ctx)
	if err != nil {
		return sqldb.Charset{}, err
	}
	defer conn.Release()
	charset := sqldb.CharsetOf(conn.Conn())
	d.known.Store(&charset)
	return charset, nil
}

// Query returns rows even with an error, as pgx does: they report it.
func (d *database) Query(ctx context.Context, statement string, args ...any) (pgx.Rows, error) {
	charset, err := d.charset(ctx)
	if err != nil {
		return failedRows{err: err}, err
	}
	// Nothing that calls Query writes, so it can be repeated.
	rows, err := sqldb.Reconnecting(func() (pgx.Rows, error) {
		return d.raw.Query(ctx, statement, escapeArgs(charset, args)...)
	})
	return unescapeRows(charset, rows), err
}

func (d *database) QueryRow(ctx context.Context, statement string, args ...any) pgx.Row {
	charset, err := d.charset(ctx)
	if err != nil {
		return failedRows{err: err}
	}
	rows, _ := d.raw.Query(ctx, statement, escapeArgs(charset, args)...)
	return firstRow{unescapeRows(charset, rows)}
}

func (d *database) Exec(ctx context.Context, statement string, args ...any) (pgconn.CommandTag, error) {
	charset, err := d.charset(ctx)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	return d.raw.Exec(ctx, statement, escapeArgs(charset, args)...)
}

func (d *database) BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error) {
	tx, err := sqldb.Reconnecting(func() (pgx.Tx, error) { return d.raw.BeginTx(ctx, options) })
	if err != nil {
		return nil, err
	}
	return escaping(tx), nil
}

// escaping does for a transaction what database does for the pool.
func escaping(tx pgx.Tx) pgx.Tx {
	charset := sqldb.CharsetOf(tx.Conn())
	if charset.Complete() {
		return tx
	}
	return escapingTx{Tx: tx, charset: charset}
}

type escapingTx struct {
	pgx.Tx
	charset sqldb.Charset
}

func (t escapingTx) Query(ctx context.Context, statement string, args ...any) (pgx.Rows, error) {
	rows, err := t.Tx.Query(ctx, statement, escapeArgs(t.charset, args)...)
	return unescapeRows(t.charset, rows), err
}

func (t escapingTx) QueryRow(ctx context.Context, statement string, args ...any) pgx.Row {
	rows, _ := t.Query(ctx, statement, args...)
	return firstRow{rows}
}

func (t escapingTx) Exec(ctx context.Context, statement string, args ...any) (pgconn.CommandTag, error) {
	return t.Tx.Exec(ctx, statement, escapeArgs(t.charset, args)...)
}

func escapeArgs(charset sqldb.Charset, args []any) []any {
	if charset.Complete() {
		return args
	}
	escaped := make([]any, len(args))
	for i, arg := range args {
		escaped[i] = escapeArg(charset, arg)
	}
	return escaped
}

func escapeArg(charset sqldb.Charset, arg any) any {
	switch arg := arg.(type) {
	case string:
		return escape(charset, arg)
	case []string:
		escaped := slices.Clone(arg)
		for i, text := range arg {
			escaped[i] = escape(charset, text)
		}
		return escaped
	case pgx.NamedArgs:
		escaped := pgx.NamedArgs{}
		for name, value := range arg {
			escaped[name] = escapeArg(charset, value)
		}
		return escaped
	}
	return arg
}

func unescapeRows(charset sqldb.Charset, rows pgx.Rows) pgx.Rows {
	if charset.Complete() {
		return rows
	}
	return unescapedRows{rows}
}

type unescapedRows struct{ pgx.Rows }

func (r unescapedRows) Scan(targets ...any) error {
	values := slices.Clone(r.RawValues())
	for i, field := range r.FieldDescriptions() {
		switch field.DataTypeOID {
		case pgtype.TextOID, pgtype.JSONOID, pgtype.JSONBOID:
			values[i] = unescape(values[i])
		}
	}
	return pgx.ScanRow(r.Conn().TypeMap(), r.FieldDescriptions(), values, targets...)
}

// firstRow is pgx's Row, for rows that have been wrapped.
type firstRow struct{ rows pgx.Rows }

func (r firstRow) Scan(targets ...any) error {
	_, err := pgx.CollectOneRow(r.rows, func(row pgx.CollectableRow) (struct{}, error) {
		return struct{}{}, row.Scan(targets...)
	})
	return err
}

// failedRows is the result of a query that could not be sent.
type failedRows struct {
	pgx.Rows
	err error
}

func (r failedRows) Next() bool        { return false }
func (r failedRows) Err() error        { return r.err }
func (r failedRows) Scan(...any) error { return r.err }
func (r failedRows) Close()            {}
