package cases

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

const refundsWithNoID = `version: 1
database: %q
providers:
  stripe: {type: stripe, base_url: %q, api_key: %s, account: %s, mode: test, object: refund}
flows:
  refunds:
    provider: stripe
    intentions:
      table: refunds
      columns: {key: id, state: state, parent: payment, amount_minor: cents, currency: currency, created_at: at, updated_at: at}
`

func TestSweepPairsEqualRefundsOneForOne(t *testing.T) {
	database := dbtest.Postgres(t)
	stripe, err := simulator.Start(simulator.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stripe.Close)
	dbtest.Script(t, database,
		"CREATE TABLE refunds (id text PRIMARY KEY, state text, payment text, cents int, currency text, at timestamptz)")
	hoursAgo := func(hours time.Duration) time.Time { return time.Now().Add(-hours * time.Hour) }
	var payment string
	nextPayment := func() { payment = stripe.Seed(simulator.Object{Amount: 5000, Created: hoursAgo(900)}) }
	row := func(key, state string, hours time.Duration) string {
		dbtest.Script(t, database, fmt.Sprintf("INSERT INTO refunds VALUES ('%s', '%s', '%s', 500, 'EUR', '%s')",
			key, state, payment, hoursAgo(hours).Format(time.RFC3339)))
		return key
	}
	refund := func(hours time.Duration) string {
		return stripe.Seed(simulator.Object{Kind: simulator.Refund, Of: payment, Amount: 500, Created: hoursAgo(hours)})
	}
	want := map[string]string{}

	nextPayment()
	row("first of two", "succeeded", 30)
	row("second of two", "succeeded", 20)
	refund(30)
	refund(20)

	nextPayment()
	row("written late by a webhook", "succeeded", 19)
	refund(20)

	nextPayment()
	row("made three times", "succeeded", 20)
	want[refund(21)] = "orphan-effect"
	refund(20)
	want[refund(19)] = "orphan-effect"

	nextPayment()
	row("made a month ago, and again", "succeeded", 700)
	refund(700)
	want[refund(20)] = "orphan-effect"

	nextPayment()
	row("given up", "failed_final", 20)
	want[refund(20)] = "orphan-effect"

	nextPayment()
	row("made", "succeeded", 30)
	refund(30)
	want[row("never made", "succeeded", 20)] = "state-conflict"

	cli := clitest.New(t, fmt.Sprintf(refundsWithNoID, database, stripe.URL, simulator.APIKey, simulator.Account))
	if got := cli.Run("sweep", "--json").Expect(5).ByKey("dossier", "code"); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
