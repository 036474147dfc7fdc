package kit_test

import (
	"context"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// app calls the kit as an application would.
type app struct {
	testing.TB
	url  string
	pool *pgxpool.Pool
}

func install(t testing.TB) app {
	t.Helper()
	url := dbtest.Postgres(t)
	if _, err := kit.Migrate(t.Context(), url); err != nil {
		t.Fatal(err)
	}
	pool, err := sqldb.OpenPool(url + "&pool_max_conns=32&search_path=reprise_kit")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return app{t, url, pool}
}

// value runs a query and gives its one value as text, or the error's SQLSTATE.
func (a app) value(query string, args ...any) string {
	a.Helper()
	var value string
	err := a.pool.QueryRow(context.Background(), "SELECT coalesce(("+query+")::text, '')", args...).Scan(&value)
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	if err != nil {
		a.Error(err)
	}
	return value
}

func (a app) want(want, query string, args ...any) {
	a.Helper()
	if got := a.value(query, args...); got != want {
		a.Errorf("%s %v\n got %s\nwant %s", query, args, got, want)
	}
}

func (a app) exec(statement string, args ...any) {
	a.Helper()
	if _, err := a.pool.Exec(context.Background(), statement, args...); err != nil {
		a.Fatal(err)
	}
}
