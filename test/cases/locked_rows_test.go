//go:build stacks

package cases

import (
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// If each of these rows had its ten seconds, the run would outlast the test's own limit many times over.
func TestRowsThatTheApplicationHasLockedShareOneWait(t *testing.T) {
	for name, newDatabase := range map[string]func(testing.TB) string{"postgres": dbtest.Postgres, "mariadb": dbtest.MariaDB} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const orders, locked = 210, 200
			url := newDatabase(t)
			if err := shop.Install(t.Context(), url, shop.Symfony{}); err != nil {
				t.Fatal(err)
			}
			w := shoptest.New(t, shop.Options{Database: url})
			w.Failed(1, orders)
			application := dbtest.Session(t, url)
			application("BEGIN")
			for n := 1; n <= orders; n++ {
				w.Charged(order(n), simulator.Paid)
				if n <= locked {
					application("SELECT 1 FROM idempotency_keys WHERE idempotency_key = '" + order(n).Key + "' FOR UPDATE")
				}
			}
			cli := clitest.New(t, w.Shop.Config(shop.Settings{Journal: dbtest.Postgres(t)}))
			cli.Must("migrate")
			outcomes := cli.Run(changing("reconcile")...).Expect(3).Says("the application holds a lock").Summary().Get("outcomes")
			if outcomes.Get("failed").Int() != locked || outcomes.Get("succeeded").Int() != orders-locked {
				t.Errorf("outcomes: %s", outcomes.Raw)
			}
			application("ROLLBACK")
			cli.Must(changing("reconcile")...)
			if left := w.FailedKeys(); len(left) > 0 {
				t.Errorf("%d messages are left", len(left))
			}
		})
	}
}
