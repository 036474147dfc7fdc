//go:build stacks

package sqldb_test

import (
	"testing"

	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func TestOnlyTransactionModeSharesSessions(t *testing.T) {
	url := dbtest.Postgres(t)
	for through, want := range map[string]bool{
		url:                                     false,
		dbtest.PgBouncer(t, url, "session"):     false,
		dbtest.PgBouncer(t, url, "transaction"): true,
	} {
		// The second pool meets the statements that the first may have left on the server's connections.
		for range 2 {
			pool, err := sqldb.OpenPool(through)
			if err != nil {
				t.Fatal(err)
			}
			var sum int
			if err := pool.QueryRow(t.Context(), "SELECT 1 + $1::int", 1).Scan(&sum); err != nil {
				t.Error(err)
			}
			if shared, err := sqldb.SharesSessions(t.Context(), pool); shared != want || err != nil {
				t.Errorf("%s: %v, %v", through, shared, err)
			}
			pool.Close()
		}
	}
}
