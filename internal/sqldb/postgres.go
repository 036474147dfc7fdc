package sqldb

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

// errBadURL never quotes the URL, which holds a password.
var errBadURL = errors.New("the database URL is not valid; write postgres://user:password@host:5432/name " +
	"or mysql://user:password@host:3306/name, with special characters in the password percent-encoded")

// OpenPool prepares a PostgreSQL pool. It does not connect.
func OpenPool(rawURL string) (*pgxpool.Pool, error) {
	config, err := PoolConfig(rawURL)
	if err != nil {
		return nil, err
	}
	return pgxpool.NewWithConfig(context.Background(), config)
}

// PoolConfig reads a PostgreSQL URL. It accepts Doctrine's spelling.
func PoolConfig(rawURL string) (*pgxpool.Config, error) {
	parsed, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil {
		return nil, errBadURL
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
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "reprise"
	}
	conn.RuntimeParams["DateStyle"] = "ISO"
	conn.RuntimeParams["client_encoding"] = "UTF8"
	// The driver's own 8 KiB would cost several system calls for each failed message.
	conn.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, 256<<10), w)
	}
	return config, nil
}

// PoolName identifies a pool's database without credentials.
func PoolName(pool *pgxpool.Pool) string {
	conn := pool.Config().ConnConfig
	return fmt.Sprintf("%s on %s:%d", conn.Database, conn.Host, conn.Port)
}

// Explain turns a failure to connect, or to write on a standby, into one line with its fix.
func Explain(pool *pgxpool.Pool, err error) error {
	server, fromServer := errors.AsType[*pgconn.PgError](err)
	if connect, ok := errors.AsType[*pgconn.ConnectError](err); ok && !errors.Is(err, context.Canceled) {
		cause, _, _ := strings.Cut(connect.Unwrap().Error(), "\n")
		if fromServer {
			cause = server.Message
		}
		return cannotConnect(PoolName(pool), cause)
	}
	if fromServer && server.Code == "0A000" && strings.Contains(server.Message, "during recovery") {
		return ErrStandby
	}
	return err
}

func cannotConnect(name, cause string) error {
	return fmt.Errorf("cannot connect to database %s: %s; check that the server is up and that the URL is right", name, cause)
}

type postgres struct{ pool *pgxpool.Pool }

func (p postgres) Name() string      { return PoolName(p.pool) }
func (p postgres) ReadOnly() Querier { return readOnly{Postgres, p.beginReadOnly} }
func (p postgres) Close()            { p.pool.Close() }

var beginWrite = fmt.Sprintf("BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE; SET LOCAL lock_timeout = %d; "+
	"SET LOCAL idle_in_transaction_session_timeout = %[1]d", TxPatience.Milliseconds())

func (p postgres) Begin(ctx context.Context) (Tx, error) { return p.begin(ctx, beginWrite) }

func (p postgres) beginReadOnly(ctx context.Context) (Tx, error) {
	return p.begin(ctx, "BEGIN READ ONLY")
}

func (p postgres) begin(ctx context.Context, statement string) (Tx, error) {
	tx, err := p.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: statement})
	if err != nil {
		return nil, Explain(p.pool, err)
	}
	return postgresTx{tx}, nil
}

type postgresTx struct{ tx pgx.Tx }

func (t postgresTx) Dialect() Dialect                 { return Postgres }
func (t postgresTx) Commit(ctx context.Context) error { return t.tx.Commit(ctx) }
func (t postgresTx) Rollback(ctx context.Context)     { _ = t.tx.Rollback(ctx) }

func (t postgresTx) Exec(ctx context.Context, statement string, args Args) (int64, error) {
	statement, values, err := Postgres.bind(statement, args)
	if err != nil {
		return 0, err
	}
	tag, err := t.tx.Exec(ctx, statement, values...)
	return tag.RowsAffected(), err
}

// textResults asks for every type as text, but for bytea, whose text form is hex.
var textResults = pgx.QueryResultFormatsByOID{pgtype.ByteaOID: pgx.BinaryFormatCode}

func (t postgresTx) Query(ctx context.Context, statement string, args Args, visit func(Row) error) error {
	statement, values, err := Postgres.bind(statement, args)
	if err != nil {
		return err
	}
	rows, err := t.tx.Query(ctx, statement, append([]any{textResults}, values...)...)
	if err != nil {
		return err
	}
	return visitRows(rows, visit)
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
