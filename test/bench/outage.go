package main

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// outage is a database in which orders 1 to failed have an unknown intention and a failed message.
// It ended two days ago, so the provider has forgotten the keys.
type outage struct {
	*lab
	app    application
	name   string // the database
	failed int
	start  time.Time
	lasted time.Duration
	// rate is the provider's setting. Most rows lift it.
	rate int
	// moreColumns extends the mapping of the intentions.
	moreColumns string
}

const (
	amountMinor = 4990
	schema      = `
		CREATE TABLE orders (ref varchar(40) PRIMARY KEY, paid boolean NOT NULL DEFAULT false);
		CREATE TABLE idempotency_keys (
			idempotency_key varchar(80) NOT NULL, status varchar(20) NOT NULL, order_ref varchar(40) NOT NULL,
			amount_cents bigint NOT NULL, currency char(3) NOT NULL, psp_id varchar(80), created_at timestamp NOT NULL, updated_at timestamp NOT NULL)`
	// The indexes that doctor advises for preview.
	indexes = `
		ALTER TABLE idempotency_keys ADD PRIMARY KEY (idempotency_key);
		CREATE INDEX ON idempotency_keys (order_ref);
		CREATE INDEX ON idempotency_keys (status) WHERE status IS NULL OR NOT status IN ('succeeded', 'failed_final')`
)

func key(n int) string       { return fmt.Sprintf("pay-%08d", n) }
func reference(n int) string { return fmt.Sprintf("CMD-%08d", n) }

// orders is the SQL of orders first to last, spread over a period, as (n, key, ref, at).
func orders(first, last int, start time.Time, step time.Duration) string {
	return fmt.Sprintf(`(SELECT n, 'pay-' || lpad(n::text, 8, '0') AS key, 'CMD-' || lpad(n::text, 8, '0') AS ref,
		date_trunc('second', timestamp '%s' + n * interval '%d microseconds') AS at FROM generate_series(%d, %d) n) o`,
		start.Format(time.DateTime), step.Microseconds(), first, last)
}

func (o *outage) step() time.Duration {
	return (o.lasted / time.Duration(o.failed)).Truncate(time.Microsecond)
}

// failedAt is when order n was tried.
func (o *outage) failedAt(n int) time.Time { return o.start.Add(time.Duration(n) * o.step()) }

// stage writes an outage, after so many orders that succeeded in the year before it.
func (l *lab) stage(app application, failed int, lasted time.Duration, closed int) (*outage, error) {
	o := &outage{lab: l, app: app, failed: failed, lasted: lasted, start: time.Now().UTC().Add(-48*time.Hour - lasted).Truncate(time.Second)}
	o.rate = 100_000
	var err error
	o.name, err = l.database("template1")
	if err != nil {
		return nil, err
	}
	if err := l.exec(o.name, schema); err != nil {
		return nil, err
	}
	insert, err := app.install(o)
	if err != nil {
		return nil, err
	}
	var group errgroup.Group
	for parts, part := runtime.NumCPU(), 0; part < parts; part++ {
		share := orders(part*failed/parts+1, (part+1)*failed/parts, o.start, o.step())
		past := orders(failed+part*closed/parts+1, failed+(part+1)*closed/parts, o.start.AddDate(-1, 0, -1), 365*24*time.Hour/time.Duration(failed+closed))
		group.Go(func() error {
			return l.exec(o.name,
				fmt.Sprintf(`INSERT INTO idempotency_keys SELECT key, 'succeeded', ref, %d, 'EUR', 'pi_old' || n, at, at FROM %s`, amountMinor, past),
				fmt.Sprintf(`INSERT INTO idempotency_keys SELECT key, 'unknown', ref, %d, 'EUR', NULL, at, at FROM %s`, amountMinor, share),
				"INSERT INTO orders SELECT ref FROM "+share, insert+" FROM "+share)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return o, l.exec(o.name, indexes, "VACUUM ANALYZE", "CHECKPOINT")
}

// copy gives a command that changes things the same rows to itself.
func (o *outage) copy() (*outage, error) {
	other := *o
	var err error
	other.name, err = o.database(o.name)
	return &other, cmp.Or(err, o.exec("postgres", "CHECKPOINT"))
}

func (o *outage) discard() { o.drop(o.name) }

// Which orders the provider charged although the application saw a failure.
func none(int) bool         { return false }
func all(int) bool          { return true }
func threeInTen(n int) bool { return n%10 < 3 }

// provider starts a simulator that knows an old payment and the charged orders. It has no rate limit.
func (o *outage) provider(charged func(int) bool) (*simulator.Simulator, error) {
	provider, err := simulator.Start(simulator.Options{})
	if err != nil {
		return nil, err
	}
	provider.Seed(simulator.Object{Amount: 100, Reference: "CMD-OLD", Created: o.start.AddDate(-2, 0, 0)})
	for n := 1; n <= o.failed; n++ {
		if charged(n) {
			provider.Seed(simulator.Object{Reference: reference(n), Amount: amountMinor, Created: o.failedAt(n)})
		}
	}
	return provider, nil
}
