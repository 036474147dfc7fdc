// Package dbtest gives each test a database of its own on a real server.
// The server is shared by the tests of one package, and stops when they end.
package dbtest

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise/reprise/internal/pgembed"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit"
)

var (
	databases      atomic.Int64
	postgresServer = sync.OnceValues(func() (*pgembed.Server, error) {
		return pgembed.Start(context.Background(), "fsync=off", "max_connections=400")
	})
)

// Postgres returns the URL of an empty PostgreSQL database.
func Postgres(t testing.TB) string {
	t.Helper()
	return PostgresIn(t, "UTF8")
}

// PostgresIn is Postgres, in another encoding.
func PostgresIn(t testing.TB, encoding string) string {
	t.Helper()
	testkit.NeedsServer(t)
	server, err := postgresServer()
	if err != nil {
		t.Fatal(err)
	}
	name := fmt.Sprintf("test_%d", databases.Add(1))
	Script(t, server.URL("postgres"), "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING "+encoding)
	t.Cleanup(func() { Script(t, server.URL("postgres"), "DROP DATABASE "+name+" WITH (FORCE)") })
	return server.URL(name)
}

// Script runs statements, separated by semicolons, that have no arguments.
func Script(t testing.TB, url, statements string) {
	t.Helper()
	if sqldb.DialectOf(url) == sqldb.MySQL {
		if err := mySQLScript(url, statements); err != nil {
			t.Fatal(err)
		}
		return
	}
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, statements).ReadAll(); err != nil {
		t.Fatal(err)
	}
}

// Open opens a database for the length of the test.
func Open(t testing.TB, url string) sqldb.DB {
	t.Helper()
	db, err := sqldb.Open(url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

// Value reads one value, as text.
func Value(t testing.TB, db sqldb.DB, query string) string {
	t.Helper()
	value, err := sqldb.Value(context.Background(), db.ReadOnly(), query, nil)
	if err != nil {
		t.Fatal(err)
	}
	return value
}
