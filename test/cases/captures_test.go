package cases

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
)

// failDuringOutage lets the shop's own worker fail these orders, so long ago that the provider's keys have expired.
func (i *incident) failDuringOutage(ago time.Duration, behaviour simulator.Behaviour, orders ...shop.Order) {
	i.T.Helper()
	i.Shop.Rewind(ago)
	i.Sim.Rewind(ago)
	defer i.Shop.Rewind(0)
	defer i.Sim.Rewind(0)
	for _, o := range orders {
		i.Sim.Script(o.Reference, behaviour)
		i.Check(i.Shop.Place(i.T.Context(), o))
		_, err := i.Shop.WorkOnce()
		i.Check(err)
	}
}

// recoverAll does all that needs no decision, with a worker running.
func (i *incident) recoverAll() {
	i.T.Helper()
	i.Shop.StartWorker()
	i.cli.Must(changing("reconcile")...)
	i.cli.Must(changing("replay", "--limit", "200")...)
	i.AwaitIdle()
}

// received is the money that the ledger shows for a reference.
func (i *incident) received(reference string) (total int64) {
	for _, o := range i.Sim.Objects(reference) {
		total += o.Received()
	}
	return total
}

// authorise seeds an authorisation of six days ago, which lapses at the given time from now.
func (i *incident) authorise(o shop.Order, amount int64, left time.Duration) shop.Order {
	o.Payment = i.Sim.Seed(simulator.Object{
		Reference: o.Reference, Amount: amount, Status: simulator.Authorized, CaptureIsTheEffect: true,
		Created: time.Now().AddDate(0, 0, -6), Expires: time.Now().Add(left),
	})
	return o
}

func TestAnOutageOfCaptures(t *testing.T) {
	i := stageWith(t, shop.Options{Effect: shop.Capture}, shop.Settings{})
	const week = 7 * 24 * time.Hour
	// Each order is for 10.00 EUR.
	stories := []struct {
		orders     int
		authorised int64
		left       time.Duration
		outage     simulator.Behaviour
		// capturedByHand is what staff took in the dashboard afterwards.
		capturedByHand int64
		code           string
		received       int64
	}{
		{50, 1000, week, simulator.DropReply, 0, "effect-confirmed", 1000},
		{70, 1000, week, simulator.Unavailable, 0, "effect-absent", 1000},
		{20, 1500, week, simulator.DropReply, 0, "effect-confirmed", 1000},
		{30, 1500, week, simulator.Unavailable, 0, "effect-absent", 1000},
		{10, 1000, week, simulator.Unavailable, 600, "amount-mismatch", 600},
		{20, 1000, -time.Hour, simulator.Unavailable, 0, "provider-refused", 0},
	}
	codes := map[string]string{}
	due := map[string]int64{}
	for _, story := range stories {
		for range story.orders {
			o := i.authorise(order(len(codes)+1), story.authorised, story.left)
			i.failDuringOutage(shop.DefaultAge, story.outage, o)
			if story.capturedByHand > 0 {
				i.Sim.Capture(o.Payment, story.capturedByHand)
			}
			codes[o.Key] = story.code
			due[o.Reference] = story.received
		}
	}
	expect(i, "failed messages", len(i.FailedKeys()), 200)
	i.expectCodes(codes)

	i.recoverAll()
	for reference, amount := range due {
		expect(i, "received for "+reference, i.received(reference), amount)
	}
	expect(i, "needless captures", i.Sim.Tally().Seconds, 0)
	expect(i, "receipts", i.Value("SELECT count(*) || ' ' || count(DISTINCT order_ref) FROM receipts"), "170 170")
	maps.DeleteFunc(codes, func(_, code string) bool { return code == "effect-confirmed" || code == "effect-absent" })
	i.expectCodes(codes)
	i.cli.Must("doctor").Says("is found by its reference")
}

func TestAnAuthorisationAboutToLapseIsShownAndGoesFirst(t *testing.T) {
	i := stageWith(t, shop.Options{Effect: shop.Capture}, shop.Settings{})
	older := i.authorise(order(1), 1000, 72*time.Hour)
	urgent := i.authorise(order(2), 1000, 3*time.Hour)
	i.Seed(shop.Leftover{Order: older}, shop.Leftover{Order: urgent, Age: time.Hour})
	deadline := i.Sim.Objects(urgent.Reference)[0].Expires.UTC()
	alert := func() string {
		for _, line := range i.cli.Run("status", "--json").Lines("alert") {
			if line.Text("alert") == "authorisation-expiring" {
				return line.Text("detail")
			}
		}
		return ""
	}

	expect(i, "deadline", i.cli.Must("preview", "--json").ByKey("dossier", "deadline")[urgent.Key], deadline.Format(time.RFC3339))
	i.cli.Must("preview").Says("Authorised and not captured", deadline.Format("15:04"))
	i.cli.Must("preview", "--csv", "dossiers.csv")
	sheet, err := os.ReadFile(filepath.Join(i.cli.Dir, "dossiers.csv"))
	i.Check(err)
	expect(i, "the deadline is in the CSV", strings.Contains(string(sheet), ","+deadline.Format(time.DateTime)+","), true)
	i.cli.Must("show", urgent.Key).Says("capture before", urgent.Payment+" (requires_capture)")
	expect(i, "alert", alert(), "1 authorisation will lapse within a day, unless captured.")

	i.Shop.StartWorker()
	i.expectOutcomes(i.change("replay", "--limit", "1"), map[string]string{urgent.Key: "succeeded"})
	expect(i, "alert after the capture", alert(), "")
}

func TestAFlowOfChargesThatMeetsAnAuthorisationNamesTheSetting(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{})
	i.Failed(1, 1)
	i.Charged(order(1), simulator.Authorized)
	i.expectCodes(map[string]string{"pay-1": "provider-pending"})
	i.cli.Must("show", "pay-1", "--json").Says("waits to be captured", "action: capture")
}

// The capture never reached the provider, so its key would protect nothing.
func TestARecentKeyDoesNotCaptureAnOrderThatWasPaidAnotherWay(t *testing.T) {
	i := stageWith(t, shop.Options{Effect: shop.Capture}, shop.Settings{Via: "http"})
	o := i.Authorised(order(1))
	i.Seed(shop.Leftover{Order: o, Age: time.Hour})
	i.expectCodes(map[string]string{o.Key: "effect-absent"})
	i.Sim.Seed(simulator.Object{Reference: o.Reference, Amount: o.Amount})
	i.expectCodes(map[string]string{o.Key: "unverifiable"})
}
