//go:build stacks

package cases

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
)

// The account of these tests has taken 5,000 payments an hour for 20 hours, a fifth of them with no reference. In the
// middle of that, an outage of an hour left 2,000 orders unpaid, and 300 paid with their replies lost.
// docs/safety.md publishes what they log.
const (
	otherPayments = 100_000
	unpaidOrders  = 2000
	paidOrders    = 300
)

func stageMixedAccount(t *testing.T, price func(*rand.Rand) int64) *incident {
	t.Helper()
	i := stageWith(t, shop.Options{}, shop.Settings{Via: "http", QuietPeriod: 5 * time.Minute})
	i.edit("replay: {via: http,", "replay: {max_limit: 10000, via: http,")
	random := rand.New(rand.NewPCG(1, 1))
	outage := time.Now().Add(-shop.DefaultAge)
	for n := range otherPayments {
		i.Sim.Seed(simulator.Object{
			Reference: fmt.Sprint("OTHER-", n),
			Untagged:  n%5 == 0,
			Customer:  fmt.Sprint("cus_other", n),
			Amount:    price(random),
			Created:   outage.Add(-10*time.Hour + 20*time.Hour/otherPayments*time.Duration(n)),
		})
	}
	var leftovers []shop.Leftover
	for n := 1; n <= unpaidOrders+paidOrders; n++ {
		left := shop.Leftover{Order: order(n), Age: shop.DefaultAge - time.Duration(random.Int64N(int64(time.Hour)))}
		left.Amount = price(random)
		leftovers = append(leftovers, left)
	}
	i.Seed(leftovers...)
	for n, left := range leftovers[unpaidOrders:] {
		// A third carry their reference, a third none, and a third another spelling of it.
		paid := simulator.Object{Reference: left.Reference, Untagged: n%3 == 1, Amount: left.Amount}
		paid.Customer = "cus_" + left.Key
		paid.Created = time.Now().Add(-left.Age)
		if n%3 == 2 {
			paid.Tag = "Order " + left.Reference
		}
		i.Sim.Seed(paid)
	}
	return i
}

// replayableShare previews, and returns the share of the unpaid orders that are proven absent.
func (i *incident) replayableShare() float64 {
	i.T.Helper()
	before := i.Sim.Requests()
	codes := i.cli.Must("preview", "--json").ByKey("dossier", "code")
	absent := 0
	for n := 1; n <= unpaidOrders+paidOrders; n++ {
		if codes[order(n).Key] != "effect-absent" {
			continue
		}
		absent++
		if n > unpaidOrders {
			i.T.Errorf("%s was paid, and is proven absent", order(n).Key)
		}
	}
	after := i.Sim.Requests()
	i.T.Logf("preview: %d of %d unpaid orders are replayable, for %d requests (%d lists, %d searches, %d lists of events)",
		absent, unpaidOrders, after.Reads-before.Reads, after.Lists-before.Lists, after.Searches-before.Searches,
		after.Events-before.Events)
	return float64(absent) / unpaidOrders
}

func TestSafeWorkFinishesInABusyMixedAccount(t *testing.T) {
	i := stageMixedAccount(t, func(random *rand.Rand) int64 { return 500 + random.Int64N(29_500) })
	i.replayableShare()

	before := i.Sim.Requests().Reads
	i.change("replay", "--limit", "10000", "--max-wave", "500").Expect(0)
	finished := 0
	for n := 1; n <= unpaidOrders; n++ {
		finished += i.Sim.Effects(order(n).Reference)
	}
	t.Logf("replay: %d of %d finished with no decision, for %d requests", finished, unpaidOrders, i.Sim.Requests().Reads-before)
	if finished < unpaidOrders*95/100 {
		t.Errorf("%d of %d finished, want at least 95%%", finished, unpaidOrders)
	}
	expect(i, "paid orders that were sent", i.sends(unpaidOrders+paidOrders)-i.sends(unpaidOrders), 0)
	expect(i, "second charges", i.Sim.Tally().Seconds, 0)
}

// With few prices, most dossiers have an untagged payment of their amount nearby. One setting clears them.
func TestTheCustomerClearsAShopWithFewPrices(t *testing.T) {
	i := stageMixedAccount(t, func(random *rand.Rand) int64 { return 990 + 1000*random.Int64N(20) })
	if share := i.replayableShare(); share > 0.5 {
		t.Errorf("%.2f are replayable with no customer, so this account is no test of it", share)
	}
	i.Exec("ALTER TABLE idempotency_keys ADD buyer text")
	i.Exec("UPDATE idempotency_keys SET buyer = 'cus_' || idempotency_key")
	i.edit("        external_id: psp_id\n", "        external_id: psp_id\n        customer: buyer\n")
	if share := i.replayableShare(); share != 1 {
		t.Errorf("%.3f are replayable with the customer mapped, want all", share)
	}
}
