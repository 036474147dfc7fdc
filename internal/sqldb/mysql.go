package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"

	"github.com/go-sql-driver/mysql"
)

type mySQL struct {
	db   *sql.DB
	name string
	// checked holds the statements whose tables have passed CheckEngine.
	checked *sync.Map
}

func openMySQL(rawURL string) (DB, error) {
	parsed, err := url.Parse(strings.TrimSpace(rawURL))
	if err != nil {
		return nil, errBadURL
	}
	config := mysql.NewConfig()
	config.User = parsed.User.Username()
	config.Passwd, _ = parsed.User.Password()
	config.DBName = strings.TrimPrefix(parsed.Path, "/")
	config.Net = "tcp"
	config.Addr = net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), "3306"))
	if socket := parsed.Query().Get("unix_socket"); socket != "" {
		config.Net = "unix"
		config.Addr = socket
	}
	config.TLSConfig = cmp.Or(parsed.Query().Get("tls"), "preferred")
	config.Timeout = connectTimeout
	config.ClientFoundRows = true   // guards count matched rows, not changed ones
	config.InterpolateParams = true // results then come as text
	config.Logger = &mysql.NopLogger{}
	seconds := fmt.Sprint(int(TxPatience.Seconds()))
	config.Params = map[string]string{"innodb_lock_wait_timeout": seconds, "wait_timeout": seconds}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, errBadURL
	}
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	// MySQL has no timeout for idle transactions alone, so idle connections must go before it ends them.
	db.SetConnMaxIdleTime(TxPatience / 2)
	return mySQL{db: db, name: config.DBName + " on " + config.Addr, checked: new(sync.Map)}, nil
}

func (m mySQL) Name() string      { return m.name }
func (m mySQL) ReadOnly() Querier { return readOnly{MySQL, m.beginReadOnly} }
func (m mySQL) Close()            { _ = m.db.Close() }

func (m mySQL) beginReadOnly(ctx context.Context) (Tx, error) {
	return m.begin(ctx, &sql.TxOptions{ReadOnly: true})
}

func (m mySQL) Begin(ctx context.Context) (Tx, error) {
	tx, err := m.begin(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return nil, err
	}
	// A privileged user could write to a replica, so ask.
	flag, err := Value(ctx, tx, "SELECT @@read_only", nil)
	if err == nil && flag != "0" && flag != "OFF" {
		err = ErrStandby
	}
	if err != nil {
		tx.Rollback(ctx)
		return nil, err
	}
	return tx, nil
}

func (m mySQL) begin(ctx context.Context, options *sql.TxOptions) (Tx, error) {
	tx, err := m.db.BeginTx(ctx, options)
	if errors.Is(err, context.Canceled) {
		return nil, err
	}
	if err != nil {
		return nil, cannotConnect(m.name, err.Error())
	}
	return mySQLTx{tx, m.checked}, nil
}

type mySQLTx struct {
	tx      *sql.Tx
	checked *sync.Map
}

func (t mySQLTx) Dialect() Dialect             { return MySQL }
func (t mySQLTx) Commit(context.Context) error { return t.tx.Commit() }
func (t mySQLTx) Rollback(context.Context)     { _ = t.tx.Rollback() }

func (t mySQLTx) Exec(ctx context.Context, statement string, args Args) (int64, error) {
	if _, checked := t.checked.Load(statement); !checked {
		for _, table := range writtenTables(statement) {
			if err := CheckEngine(ctx, t, table); err != nil {
				return 0, err
			}
		}
		t.checked.Store(statement, true)
	}
	statement, values, err := MySQL.bind(statement, args)
	if err != nil {
		return 0, err
	}
	result, err := t.tx.ExecContext(ctx, statement, values...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (t mySQLTx) Query(ctx context.Context, statement string, args Args, visit func(Row) error) error {
	_, err := t.query(ctx, statement, args, visit)
	return err
}

func (t mySQLTx) Describe(ctx context.Context, statement string) ([]Column, error) {
	return t.query(ctx, "SELECT * FROM "+Subquery(statement, "described")+" LIMIT 0", nil, func(Row) error { return nil })
}

func (t mySQLTx) query(ctx context.Context, statement string, args Args, visit func(Row) error) ([]Column, error) {
	statement, values, err := MySQL.bind(statement, args)
	if err != nil {
		return nil, err
	}
	rows, err := t.tx.QueryContext(ctx, statement, values...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	row := Row{Columns: make([]Column, len(types)), Values: make([][]byte, len(types))}
	targets := make([]any, len(types))
	for i, columnType := range types {
		row.Columns[i] = Column{Name: columnType.Name(), Kind: mySQLKind(columnType.DatabaseTypeName())}
		targets[i] = (*sql.RawBytes)(&row.Values[i])
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		if err := visit(row); err != nil {
			return nil, err
		}
	}
	return row.Columns, rows.Err()
}

func mySQLKind(name string) Kind {
	switch {
	case strings.HasSuffix(name, "INT"):
		return KindInteger
	case strings.HasSuffix(name, "CHAR"), strings.HasSuffix(name, "TEXT"), name == "ENUM":
		return KindText
	case strings.HasSuffix(name, "BLOB"), strings.HasSuffix(name, "BINARY"):
		return KindBytes
	case name == "DATETIME", name == "TIMESTAMP", name == "DATE":
		return KindLocalTime
	}
	return KindOther
}
