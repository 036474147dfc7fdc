package cases

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// hold is what "messenger:consume failed" leaves when it is killed in the middle of a message.
func (i *incident) hold(n int, ago string) {
	i.T.Helper()
	i.Exec(`UPDATE messenger_messages SET delivered_at = (now() AT TIME ZONE 'UTC') - interval '` + ago + `'
		WHERE body LIKE '%` + order(n).Key + `%'`)
}

func TestADeadWorkersHoldEndsAndCountsAsATry(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{QuietPeriod: time.Hour})
	i.Shop.StartWorker()
	i.Failed(1, 4)
	i.hold(1, "1 minute")
	i.hold(2, "30 minutes")
	i.hold(3, "2 hours")
	i.hold(4, "2 hours")
	i.expectCodes(map[string]string{
		"pay-1": "in-flight", "pay-2": "too-recent", "pay-3": "effect-absent", "pay-4": "effect-absent",
	})

	i.change("arbitrate", "pay-4", "--decision", "abandon").Expect(0)
	i.expectOutcomes(i.change("replay", "--key", "pay-3").Expect(0), map[string]string{"pay-3": "succeeded"})
	i.AwaitIdle()
	expect(i, "sends", i.sends(4), 1)
	expect(i, "rows left", i.Value("SELECT count(*) FROM messenger_messages"), "2")
}

func TestWorkersAreNotifiedAgainWhileAHandBackWaits(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{})
	i.Failed(1, 1)
	listener, err := pgx.Connect(t.Context(), i.URL)
	i.Check(err)
	defer func() { _ = listener.Close(context.Background()) }()
	_, err = listener.Exec(t.Context(), "LISTEN messenger_messages")
	i.Check(err)

	replay := i.cli.Start(changing("replay", "--key", "pay-1", "--wait", "2m")...)
	patience, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	// The first is the hand-back's own.
	for range 2 {
		heard, err := listener.WaitForNotification(patience)
		i.Check(err)
		expect(i, "the queue that is notified", heard.Payload, "default")
	}
	i.Shop.StartWorker()
	i.expectOutcomes(replay.Wait().Expect(0), map[string]string{"pay-1": "succeeded"})
}

func TestShowSaysWhenErrorsAreMissing(t *testing.T) {
	i := stage(t)
	i.Failed(1, 1)
	const note = "the others may have differed"
	shown := func() string { return strings.Join(strings.Fields(i.cli.Must("show", "pay-1").Stdout), " ") }
	expect(i, "a note on a message with one try", strings.Contains(shown(), note), false)
	i.hold(1, "2 hours")
	expect(i, "a note on a try that left no error", strings.Contains(shown(), note), true)
}

func TestPurgeDeletesTheRowsThatClosingLeavesOnMySQL(t *testing.T) {
	url := dbtest.MariaDB(t)
	if err := shop.Install(t.Context(), url, shop.Symfony{}); err != nil {
		t.Fatal(err)
	}
	i := stageWith(t, shop.Options{Database: url}, shop.Settings{Journal: dbtest.Postgres(t)})
	i.Failed(1, 2)
	i.Charged(order(1), simulator.Paid)
	i.change("reconcile").Expect(0)
	const rows = "SELECT count(*) FROM messenger_messages"
	expect(i, "rows after reconcile", i.Value(rows), "2")

	i.cli.Must("purge", "--dry-run").Says("closed rows")
	expect(i, "rows after a dry run", i.Value(rows), "2")
	i.change("purge").Expect(0)
	expect(i, "rows after purge", i.Value(rows), "1")
	i.expectCodes(map[string]string{"pay-2": "effect-absent"})
	i.cli.Must("audit", "verify")
}
