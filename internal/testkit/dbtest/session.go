package dbtest

import (
	"database/sql"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"

	"github.com/reprise/reprise/internal/sqldb"
)

// Session gives a function that runs statements on one connection, as the application would.
// Unlike reprise's own, its transactions may last as long as the test.
func Session(t testing.TB, url string) func(statement string) {
	t.Helper()
	open := func(url string) (*sql.DB, error) { return sql.Open("pgx", url) }
	if sqldb.DialectOf(url) == sqldb.MySQL {
		open = openMySQL
	}
	db, err := open(url)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := db.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = conn.Close()
		_ = db.Close()
	})
	return func(statement string) {
		t.Helper()
		if _, err := conn.ExecContext(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
}
