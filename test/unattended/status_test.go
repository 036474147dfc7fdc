package unattended_test

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// has checks fields of a JSON line, by their raw text.
func has(t *testing.T, line clitest.Line, fields map[string]string) {
	t.Helper()
	for path, want := range fields {
		if got := line.Get(path).Raw; got != want {
			t.Errorf("%s is %s, want %s, in %s", path, got, want, line.Raw)
		}
	}
}

func (w *world) outage() {
	w.Charged(shoptest.Order(1), simulator.Paid)
	w.Failed(1, 2)
	w.Seed(shop.Leftover{Order: shoptest.Order(3), State: dossier.Succeeded, NoMessage: true},
		shop.Leftover{Order: shoptest.Order(4), State: dossier.FailedFinal, Age: 40 * time.Hour})
}

func checkOutage(t *testing.T, flow clitest.Line, retries string) {
	t.Helper()
	has(t, flow, map[string]string{
		"indicators.intentions": "4", "indicators.open_dossiers": "3", "states.unknown": "2", "states.in_progress": "0",
		"indicators.double_effects": "0", "indicators.oldest_in_progress_age_seconds": "0",
		`groups.#(code=="effect-confirmed").amounts`: `{"EUR":"10.00"}`,
		`failures.#(cause=="final").messages`:        "1", `failures.#(cause=="other").messages`: "2", "failures.0.retries": retries,
		// Neither this table nor a missing journal can tell these.
		"indicators.repeated_keys": "null", "indicators.blocked_intentions": "null", "indicators.oldest_outbox_event_age_seconds": "null",
		"indicators.recoveries": "null", "indicators.manual_recovery_ratio": "null", "indicators.last_reconciliation_age_seconds": "null",
	})
	for name, hours := range map[string]int{"oldest_unknown_age_seconds": 30, "oldest_message_age_seconds": 40} {
		if got := int(flow.Get("indicators."+name).Float()/3600 + 0.5); got != hours {
			t.Errorf("%s is %d hours, want %d", name, got, hours)
		}
	}
}

func TestStatusNeedsOnlyAReadOnlyRoleAndNoMigration(t *testing.T) {
	t.Parallel()
	w := unmigrated(t, shop.Options{}, shop.Settings{}, often)
	w.grant()
	w.outage()
	result := w.viewer.Must("status", "--json")
	checkOutage(t, result.Lines("flow")[0], "0")
	if spent := result.Lines("provider")[0]; int(spent.Get("requests").Int()) != w.Sim.Requests().Reads || spent.Get("mean_latency_seconds").Float() <= 0 {
		t.Errorf("the provider saw %+v, and status says %s", w.Sim.Requests(), spent.Raw)
	}
	has(t, result.Summary(), map[string]string{"firing": "0", "errors": "[]"})
	has(t, w.viewer.Must("status", "--cached", "--json").Lines("flow")[0], map[string]string{
		"indicators.unasked_dossiers": "3", "indicators.double_effects": "null", "indicators.unreachable_dossiers": "null", "groups": "[]"})
	for line := range strings.Lines(w.owner.Must("status").Says("n/a", "10.00 EUR").Stdout) {
		if len([]rune(line)) > 100 {
			t.Errorf("wider than a terminal: %s", line)
		}
	}
	w.want("0", "SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'reprise%'")

	// The journal now exists, and the viewer may not see it.
	w.owner.Must("migrate")
	checkOutage(t, w.viewer.Must("status", "--json").Lines("flow")[0], "0")

	w.viewer.Run("status", "--flow", "paymnts").Expect(2).Says(`did you mean "payments"`)
	w.viewer.With("DATABASE_URL="+w.URL+"&user=nobody_at_all").Run("status", "--json").Expect(1).Says("cannot connect").Summary()
	w.edit("flows:\n", "flows:\n  broken: {provider: stripe, intentions: {query: SELECT 1 AS key}}\n")
	w.viewer.Run("status").Expect(3).Says("It could not be read", "payments · 3 open dossiers")
}

func TestStatusOnMySQLWithAQueueThatCountsNoTries(t *testing.T) {
	t.Parallel()
	url := dbtest.MariaDB(t)
	if err := shop.Install(t.Context(), url, shoptest.Laravel); err != nil {
		t.Fatal(err)
	}
	w := unmigrated(t, shop.Options{Database: url, Queue: shoptest.Laravel}, shop.Settings{}, "")
	w.outage()
	checkOutage(t, w.owner.Must("status", "--json").Lines("flow")[0], "null")
}

func TestStatusCountsRecoveriesAndWhatTheKitTurnedAway(t *testing.T) {
	t.Parallel()
	w := newWorld(t, credits)
	w.outage()
	w.Charged(shoptest.Order(5), simulator.Paid)
	w.Failed(5, 5)
	w.Shop.StartWorker()
	w.operator.Must("reconcile", "--yes")
	w.operator.Must("replay", "--yes", "--reason", "test")
	w.operator.Must("arbitrate", "pay-4", "--decision", "abandon", "--yes", "--reason", "test")

	w.reserve("a", "unknown", "2 hours", ", aggregate => 'wallet-1'")
	w.reserve("b", "succeeded", "3 hours", "")
	w.sql(`SELECT reprise_kit.reserve('credits', key, fingerprint) FROM (VALUES ('a', 'f'), ('a', 'f'), ('b', 'f'), ('b', 'other')) calls(key, fingerprint);
		SELECT reprise_kit.reserve('credits', 'c', 'f', aggregate => 'wallet-1');
		SELECT reprise_kit.inbox('stock', 'm') FROM generate_series(1, 3)`)
	result := w.viewer.Must("status", "--json")
	flows := result.Lines("flow")
	has(t, flows[0], map[string]string{"indicators.recoveries": "4", "indicators.manual_recovery_ratio": "0.5", "indicators.open_dossiers": "0"})
	if median, p95 := flows[0].Get("indicators.convergence_median_seconds").Int(), flows[0].Get("indicators.convergence_p95_seconds").Int(); (median+1800)/3600 != 30 || p95/3600 != 40 {
		t.Errorf("median %d s and p95 %d s, want 30 and 40 hours", median, p95)
	}
	has(t, flows[1], map[string]string{"indicators.intentions": "2", "indicators.repeated_keys": "2", "indicators.neutralised_duplicates": "3",
		"indicators.refused_collisions": "1", "indicators.held_back_calls": "1", "indicators.recoveries": "0", "indicators.manual_recovery_ratio": "null", "failures": "null"})
	has(t, result.Summary(), map[string]string{"inbox": `{"messages":1,"duplicates":2}`})

	// As many duplicates as in any hour of the day before are no rise.
	w.sql(`UPDATE reprise_kit.intentions SET repeats = 30 WHERE key = 'a';
		UPDATE reprise_kit.intentions SET repeats = 30 * 24, repeated_at = now() - interval '2 hours' WHERE key = 'b'`)
	has(t, w.viewer.Must("status", "--json").Lines("flow")[1], map[string]string{"indicators.duplicates_recent": "30", "indicators.duplicates_usual": "30"})
}

func TestReplayPassesOnTheTrace(t *testing.T) {
	t.Parallel()
	const trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	application := newEndpoint(t)
	w := newWorld(t, strings.Replace(credits, "}}", "}, replay: {via: http, url: '"+application.url+"'}}", 1))
	w.reserve("a", "unknown", "2 hours", ", correlation_id => 'request-7', traceparent => '"+trace+"'")
	w.operator.Run("replay", "--flow", "credits", "--yes", "--reason", "test", "--wait", "1ms").Expect(4)
	application.mu.Lock()
	defer application.mu.Unlock()
	if got := application.headers; got.Get("X-Correlation-Id") != "request-7" || got.Get("Traceparent") != trace {
		t.Errorf("the application got %v", got)
	}
}

func TestMessagesOfNoFlowAreCountedOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "  refunds: {provider: stripe, queues: [{type: symfony, messages: [Refund], transports: {async: default}, fields: {key: key}}]}\n")
	w.Failed(1, 2)
	w.edit("ChargeOrder", "Renamed")
	has(t, w.viewer.Must("status", "--json").Summary(), map[string]string{"no_flow.#": "1", "no_flow.0.count": "2"})
	w.viewer.Must("status").Says("belong to no flow", "ChargeOrder")
	serve(w.daemon).await(`reprise_messages_without_flow{queue="messenger_messages"}`, 2)
}

func TestKitRowsOfNoFlowAreCounted(t *testing.T) {
	t.Parallel()
	w := newWorld(t, credits)
	w.sql("SELECT reprise_kit.reserve('s', 'k', 'f', flow => 'credtis'), reprise_kit.publish('order.paid', '{}')")
	has(t, w.viewer.Must("status", "--json").Summary(), map[string]string{"no_flow.#.type": `["credtis","order.paid"]`})
	w.viewer.Run("doctor").Says("published events have nowhere to go")
}

func TestARefusedEventIsAFinalFailureThatOnlyTheRelayCanDeliver(t *testing.T) {
	t.Parallel()
	receiver := newEndpoint(t)
	receiver.refuses.Store(true)
	w := newWorld(t, "outbox: {url: '"+receiver.url+"', secret: "+secret+"}\n")
	serve(w.daemon)
	w.sql("SELECT reprise_kit.publish('t', '{}', 'A', 'first')")
	w.await("failed", "SELECT state FROM reprise_kit.outbox")
	has(t, w.viewer.Must("status", "--json").Lines("flow")[1], map[string]string{`failures.#(cause=="final").messages`: "1", "indicators.blocked_intentions": "null"})
	w.operator.Run("arbitrate", "first", "--decision", "produced", "--yes", "--reason", "test").Expect(3).Says(`"abandon" closes`)
}
