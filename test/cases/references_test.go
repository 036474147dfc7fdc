package cases

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

func TestAKeyDoesNotStandInForAReferenceThatNoRecordGives(t *testing.T) {
	for name, c := range map[string]struct {
		left     shop.Leftover
		unmapped string
	}{
		"a message with no intention":  {shop.Leftover{Order: order(1), NoIntention: true}, "reference: orderRef, "},
		"an intention with no message": {shop.Leftover{Order: order(1), NoMessage: true}, "        reference: order_ref\n"},
	} {
		t.Run(name, func(t *testing.T) {
			i := stageWith(t, shop.Options{}, shop.Settings{Via: "http"})
			i.Seed(c.left)
			i.Charged(order(1), simulator.Paid)
			i.edit(c.unmapped, "")
			i.expectCodes(map[string]string{"pay-1": "unverifiable"})
			i.cli.Must("show", "pay-1").Says("no record gives its reference")
		})
	}
}

func TestThePaddingOfACharColumnIsNoPartOfAKeyOrAReference(t *testing.T) {
	i := stage(t)
	i.oneOfEach()
	i.Exec("ALTER TABLE idempotency_keys ALTER idempotency_key TYPE char(36), ALTER order_ref TYPE char(12)")
	i.edit("reference: orderRef, ", "")
	i.edit("table: idempotency_keys", `table: '"public"."idempotency_keys"'`)
	i.expectCodes(map[string]string{"pay-1": "effect-confirmed", "pay-2": "effect-absent"})
	i.expectOutcomes(i.change("reconcile").Expect(0), map[string]string{"pay-1": "succeeded", "pay-2": "succeeded"})
	i.expectFailed("pay-2")
}

func TestAnotherSpellingOfAUUIDIsNotAnotherKey(t *testing.T) {
	const first, second = "aaaaaaaa-0000-4000-8000-000000000001", "aaaaaaaa-0000-4000-8000-000000000002"
	dashless := strings.ReplaceAll(second, "-", "")
	i := stageWith(t, shop.Options{}, shop.Settings{Via: "http"})
	for n, keys := range [][2]string{{first, strings.ToUpper(first)}, {second, dashless}} {
		row := order(n + 1)
		message := order(n + 1)
		row.Key = keys[0]
		message.Key = keys[1]
		i.Seed(shop.Leftover{Order: row, NoMessage: true}, shop.Leftover{Order: message, NoIntention: true})
	}
	i.Exec("ALTER TABLE idempotency_keys ALTER idempotency_key TYPE uuid USING idempotency_key::uuid")
	i.Exec("UPDATE messenger_messages SET queue_name = 'default' WHERE body LIKE '%AAAAAAAA%'")
	codes := i.cli.Must("preview", "--json").ByKey("dossier", "code")
	expect(i, "the intention whose message is live", codes[first], "in-flight")
	expect(i, "the intention whose message has failed", codes[second], "effect-absent")
}

func TestAnIntentionWithNoKeyStillHoldsItsReference(t *testing.T) {
	i := stage(t)
	i.Failed(1, 1)
	i.Exec("ALTER TABLE idempotency_keys DROP CONSTRAINT idempotency_keys_pkey, ALTER idempotency_key DROP NOT NULL")
	i.Exec("CREATE TABLE twin AS TABLE idempotency_keys")
	i.Exec("UPDATE twin SET idempotency_key = NULL")
	i.Exec("INSERT INTO idempotency_keys TABLE twin")
	i.expectCodes(map[string]string{"pay-1": "shared-reference", "": "invalid-record"})
}

func TestTwoFlowsNeverSendOneReference(t *testing.T) {
	const columns = "columns: {key: idempotency_key, state: status, reference: order_ref, created_at: created_at, command: command}"
	for name, c := range map[string]struct{ source, code string }{
		"a flow of messages alone":      {"queues: [{type: table, table: commands, fields: {key: key, reference: ref}}]", "shared-reference"},
		"the same key in another table": {"intentions: {table: others, " + columns + "}", "shared-reference"},
		"the same row":                  {"intentions: {table: idempotency_keys, " + columns + "}", "effect-absent"},
	} {
		t.Run(name, func(t *testing.T) {
			i := stageWith(t, shop.Options{}, shop.Settings{Via: "http"})
			i.Failed(1, 2)
			i.Exec("CREATE TABLE others AS SELECT * FROM idempotency_keys WHERE order_ref = 'CMD-2'")
			i.Exec(`CREATE TABLE commands AS SELECT 1 AS id, '{"key": "other", "ref": "CMD-2"}' AS payload, now() - interval '1 day' AS failed_at`)
			i.edit("flows:\n", "flows:\n  second: {provider: stripe, replay: {via: http, url: '"+i.Shop.URL+"'}, "+c.source+"}\n")
			expect(i, "the code", i.cli.Must("preview", "--flow", "payments", "--json").ByKey("dossier", "code")["pay-2"], c.code)
			planned := map[string]int{}
			for _, line := range i.change("replay", "--dry-run").Expect(0).Lines("planned") {
				planned[line.Text("reference")]++
			}
			expect(i, "sends of CMD-1", planned["CMD-1"], 1)
			expect(i, "sends of CMD-2", planned["CMD-2"], map[string]int{"effect-absent": 1}[c.code])
		})
	}
}

func TestAnIndeterminateCauseIsSeenAtTheEndOfALongTrace(t *testing.T) {
	trace := "wrapped\n" + strings.Repeat("\tat com.shop.Pay.run(Pay.java:12)\n", 200) + "Caused by: ApiException: api_error\n" + strings.Repeat("\tat more\n", 200)
	i := stageWith(t, shop.Options{Queue: shoptest.Table}, shop.Settings{})
	i.Seed(shop.Leftover{Order: order(1), Error: trace}, shop.Leftover{Order: order(2)}, shop.Leftover{Order: order(3), Error: trace[:5000]})
	i.Exec("ALTER TABLE idempotency_keys ADD last_error text")
	i.Exec("UPDATE idempotency_keys SET last_error = '" + trace + "' WHERE order_ref = 'CMD-2'")
	i.edit("        state: status\n", "        state: status\n        error: last_error\n")
	i.expectCodes(map[string]string{"pay-1": "indeterminate-error", "pay-2": "indeterminate-error", "pay-3": "effect-absent"})
}

func TestAFilterDoesNotHideAFailedLookUp(t *testing.T) {
	i := stage(t)
	i.Failed(1, 2)
	i.Sim.SetReads(simulator.ReadFault{Status: 401})
	i.cli.Run("preview", "--all", "--code", "duplicate-effect").Expect(3).Says("2 dossiers could not be looked up")
	i.change("replay", "--class", "replayable").Expect(3)
	i.change("reconcile", "--class", "converged").Expect(3)
}

func TestABrokenFlowStopsNoOther(t *testing.T) {
	i := stage(t)
	i.Seed(shop.Leftover{Order: order(1), Age: 3 * time.Hour}, shop.Leftover{Order: order(2), Age: shop.DefaultAge})
	i.Charged(order(2), simulator.Paid)
	i.edit("flows:\n", "flows:\n  broken: {provider: stripe, intentions: {query: SELECT * FROM gone}}\n")
	i.cli.Run("preview").Expect(2).Says("pay-1", "A flow was left out", "gone")
	i.cli.Run("show", "CMD-1").Expect(2).Says("effect-absent", "gone")
	i.change("reconcile").Expect(2).Says("gone")
	expect(i, "the paid one", i.State("pay-2"), "succeeded")
}
