package cases

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// oneOfEach seeds a payment that went through and one that did not.
func (i *incident) oneOfEach() {
	i.Failed(1, 2)
	i.Charged(order(1), simulator.Paid)
}

// recoverBoth takes the incident of oneOfEach to its end.
func (i *incident) recoverBoth() {
	i.T.Helper()
	i.expectCodes(map[string]string{"pay-1": "effect-confirmed", "pay-2": "effect-absent"})
	i.change("reconcile").Expect(0)
	i.expectOutcomes(i.change("replay").Expect(0), map[string]string{"pay-2": "succeeded"})
	i.AwaitIdle()
	expect(i, "effects", fmt.Sprint(i.Sim.Effects("CMD-1"), i.Sim.Effects("CMD-2")), "1 1")
	expect(i, "succeeded intentions", i.Value("SELECT count(psp_id) FROM idempotency_keys WHERE status = 'succeeded'"), "2")
	i.expectFailed()
	i.expectCodes(nil)
	i.cli.Must("audit", "verify")
}

func TestPreviewNeedsOnlySelectAndNoJournal(t *testing.T) {
	i := unmigrated(t, shop.Options{}, shop.Settings{})
	i.oneOfEach()
	role := "viewer_" + i.Value("SELECT current_database()")
	i.Exec("CREATE ROLE " + role + " LOGIN")
	i.Exec("GRANT SELECT ON idempotency_keys, messenger_messages TO " + role)
	i.edit("postgres://postgres@", "postgres://"+role+"@")
	before := i.tables()
	i.expectCodes(map[string]string{"pay-1": "effect-confirmed", "pay-2": "effect-absent"})
	expect(i, "tables", i.tables(), before)
	expect(i, "schemas named reprise", i.Value("SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'reprise%'"), "0")
	expect(i, "writes to the provider", i.Sim.Requests().Writes, 0)
}

func TestChangesAskForMigrateFirst(t *testing.T) {
	i := unmigrated(t, shop.Options{}, shop.Settings{})
	i.oneOfEach()
	before := i.tables()
	for _, command := range []string{"reconcile", "replay"} {
		i.change(command).Expect(1).Says("reprise migrate")
	}
	expect(i, "tables", i.tables(), before)
}

func TestAStrictGuardLetsAReplayRun(t *testing.T) {
	for _, via := range []string{"queue", "http"} {
		t.Run(via, func(t *testing.T) {
			i := stageWith(t, shop.Options{Guard: shop.GuardStrict}, shop.Settings{Via: via})
			i.Shop.StartWorker()
			i.Failed(1, 1)
			i.expectOutcomes(i.change("replay").Expect(0), map[string]string{"pay-1": "succeeded"})
		})
	}
}

func TestIntentionsFromAQuery(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	i.setFlow(`
    provider: stripe
    intentions:
      query: |
        SELECT k.idempotency_key AS key, k.order_ref AS reference, k.created_at, o.amount_cents AS amount_minor, 'EUR' AS currency,
               CASE WHEN k.psp_id IS NULL THEN 'unknown' ELSE 'succeeded' END AS state
        FROM idempotency_keys k JOIN orders o ON o.ref = k.order_ref
      lock: SELECT 1 FROM idempotency_keys WHERE idempotency_key = @key FOR UPDATE
      writes:
        succeeded: ["UPDATE idempotency_keys SET psp_id = @external_id, status = 'succeeded' WHERE idempotency_key = @key"]
    queues: [` + shop.Symfony{}.YAML() + `]
    replay: {via: queue}`)
	i.recoverBoth()
}

func TestAWriteThatTheQueryDoesNotShowIsUndone(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	i.setFlow(`
    provider: stripe
    intentions:
      query: SELECT idempotency_key AS key, order_ref AS reference, created_at, status AS state FROM idempotency_keys
      lock: SELECT 1 FROM idempotency_keys WHERE idempotency_key = @key FOR UPDATE
      writes:
        succeeded: ["UPDATE orders SET paid = true WHERE ref = @reference"]
    queues: [` + shop.Symfony{}.YAML() + `]`)
	before := i.tables()
	i.expectOutcomes(i.change("reconcile", "--key", "pay-1").Expect(3), map[string]string{"pay-1": "failed"})
	expect(i, "tables", i.tables(), before)
}

func TestReconcileIsSuggestedOnlyWhereItCanRecordASuccess(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	i.cli.Must("preview").Says("reprise reconcile --flow payments")

	i.setFlow(`
    provider: stripe
    intentions:
      query: SELECT idempotency_key AS key, order_ref AS reference, created_at, status AS state FROM idempotency_keys
    queues: [` + shop.Symfony{}.YAML() + `]`)
	result := i.cli.Must("preview").Says("reconcile cannot record what happened already", "reprise doctor")
	expect(i, "reconcile is suggested", strings.Contains(result.Stdout, "reprise reconcile"), false)
}

func TestStatesInTheApplicationsOwnWords(t *testing.T) {
	i := stage(t)
	i.Failed(1, 2)
	i.Charged(order(1), simulator.Paid)
	i.Exec("UPDATE idempotency_keys SET status = CASE idempotency_key WHEN 'pay-1' THEN 'résultat_inconnu' ELSE 'perdu' END")
	i.edit("unknown: unknown", "unknown: [inconnu, résultat_inconnu]")
	i.edit("succeeded: succeeded", "succeeded: [réussi, ok]")
	i.expectCodes(map[string]string{"pay-1": "effect-confirmed", "pay-2": "invalid-record"})
	i.change("reconcile").Expect(0)
	expect(i, "states", i.State("pay-1")+" "+i.State("pay-2"), "réussi perdu")
}

func TestAMessageWithNoKeyIsJoinedByMatch(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	i.edit("key: idempotencyKey, ", "match: orderRef, ")
	i.edit("        state: status\n", "        state: status\n        match: order_ref\n")
	i.recoverBoth()
}

func TestAnAmbiguousMatchIsNeverSent(t *testing.T) {
	i := stage(t)
	other := order(1)
	other.Key = "pay-1-again"
	i.Seed(shop.Leftover{Order: order(1)}, shop.Leftover{Order: other, NoMessage: true})
	i.edit("key: idempotencyKey, ", "match: orderRef, ")
	i.edit("        state: status\n", "        state: status\n        match: order_ref\n")
	expect(i, "the message's code", i.cli.Must("preview", "--json").ByKey("dossier", "code")[""], "invalid-record")
	i.change("replay").Expect(0)
	expect(i, "requests to charge", i.Sim.Requests().Writes, 0)
}

func TestAFlowWithNoIntentions(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	i.setFlow(`
    provider: stripe
    queues: [` + shop.Symfony{}.YAML() + `]
    replay: {via: queue}`)
	i.change("reconcile").Expect(0)
	i.expectFailed("pay-2")
	i.expectOutcomes(i.change("replay").Expect(0), map[string]string{"pay-2": "succeeded"})
	expect(i, "sends", i.sends(2), 1)
	i.expectCodes(nil)
}

func TestATableQueueOverHTTP(t *testing.T) {
	i := stageWith(t, shop.Options{Queue: shoptest.Table}, shop.Settings{Via: "http", Provider: "http", Canary: shoptest.Canary})
	i.edit("        command: command\n", "") // the body must come from the message
	i.oneOfEach()
	i.recoverBoth()
	expect(i, "requests", i.Shop.Requests(), 1)
}

func TestALostReplyIsOneRequest(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{Via: "http"})
	i.Failed(1, 3)
	// Not the first: net/http resends only on a connection that it has used before.
	i.Shop.Script("pay-2", shop.LoseReply)
	i.Shop.Script("pay-3", shop.LoseReply)
	i.expectOutcomes(i.change("replay").Expect(0), map[string]string{"pay-1": "succeeded", "pay-2": "succeeded", "pay-3": "succeeded"})
	expect(i, "requests", i.Shop.Requests(), 3)
}

func TestA200IsNotAResult(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{Via: "http"})
	i.Failed(1, 1)
	i.Shop.SetFault(shop.Swallow)
	i.expectOutcomes(i.change("replay", "--wait", "1s").Expect(4), map[string]string{"pay-1": "unknown"})
	i.expectFailed("pay-1")
}

// localFlow reads the shop's keys as events of one order, with no provider.
const localFlow = `
    provider: none
    quiet_period: 0s
    intentions:
      table: idempotency_keys
      retention: forever
      columns: {key: idempotency_key, state: status, created_at: created_at, updated_at: updated_at, aggregate: order_ref, sequence: amount_cents}
      writes: {succeeded: [], failed_retryable: []}
    queues:
      - {type: symfony, transports: {async: default}, fields: {key: idempotencyKey, aggregate: orderRef, sequence: amount}}
    replay: {via: queue}`

func event(sequence int64) shop.Order {
	return shop.Order{Key: fmt.Sprint("A-event-", sequence), Reference: "A", Amount: sequence, Currency: "EUR"}
}

func TestALateEventIsSupersededAndArchived(t *testing.T) {
	i := stage(t)
	i.setFlow(localFlow)
	i.Seed(shop.Leftover{Order: event(4)}, shop.Leftover{Order: event(5), State: "succeeded", NoMessage: true})
	i.Exec("UPDATE orders SET paid = true")
	body := i.Messages()[0].Body
	i.expectCodes(map[string]string{"A-event-4": "superseded"})
	i.change("replay").Expect(0)
	i.change("reconcile").Expect(0)
	i.expectFailed()
	expect(i, "deliveries", i.Shop.Deliveries("A-event-4"), 0)
	expect(i, "its state", i.State("A-event-4"), "unknown")
	expect(i, "the order is paid", i.Value("SELECT paid FROM orders"), "t")
	expect(i, "archived", i.Archived(i.URL, body), true)
	i.expectCodes(nil)
	i.expectOutcomes(i.change("reconcile").Expect(0), nil)
}

func TestALocalFlowReplaysInOrder(t *testing.T) {
	i := stage(t)
	i.setFlow(localFlow)
	// The later event failed first.
	i.Seed(shop.Leftover{Order: event(2), Age: 2 * shop.DefaultAge}, shop.Leftover{Order: event(1)})
	i.change("replay").Expect(0)
	var applied []string
	for _, object := range i.Sim.Objects("A") {
		applied = append(applied, fmt.Sprint(object.Amount))
	}
	expect(i, "order of the events", strings.Join(applied, " "), "1 2")
	expect(i, "look-ups", i.Sim.Requests().Reads, 0)
	i.expectCodes(nil)
}

func TestMessagesOfNoFlowAreNamed(t *testing.T) {
	i := stage(t)
	i.Failed(1, 1)
	i.edit(`[App\Message\ChargeOrder]`, `[App\Message\Other]`)
	i.cli.Must("preview").Says(shop.Class)
}

func TestAnUnreachableDatabaseIsOneLineWithNoPassword(t *testing.T) {
	t.Parallel()
	result := clitest.New(t, "version: 1\ndatabase: postgres://shop:hunter2@/shop?host="+t.TempDir()+
		"\nflows: {a: {provider: none, intentions: {table: t, retention: forever, columns: {key: k, state: s, created_at: c}}}}").Run("preview").Expect(1)
	if strings.Contains(result.Stderr, "hunter2") || strings.Count(strings.TrimSpace(result.Stderr), "\n") > 0 {
		t.Errorf("want one line, with no password, from %s", result)
	}
}
