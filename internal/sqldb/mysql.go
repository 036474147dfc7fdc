package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/go-sql-driver/mysql"
)

type mySQL struct {
	db   *sql.DB
	name string
	// checked holds the statements whose tables have passed CheckEngine.
	checked *sync.Map
}

func (o Opener) openMySQL(rawURL string) (DB, error) {
	parsed, err := parseURL(rawURL)
	if err != nil {
		return nil, err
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
	// The server ends a session of ours that waits for a row or a table, sits idle, or stalls in a statement or its result.
	seconds := fmt.Sprint(int(Patience().Seconds()))
	config.Params = map[string]string{
		"innodb_lock_wait_timeout": seconds,
		"lock_wait_timeout":        seconds,
		"wait_timeout":             seconds,
		"net_read_timeout":         seconds,
		"net_write_timeout":        seconds,
	}
	name := config.DBName + " on " + config.Addr
	unwatched := config.Clone()
	peer := &server{
		name:    name,
		waiting: o.Waiting,
		busy: func(ctx context.Context, atLeast time.Duration) bool {
			return mySQLBusy(ctx, unwatched, atLeast)
		},
	}
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return mySQLConn{&watchedConn{Conn: conn, server: peer}}, nil
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, errBadURL
	}
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	// MySQL has no timeout for idle transactions alone, so idle connections must go before it ends them.
	db.SetConnMaxIdleTime(Patience() / 2)
	return mySQL{db: db, name: name, checked: new(sync.Map)}, nil
}

// mySQLConn lets the driver reach the socket, which it checks before it uses a connection again.
type mySQLConn struct{ *watchedConn }

func (c mySQLConn) SyscallConn() (syscall.RawConn, error) { return c.Conn.(syscall.Conn).SyscallConn() }

// mySQLBusy looks for the statement by its age and its author.
func mySQLBusy(ctx context.Context, config *mysql.Config, atLeast time.Duration) bool {
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return false
	}
	db := sql.OpenDB(connector)
	defer func() { _ = db.Close() }()
	var busy bool
	err = db.QueryRowContext(ctx, `
		SELECT COUNT(*) > 0 FROM information_schema.processlist
		WHERE user = ? AND db = DATABASE() AND id <> CONNECTION_ID() AND command = 'Query' AND time >= ?`,
		config.User, int(atLeast.Seconds())).Scan(&busy)
	return err == nil && busy
}

// lost names the database when a connection has broken. The driver keeps the cause to itself.
func (m mySQL) lost(err error) error {
	if errors.Is(err, mysql.ErrInvalidConn) {
		return silent(m.name)
	}
	return err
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
	tx, err := Reconnecting(func() (*sql.Tx, error) {
		tx, err := m.db.BeginTx(ctx, options)
		return tx, m.lost(err)
	})
	if errors.Is(err, context.Canceled) || errors.Is(err, ErrSilent) {
		return nil, err
	}
	if err != nil {
		return nil, cannotConnect(m.name, err.Error())
	}
	return mySQLTx{tx: tx, db: m}, nil
}

type mySQLTx struct {
	tx *sql.Tx
	db mySQL
}

func (t mySQLTx) Dialect() Dialect             { return MySQL }
func (t mySQLTx) Commit(context.Context) error { return t.db.lost(t.tx.Commit()) }
func (t mySQLTx) Rollback(context.Context)     { _ = t.tx.Rollback() }

func (t mySQLTx) Exec(ctx context.Context, statement string, args Args) (int64, error) {
	if _, checked := t.db.checked.Load(statement); !checked {
		for _, table := range writtenTables(statement) {
			if err := CheckEngine(ctx, t, table); err != nil {
				return 0, err
			}
		}
		t.db.checked.Store(statement, true)
	}
	statement, values, err := MySQL.bind(statement, args)
	if err != nil {
		return 0, err
	}
	result, err := t.tx.ExecContext(ctx, statement, values...)
	if err != nil {
		return 0, t.db.lost(err)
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
		return nil, t.db.lost(err)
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
	return row.Columns, t.db.lost(rows.Err())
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
