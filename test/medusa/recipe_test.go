package medusa

import (
	"fmt"
	"maps"
	"os"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// stagedTables returns a database that has Medusa's tables of payments, with no rows.
func stagedTables(t *testing.T) string {
	t.Helper()
	database := dbtest.Postgres(t)
	tables, err := os.ReadFile(testkit.Path(t, "testdata", "apps", "medusa", "tables.sql"))
	if err != nil {
		t.Fatal(err)
	}
	dbtest.Script(t, database, string(tables))
	return database
}

// stagedOrder writes the rows that Medusa would for one order of 50 EUR. Its name is the order's id.
type stagedOrder struct {
	t                             *testing.T
	database, name, paymentIntent string
}

func (o stagedOrder) exec(statements string, args ...any) stagedOrder {
	o.t.Helper()
	dbtest.Script(o.t, o.database, fmt.Sprintf(statements, args...))
	return o
}

// call writes the row of a capture or a refund that began so many hours ago.
func (o stagedOrder) call(table string, amount, hoursAgo int) (id string) {
	id = fmt.Sprintf("%s %s %d", o.name, table, 100-hoursAgo)
	o.exec(`INSERT INTO %s (id, payment_id, amount, created_at) VALUES ('%s', 'pay %s', %d, now() - interval '%d hours')`,
		table, id, o.name, amount, hoursAgo)
	return id
}

func (o stagedOrder) failed(table string, amount, hoursAgo int) stagedOrder {
	id := o.call(table, amount, hoursAgo)
	return o.exec(`DELETE FROM %s WHERE id = '%s';
		DO $$ BEGIN IF to_regclass('reprise_deleted_call') IS NOT NULL THEN
			UPDATE reprise_deleted_call SET deleted_at = created_at WHERE id = '%[2]s';
		END IF; END $$`, table, id)
}

func (o stagedOrder) booked(table string, amount, hoursAgo int) stagedOrder {
	return o.exec(`INSERT INTO order_transaction (id, order_id, reference, reference_id, amount, created_at)
		SELECT id, '%s', '%s', id, amount, created_at FROM %[2]s WHERE id = '%s'`, o.name, table, o.call(table, amount, hoursAgo))
}

func (o stagedOrder) cancelled() stagedOrder {
	return o.exec(`UPDATE "order" SET status = 'canceled', canceled_at = now() - interval '1 hour' WHERE id = '%s'`, o.name)
}

func stageOrders(t *testing.T, database string, stripe *simulator.Simulator) {
	hoursAgo := func(hours time.Duration) time.Time { return time.Now().Add(-hours * time.Hour) }
	place := func(name string, status simulator.Status) stagedOrder {
		o := stagedOrder{t: t, database: database, name: name}
		o.paymentIntent = stripe.Seed(simulator.Object{
			Reference: name, MetadataKey: "session_id", Amount: 5000, Status: status, Created: hoursAgo(20),
		})
		return o.exec(`INSERT INTO "order" (id, status, email) VALUES ('%s', 'pending', replace('%[1]s', ' ', '.') || '@shop.test');
			INSERT INTO order_payment_collection (id, order_id, payment_collection_id) VALUES ('%[1]s', '%[1]s', '%[1]s');
			INSERT INTO payment (id, payment_collection_id, payment_session_id, amount, currency_code, provider_id, data, created_at)
			VALUES ('pay %[1]s', '%[1]s', '%[1]s', 50.004, 'eur', 'pp_stripe_stripe', '{"id": "%s"}', now() - interval '20 hours')`,
			name, o.paymentIntent)
	}
	paid := func(name string) stagedOrder { return place(name, simulator.Paid).booked("capture", 50, 19) }
	refundAtStripe := func(o stagedOrder, hours time.Duration) {
		stripe.Seed(simulator.Object{Kind: simulator.Refund, Of: o.paymentIntent, Amount: 1000, Created: hoursAgo(hours)})
	}

	place("never tried", simulator.Authorized)
	place("capture lost", simulator.Paid).failed("capture", 50, 9)
	place("capture unsent", simulator.Authorized).failed("capture", 50, 9)
	place("capture killed", simulator.Authorized).call("capture", 50, 9)
	place("partial capture unsent", simulator.Authorized).failed("capture", 20, 9)
	place("cancelled after a failed capture", simulator.Authorized).failed("capture", 50, 9).cancelled()
	refundAtStripe(paid("refunded").booked("refund", 10, 9), 9)
	refundAtStripe(paid("refund lost").failed("refund", 10, 9), 9)
	paid("refund unsent twice").failed("refund", 10, 9).failed("refund", 10, 8)
	refundAtStripe(paid("second refund unsent").booked("refund", 10, 12).failed("refund", 10, 9), 12)
	refundAtStripe(paid("refund made later by staff").failed("refund", 10, 9).booked("refund", 10, 3), 3)
	paid("two amounts unsent").failed("refund", 10, 9).failed("refund", 12, 8)
}

func TestTheRecipeOnMedusasTables(t *testing.T) {
	withoutTrigger := map[string]string{
		"capture killed":                   "captures effect-absent",
		"cancelled after a failed capture": "cancellations effect-absent",
	}
	withTrigger := map[string]string{
		"capture lost":               "captures effect-confirmed",
		"capture unsent":             "captures effect-absent",
		"partial capture unsent":     "captures indeterminate-error",
		"refund lost":                "refunds effect-confirmed",
		"refund unsent twice":        "refunds effect-absent",
		"second refund unsent":       "refunds effect-absent",
		"refund made later by staff": "refunds indeterminate-error",
		"two amounts unsent":         "refunds indeterminate-error, refunds indeterminate-error",
	}
	maps.Copy(withTrigger, withoutTrigger)
	for name, want := range map[string]map[string]string{"with the trigger": withTrigger, "without": withoutTrigger} {
		t.Run(name, func(t *testing.T) {
			database := stagedTables(t)
			if name == "with the trigger" {
				installTrigger(t, database)
			}
			stripe := startStripe(t)
			stageOrders(t, database, stripe)
			cli := fromDraft(t, database, stripe, "MEDUSA_URL="+stripe.URL, "MEDUSA_API_KEY=sk_unused")
			if got := byOrder(cli.Must("preview", "--json")); !maps.Equal(got, want) {
				t.Errorf("got %q,\nwant %q", got, want)
			}
			cli.Must("show", "Capture.Killed@shop.test", "--flow", "captures").Says("pay capture killed")
			// The route records each success, so the flows need no "writes".
			for _, finding := range cli.Must("doctor", "--json").Lines("finding") {
				if finding.Text("check") == "privileges" && finding.Text("level") == "warning" {
					t.Errorf("doctor warns: %s", finding.Text("message"))
				}
			}
		})
	}
}
