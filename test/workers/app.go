// Package workers runs small applications with their frameworks' real workers, and stages a
// provider's outage on them. Those that are not in Go are in testdata/apps.
package workers

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/redistest"
)

// App is one application on its own database, with its own simulated provider.
type App struct {
	T        testing.TB
	URL      string
	DB       sqldb.DB
	Provider *simulator.Simulator
	// Console is the command line of an application's console, and Env what it needs.
	Console, Env []string

	// Redis is set for an application that uses it, and Link is reprise's way there.
	Redis *redistest.Server
	Link  *redistest.Proxy

	// queue is its entry under "queues"; failed and live count its messages.
	queue        string
	failed, live func() int
	dispatch     func()
	work         func() (stop func())
}

const schema = `
	CREATE TABLE orders (ref varchar(40) PRIMARY KEY, paid boolean NOT NULL DEFAULT false);
	CREATE TABLE idempotency_keys (
		idempotency_key varchar(80) PRIMARY KEY, status varchar(20) NOT NULL, order_ref varchar(40) NOT NULL,
		amount_cents bigint NOT NULL, currency char(3) NOT NULL, psp_id varchar(80), created_at %[1]s NOT NULL, updated_at %[1]s NOT NULL)`

func newApp(t testing.TB, url string) *App {
	t.Helper()
	provider, err := simulator.Start(simulator.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(provider.Close)
	date := map[sqldb.Dialect]string{sqldb.Postgres: "timestamp", sqldb.MySQL: "datetime"}[sqldb.DialectOf(url)]
	dbtest.Script(t, url, fmt.Sprintf(schema, date))
	return &App{T: t, URL: url, DB: dbtest.Open(t, url), Provider: provider}
}

// Key is the idempotency key of order n, counted from 1.
func Key(n int) string { return fmt.Sprintf("pay-%04d", n) }

// Reference is the name of order n, in the shop and at the provider.
func Reference(n int) string { return fmt.Sprintf("CMD-%04d", n) }

// Outage places orders while the provider is down, and returns once the real worker has put them all in the
// failure queue. The provider has charged so many of them, spread evenly, and has then forgotten their keys.
// It stays down for charges, though it answers look-ups, until Provider.SetWrites(simulator.Succeed).
func (a *App) Outage(orders, charged int) {
	a.T.Helper()
	a.Provider.SetWrites(simulator.Unavailable)
	var rows []string
	for n := 1; n <= orders; n++ {
		if n*charged/orders > (n-1)*charged/orders {
			a.Provider.Script(Reference(n), simulator.DropReply)
		}
		rows = append(rows, fmt.Sprintf("('%s', 'in_progress', '%s', %d, 'EUR', '%[4]s', '%[4]s')",
			Key(n), Reference(n), 1000+n, time.Now().UTC().Format(time.DateTime)))
	}
	dbtest.Script(a.T, a.URL, `INSERT INTO idempotency_keys (idempotency_key, status, order_ref, amount_cents, currency, created_at, updated_at)
		VALUES `+strings.Join(rows, ", ")+"; INSERT INTO orders (ref) SELECT order_ref FROM idempotency_keys")
	a.dispatch()
	stop := a.Work()
	clitest.Eventually(a.T, "every order to fail", func() bool { return a.Failed() == orders && a.Live() == 0 })
	stop()
	a.Provider.ForgetKeys()
	if effects := a.Provider.Tally().Effects; effects != charged {
		a.T.Fatalf("the outage charged %d orders, not %d", effects, charged)
	}
}

// Work starts a worker, which runs until stop is called or the test ends.
func (a *App) Work() (stop func()) {
	stop = a.work()
	a.T.Cleanup(stop)
	return stop
}

// Failed counts the messages in the failure queue.
func (a *App) Failed() int { return a.failed() }

// Live counts the messages that wait, or that a worker holds.
func (a *App) Live() int { return a.live() }

// rows gives a count of the rows of "table WHERE condition".
func (a *App) rows(from string) func() int { return func() int { return a.Count(from) } }

// Count counts the rows of "table WHERE condition".
func (a *App) Count(from string) int {
	a.T.Helper()
	count, _ := strconv.Atoi(dbtest.Value(a.T, a.DB, "SELECT count(*) FROM "+from))
	return count
}

const configuration = `version: 1
database: %q
journal: %q
timezone: UTC
providers:
  stripe: {type: stripe, base_url: %q, api_key: %s, account: %s, mode: test, object: payment_intent, reference: metadata.order, rate: 1000}
flows:
  payments:
    effect: one charge per order
    owner: payments-team
    provider: stripe
    sends_key: true
    quiet_period: 0s
    intentions:
      table: idempotency_keys
      columns:
        {key: idempotency_key, state: status, reference: order_ref, amount_minor: amount_cents, currency: currency,
         external_id: psp_id, created_at: created_at, updated_at: updated_at}
      writes:
        succeeded: ["UPDATE orders SET paid = true WHERE ref = @reference"]
        failed_retryable: []
    queues:
      - %s
    replay: %s
`

// Config is a reprise.yaml for the application, given its "replay" value, such as "{via: queue}".
// On MariaDB, each call makes a new PostgreSQL database for the journal.
func (a *App) Config(replay string) string {
	journal := a.URL
	if sqldb.DialectOf(a.URL) == sqldb.MySQL {
		journal = dbtest.Postgres(a.T)
	}
	return fmt.Sprintf(configuration, a.URL, journal, a.Provider.URL, simulator.APIKey, simulator.Account, a.queue, replay)
}
