package web

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// postMortem is the page of "preview --all --html".
type postMortem struct {
	t        *testing.T
	document *html.Node
}

func writePostMortem(t *testing.T, cli clitest.CLI, exitCode int, flags ...string) postMortem {
	t.Helper()
	cli.Run(append([]string{"preview", "--all", "--html", "after.html"}, flags...)...).Expect(exitCode)
	file, err := os.Open(filepath.Join(cli.Dir, "after.html"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	document, err := html.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	return postMortem{t, document}
}

func textOf(parent *html.Node) string {
	var words []string
	for node := range parent.Descendants() {
		if node.Type == html.TextNode && node.Parent.Data != "style" {
			words = append(words, strings.Fields(node.Data)...)
		}
	}
	return strings.Join(words, " ")
}

func (p postMortem) says(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		if all := textOf(p.document); !strings.Contains(all, text) {
			p.t.Errorf("the page lacks %q:\n%s", text, all)
		}
	}
}

// sums reads the amounts on a fate's card.
func (p postMortem) sums(fate string) string {
	var sums []string
	for node := range p.document.Descendants() {
		if node.Data == "div" && len(node.Parent.Attr) > 0 && node.Parent.Attr[0].Val == "card "+fate {
			sums = append(sums, textOf(node))
		}
	}
	return strings.Join(sums, " + ")
}

// cents is a sum in each of the test's currencies.
type cents map[string]int64

func (c cents) String() string {
	var sums []string
	for _, code := range []string{"EUR", "USD"} {
		if c[code] > 0 {
			sums = append(sums, fmt.Sprintf("%d.%02d %s", c[code]/100, c[code]%100, code))
		}
	}
	return strings.Join(sums, " + ")
}

// ledgerSums works out the fates from the provider's objects and the failure queue, without reprise.
func ledgerSums(w *shoptest.World, orders []shop.Order, recoveryBegan time.Time) map[string]cents {
	sums := map[string]cents{"charged already": {}, "recovered": {}, "refunded": {}, "lost": {}, "still open": {}}
	queued := map[string]bool{}
	for _, key := range w.FailedKeys() {
		queued[key] = true
	}
	for _, order := range orders {
		if queued[order.Key] {
			sums["still open"][order.Currency] += order.Amount
			continue
		}
		unpaid := order.Amount
		var refunds int64
		for _, object := range w.Sim.Objects(order.Reference) {
			fate := "recovered"
			if object.Created.Before(recoveryBegan) {
				fate = "charged already"
			}
			sums[fate][order.Currency] += object.Received() - object.Refunded
			unpaid -= object.Received() - object.Refunded
			refunds += object.Refunded
		}
		// To refund a second charge takes nothing from what the order paid.
		sums["refunded"][order.Currency] += min(refunds, unpaid)
		sums["lost"][order.Currency] += unpaid - min(refunds, unpaid)
	}
	return sums
}

func TestThePostMortemEqualsTheLedger(t *testing.T) {
	t.Parallel()
	w := shoptest.New(t, shop.Options{})
	var orders []shop.Order
	failed := func(key string, amount int64, currency string) shop.Order {
		order := shop.Order{Key: key, Reference: "CMD-" + strings.ToUpper(key), Amount: amount, Currency: currency}
		w.Seed(shop.Leftover{Order: order, Error: "upstream answered 503 for " + order.Reference})
		orders = append(orders, order)
		return order
	}
	w.Charged(failed("charged", 1001, "EUR"), simulator.Paid)
	w.Charged(failed("charged-usd", 2002, "USD"), simulator.Paid)
	failed("absent", 3004, "EUR")
	failed("absent-usd", 4008, "USD")
	w.Sim.Script(failed("declined-on-replay", 5016, "EUR").Reference, simulator.Decline)
	w.Charged(failed("declined", 6032, "EUR"), simulator.Declined)
	failed("unwanted", 7064, "USD")
	w.Charged(failed("pending", 8128, "EUR"), simulator.Pending)
	refund := w.Sim.Refund(w.Charged(failed("refunded", 9256, "EUR"), simulator.Paid), 9256)
	part := w.Charged(failed("partly-refunded", 10512, "EUR"), simulator.Paid)
	twice := failed("twice", 11024, "EUR")
	w.Charged(twice, simulator.Paid)
	secondRefund := w.Sim.Refund(w.Charged(twice, simulator.Paid), twice.Amount)
	replaced := failed("replaced", 12048, "EUR")
	w.Charged(replaced, simulator.Declined)
	// Everyday business, which was never at risk.
	healthy := shoptest.Order(1)
	w.Seed(shop.Leftover{Order: healthy, State: dossier.Succeeded, ExternalID: w.Charged(healthy, simulator.Paid), NoMessage: true})
	w.Charged(shoptest.Order(2), simulator.Declined)
	w.Seed(shop.Leftover{Order: shoptest.Order(2), State: dossier.FailedFinal, NoMessage: true})

	began := time.Now()
	cli := clitest.New(t, w.Shop.Config(shop.Settings{}))
	decide := func(key, decision string, flags ...string) {
		cli.Must(append([]string{"arbitrate", key, "--decision", decision, "--author", "support", "--reason", "ticket on " + key, "--yes"}, flags...)...)
	}
	cli.Must("migrate")
	decide("unwanted", "abandon")
	decide("refunded", "compensated", "--external-id", refund)
	decide("twice", "compensated", "--external-id", secondRefund)
	decide("replaced", "replace", "--by", "successor")
	cli.Must("reconcile", "--yes")
	w.Sim.Refund(part, 512)
	w.Shop.StartWorker()
	cli.Must("replay", "--key", "absent", "--key", "absent-usd", "--yes", "--reason", "the provider is back")
	cli.Run("replay", "--key", "declined-on-replay", "--yes", "--reason", "the last one").Expect(4)
	replaced.Key = "successor"
	w.Check(w.Shop.Place(t.Context(), replaced))
	w.AwaitIdle()
	decide("declined", "abandon")
	decide("declined-on-replay", "abandon")

	page := writePostMortem(t, cli, 0)
	for fate, sums := range ledgerSums(w, orders, began) {
		if got := page.sums(fate); got != sums.String() || got == "" {
			t.Errorf("%s: the page says %q, and the ledger %q", fate, got, sums)
		}
	}
	page.says("At risk: 12 dossiers, 660.21 EUR + 130.74 USD", "lost declined or cancelled 2 110.48 EUR",
		"taken on top of what was due, and given back 1 110.24 EUR", "went through under a new key 1 120.48 EUR",
		`12 App\PaymentException: upstream answered 503 for <reference>`, "support role postgres arbitrate ticket on unwanted", "abandon: unwanted",
		"compensated: refunded", "succeeded: absent, absent-usd")

	cli.Must("purge", "--key", "charged", "--yes")
	writePostMortem(t, cli, 0).says(`11 App\PaymentException: upstream answered 503`, "The errors of 1 dossier are no longer in the archive")

	address, err := url.Parse(w.URL)
	w.Check(err)
	address.User = url.User("stranger_" + strings.ToLower(rand.Text()))
	dbtest.Script(t, w.URL, fmt.Sprintf("CREATE ROLE %[1]s LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO %[1]s", address.User))
	noJournal := clitest.New(t, w.Shop.Config(shop.Settings{Database: address.String()}))
	writePostMortem(t, noJournal, 0).says("These sums lack the dossiers that reprise has closed")

	// With no answer from the provider, nothing may pass for recovered or lost.
	w.Sim.Close()
	page = writePostMortem(t, cli, 3)
	if settled := page.sums("charged already") + page.sums("recovered") + page.sums("refunded") + page.sums("lost"); settled != "" {
		t.Errorf("with no provider, the page settles %s", settled)
	}
}

func TestThePostMortemReadsAJournalOfVersion1(t *testing.T) {
	t.Parallel()
	fixture := func(name string) string {
		text, err := os.ReadFile(testkit.Path(t, "test", "released", "testdata", "v1", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	database := dbtest.Postgres(t)
	dbtest.Script(t, database, fixture("database.sql"))
	w := shoptest.New(t, shop.Options{Database: database})
	cli := clitest.New(t, fixture("reprise.yaml")).With("DATABASE_URL="+w.URL, "STRIPE_URL="+w.Sim.URL,
		"CARRIER_SECRET=secret", "EVENTS_SECRET=whsec_c2VjcmV0IG9mIHRoZSBldmVudHM=")
	// The provider as it was when the fixture was made: two charges of the outage, and one of the replay.
	for n, column := range []string{"created_at", "created_at", "updated_at"} {
		order := shoptest.Order(n + 1)
		made, err := time.Parse(time.DateTime, w.Value("SELECT "+column+" FROM idempotency_keys WHERE order_ref = '"+order.Reference+"'"))
		w.Check(err)
		w.Sim.Seed(simulator.Object{Reference: order.Reference, Amount: order.Amount, Created: made.Add(time.Second)})
	}
	page := writePostMortem(t, cli, 0, "--flow", "payments")
	for fate, want := range map[string]string{"charged already": "20.00 EUR", "recovered": "10.00 EUR", "lost": "10.00 EUR", "still open": "20.00 EUR"} {
		if got := page.sums(fate); got != want {
			t.Errorf("%s: %q, want %q", fate, got, want)
		}
	}
	page.says("abandon: pay-4", `6 App\PaymentException: `+shop.ErrTimeout.Error())
}
