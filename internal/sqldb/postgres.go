package sqldb

import (
	"bytes"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

type postgres struct{ pool *pgxpool.Pool }

func (p postgres) Name() string      { return PoolName(p.pool) }
func (p postgres) ReadOnly() Querier { return readOnly{Postgres, p.beginReadOnly} }
func (p postgres) Close()            { ClosePool(p.pool) }

// TxLimits is the SQL that has the server end a transaction of ours that stalls: one that waits for a lock, that sits
// idle, or whose rows we have stopped reading. It follows a BEGIN.
func TxLimits() string {
	return fmt.Sprintf("SET LOCAL lock_timeout = %d; SET LOCAL idle_in_transaction_session_timeout = %[1]d; "+
		"SET LOCAL tcp_user_timeout = %[1]d", Patience().Milliseconds())
}

func (p postgres) Begin(ctx context.Context) (Tx, error) {
	return p.begin(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE")
}

func (p postgres) beginReadOnly(ctx context.Context) (Tx, error) {
	return p.begin(ctx, "BEGIN READ ONLY")
}

func (p postgres) begin(ctx context.Context, statement string) (Tx, error) {
	options := pgx.TxOptions{BeginQuery: statement + "; " + TxLimits()}
	tx, err := Reconnecting(func() (pgx.Tx, error) { return p.pool.BeginTx(ctx, options) })
	if err != nil {
		return nil, Explain(p.pool, err)
	}
	return postgresTx{tx: tx, pool: p.pool, charset: CharsetOf(tx.Conn())}, nil
}

type postgresTx struct {
	tx      pgx.Tx
	pool    *pgxpool.Pool
	charset Charset
}

func (t postgresTx) bind(statement string, args Args) (string, []any, error) {
	return Postgres.bind(statement, t.charset.narrow(args))
}

// withOptions puts pgx's options before the values. Behind a pooler a statement is parsed at each use. That gets a
// round trip of its own, so that the values are in the first message of theirs: see exchange.
func (t postgresTx) withOptions(values []any, options ...any) []any {
	if pooled(t.tx.Conn()) {
		options = append(options, pgx.QueryExecModeDescribeExec)
	}
	return append(options, values...)
}

func (t postgresTx) Dialect() Dialect                 { return Postgres }
func (t postgresTx) Commit(ctx context.Context) error { return Explain(t.pool, t.tx.Commit(ctx)) }
func (t postgresTx) Rollback(ctx context.Context)     { _ = t.tx.Rollback(ctx) }

func (t postgresTx) Exec(ctx context.Context, statement string, args Args) (int64, error) {
	statement, values, err := t.bind(statement, args)
	if err != nil {
		return 0, err
	}
	tag, err := t.tx.Exec(ctx, statement, t.withOptions(values)...)
	return tag.RowsAffected(), Explain(t.pool, err)
}

// textResults asks for every type as text, but for bytea, whose text form is hex.
var textResults = pgx.QueryResultFormatsByOID{pgtype.ByteaOID: pgx.BinaryFormatCode}

func (t postgresTx) Query(ctx context.Context, statement string, args Args, visit func(Row) error) error {
	statement, values, err := t.bind(statement, args)
	if err != nil {
		return err
	}
	rows, err := t.tx.Query(ctx, statement, t.withOptions(values, textResults)...)
	if err == nil {
		err = visitRows(rows, visit)
	}
	return Explain(t.pool, err)
}

func visitRows(rows pgx.Rows, visit func(Row) error) error {
	defer rows.Close()
	var columns []Column
	for rows.Next() {
		if columns == nil {
			columns = postgresColumns(rows.FieldDescriptions())
		}
		values := rows.RawValues()
		// The padding of char(n) is no part of the value: the server itself compares without it.
		for i, field := range rows.FieldDescriptions() {
			if field.DataTypeOID == pgtype.BPCharOID && values[i] != nil {
				values[i] = values[i][:len(bytes.TrimRight(values[i], " "))]
			}
		}
		if err := visit(Row{Columns: columns, Values: values}); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (t postgresTx) Describe(ctx context.Context, statement string) ([]Column, error) {
	description, err := t.tx.Conn().PgConn().Prepare(ctx, "", statement, nil)
	if err != nil {
		return nil, err
	}
	return postgresColumns(description.Fields), nil
}

var postgresKinds = map[uint32]Kind{
	pgtype.TextOID: KindText, pgtype.VarcharOID: KindText, pgtype.BPCharOID: KindText,
	pgtype.Int2OID: KindInteger, pgtype.Int4OID: KindInteger, pgtype.Int8OID: KindInteger,
	pgtype.UUIDOID: KindUUID, pgtype.BoolOID: KindBool, pgtype.ByteaOID: KindBytes,
	pgtype.TimestampOID: KindLocalTime, pgtype.DateOID: KindLocalTime,
}

func postgresColumns(fields []pgconn.FieldDescription) []Column {
	columns := make([]Column, len(fields))
	for i, field := range fields {
		columns[i] = Column{Name: field.Name, Kind: postgresKinds[field.DataTypeOID]}
	}
	return columns
}
