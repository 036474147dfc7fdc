// Package shoptest sets up a shop, its database and its provider for the length of a test.
package shoptest

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// Canary is the reference of an old payment that every World's provider holds.
const Canary = "CMD-CANARY"

// World is a shop whose workers are stopped, and a provider that recognises no key: whatever
// reaches it twice is charged twice.
type World struct {
	T    testing.TB
	URL  string
	DB   sqldb.DB
	Shop *shop.Shop
	Sim  *simulator.Simulator
}

// New builds a World. With no options.Database it makes one on PostgreSQL; one that is given
// must have been through shop.Install.
func New(t testing.TB, options shop.Options) *World {
	t.Helper()
	w := &World{T: t}
	if options.Database == "" {
		options.Database = dbtest.Postgres(t)
		w.Check(shop.Install(t.Context(), options.Database, cmp.Or[shop.Queue](options.Queue, shop.Symfony{})))
	}
	var err error
	w.Sim, err = simulator.Start(simulator.Options{})
	w.Check(err)
	t.Cleanup(w.Sim.Close)
	w.Sim.Deduplicate(false)
	w.Sim.Seed(simulator.Object{Reference: Canary, Amount: 100, Created: time.Now().AddDate(0, -3, 0)})
	options.Provider = w.Sim.URL
	w.Shop, err = shop.Open(options)
	w.Check(err)
	t.Cleanup(w.Shop.Close)
	w.URL = options.Database
	w.DB = dbtest.Open(t, options.Database)
	return w
}

// Check ends the test on an error.
func (w *World) Check(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Order is order number n: key pay-n, reference CMD-n, 10.00 EUR.
func Order(n int) shop.Order {
	return shop.Order{Key: fmt.Sprint("pay-", n), Reference: fmt.Sprint("CMD-", n), Amount: 1000, Currency: "EUR"}
}

// Seed writes what failed payments left behind.
func (w *World) Seed(leftovers ...shop.Leftover) {
	w.T.Helper()
	w.Check(w.Shop.Seed(w.T.Context(), leftovers...))
}

// Failed seeds orders first to last, oldest first, as unknown and in the failure queue.
func (w *World) Failed(first, last int) {
	w.T.Helper()
	var leftovers []shop.Leftover
	for n := first; n <= last; n++ {
		leftovers = append(leftovers, shop.Leftover{Order: Order(n), Age: shop.DefaultAge - time.Duration(n)*2*time.Second})
	}
	w.Seed(leftovers...)
}

// Charged gives the provider an object for an order that failed about shop.DefaultAge ago, and returns its id.
func (w *World) Charged(o shop.Order, status simulator.Status) string {
	return w.Sim.Seed(simulator.Object{Reference: o.Reference, Amount: o.Amount, Currency: o.Currency, Status: status,
		Created: time.Now().Add(time.Hour - shop.DefaultAge)})
}

// Value reads one value from the shop's database, as text.
func (w *World) Value(query string) string {
	w.T.Helper()
	return dbtest.Value(w.T, w.DB, query)
}

// Exec runs one statement on the shop's database.
func (w *World) Exec(statement string) {
	w.T.Helper()
	tx, err := w.DB.Begin(w.T.Context())
	w.Check(err)
	defer tx.Rollback(w.T.Context())
	_, err = tx.Exec(w.T.Context(), statement, nil)
	w.Check(err)
	w.Check(tx.Commit(w.T.Context()))
}

// State is the state of a key's intention, or "".
func (w *World) State(key string) string {
	w.T.Helper()
	return w.Value("SELECT status FROM idempotency_keys WHERE idempotency_key = " + w.DB.ReadOnly().Dialect().Literal(key))
}

// Messages lists the queue's rows, failed and live.
func (w *World) Messages() []shop.Message {
	w.T.Helper()
	messages, err := w.Shop.Messages(w.T.Context())
	w.Check(err)
	return messages
}

// FailedKeys lists the key of each row of the failure queue.
func (w *World) FailedKeys() []string {
	w.T.Helper()
	var keys []string
	for _, m := range w.Messages() {
		if m.Failed {
			keys = append(keys, m.Key)
		}
	}
	return keys
}

// Archived reports whether the archive, in the database at journalURL, holds a message with this body.
func (w *World) Archived(journalURL, body string) bool {
	w.T.Helper()
	found, err := sqldb.Value(w.T.Context(), dbtest.Open(w.T, journalURL).ReadOnly(),
		`SELECT EXISTS (SELECT FROM reprise.archive WHERE position(@body IN bytes) > 0)`, sqldb.Args{"body": sqldb.Raw([]byte(body), true)})
	w.Check(err)
	return found == "t"
}

// AwaitIdle waits until the shop has nothing left to do.
func (w *World) AwaitIdle() {
	w.T.Helper()
	clitest.Eventually(w.T, "the shop to be idle", func() bool { return w.Shop.Idle(w.T.Context()) })
}
