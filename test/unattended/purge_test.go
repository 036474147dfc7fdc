package unattended_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

const (
	kitKeys = "SELECT string_agg(key, ' ' ORDER BY key) FROM reprise_kit.intentions"
	bodies  = "SELECT string_agg(event_id, ' ' ORDER BY event_id) FROM reprise_kit.webhooks WHERE body IS NOT NULL"
)

// counts maps each kind to "count spared".
func counts(result clitest.Result) map[string]string {
	found := map[string]string{}
	for _, line := range result.Lines("purge") {
		found[line.Text("kind")] = line.Text("count") + " " + line.Text("spared")
	}
	return found
}

func (w *world) webhook(id, reference, age string) {
	w.sql(fmt.Sprintf(`INSERT INTO reprise_kit.webhooks (id, source, event_id, body, body_hash, content_hash, content_type, fields, mapping_version, flow, reference, received_at)
		VALUES ('carrier:%[1]s', 'carrier', '%[1]s', 'card 4242', '', '', '', '{}', '', 'credits', '%[2]s', now() - interval '%[3]s')`, id, reference, age))
}

func TestRetentionSparesWhatAnOpenDossierNeeds(t *testing.T) {
	t.Parallel()
	w := unmigrated(t, shop.Options{}, shop.Settings{}, `  credits:
    provider: stripe
    retention: 30d
    intentions: {kit: true, retention: 60d}
    queues: [{type: table, table: commands, fields: {key: key}, live: "SELECT id, payload FROM waiting"}]
`+carrier)
	w.sql(`CREATE TABLE commands (id serial, payload text, error text, failed_at timestamptz DEFAULT now()); CREATE TABLE waiting (id serial, payload text);
		INSERT INTO commands (payload) VALUES ('{"key": "failed-message"}'); INSERT INTO waiting (payload) VALUES ('{"key": "live-message"}');
		GRANT SELECT ON commands, waiting TO PUBLIC`)
	w.migrate()
	w.sql(`INSERT INTO reprise_kit.intentions (scope, key, fingerprint, state, holder, reference, created_at, updated_at)
		SELECT 'credits', 'old-' || n, '', (ARRAY['succeeded', 'failed_final'])[1 + n % 2], '', 'old-' || n, now() - interval '61 days', now() - interval '61 days'
		FROM generate_series(1, 2500) n`)
	for key, more := range map[string]string{"failed-message": "", "live-message": "", "repeated": "",
		"same-reference": ", reference => 'CMD-9'", "same-aggregate": ", aggregate => 'wallet-1'"} {
		w.reserve(key, "succeeded", "90 days", more)
	}
	w.reserve("open", "unknown", "90 days", ", reference => 'CMD-9', aggregate => 'wallet-1'")
	w.reserve("young", "succeeded", "59 days", "")
	w.sql("SELECT reprise_kit.reserve('credits', 'repeated', 'f')")
	w.webhook("old", "CMD-1", "31 days")
	w.webhook("young", "CMD-1", "29 days")
	w.webhook("open", "CMD-9", "31 days")
	w.webhook("undelivered", "CMD-1", "31 days")
	w.sql("INSERT INTO reprise_kit.outbox (id, source, topic, state) VALUES ('carrier:undelivered', 'carrier', 'carrier', 'failed')")

	check := func(result clitest.Result) {
		t.Helper()
		if got := counts(result); got["intentions"] != "2500 4" || got["webhook_bodies"] != "1 2" {
			t.Errorf("got %v", got)
		}
	}
	check(w.viewer.Must("purge", "--dry-run", "--json"))
	w.operator.Run("purge").Expect(2).Says("--yes")
	w.want("2507 0", "SELECT concat_ws(' ', count(*), (SELECT count(*) FROM reprise.runs)) FROM reprise_kit.intentions")

	check(w.operator.Must("purge", "--yes", "--json"))
	w.want("failed-message live-message open repeated same-aggregate same-reference young", kitKeys)
	w.want("open undelivered young", bodies)
	w.want("4 4", "SELECT concat_ws(' ', count(*), (SELECT count(*) FROM reprise_kit.webhooks)) FROM reprise.journal WHERE event = 'purged'")
	w.viewer.Must("audit", "verify")
	w.viewer.Must("runs", "1").Says("purge")

	before := w.Value(record)
	w.operator.Must("purge", "--yes").Says("nothing to erase")
	w.want(before, record)
}

func TestRetentionShorterThanAReplayIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "    retention: forever\n  credits: {provider: stripe, converge_within: 1h, intentions: {kit: true}}\n")
	w.reserve("old", "succeeded", "90 days", "")
	w.operator.Must("purge", "--yes").Says("Nothing expires")
	w.edit("kit: true", "kit: true, retention: 23h")
	w.operator.Run("purge", "--yes").Expect(2).Says("line ", "the life of a key at its provider", "at least 1d")
	w.edit("23h", "24h")
	w.edit("forever", "2d")
	w.operator.Run("purge", "--yes").Expect(2).Says("converge_within", "at least 3d")
	w.want("old", kitKeys)
}

// shortLived has windows as short as they can be, since the journal cannot be backdated.
func shortLived(t *testing.T) *world {
	w := unmigrated(t, shop.Options{}, shop.Settings{Provider: "http"}, "    retention: 1ms\n    stale_after: 1ms\n")
	w.edit("converge_within: 72h", "converge_within: 1ms")
	w.edit("    key_lifetime: 24h\n", "")
	w.migrate()
	return w
}

func TestMessageThatTwoDossiersNameStaysWhileOneIsOpen(t *testing.T) {
	t.Parallel()
	w := shortLived(t)
	w.Charged(shoptest.Order(1), simulator.Paid)
	w.Failed(1, 1)
	w.edit("key: idempotencyKey", "key: wrongPath")
	w.edit("    retention:", "    lookback: 1ms\n    retention:")
	w.sql("CREATE TABLE copy AS TABLE messenger_messages")
	w.operator.Must("arbitrate", "messenger_messages#1", "--decision", "abandon", "--yes", "--reason", "it has no key")
	w.edit("wrongPath", "idempotencyKey")
	w.sql("INSERT INTO messenger_messages TABLE copy")
	w.operator.Must("reconcile", "--yes", "--key", "pay-1")
	w.sql("UPDATE idempotency_keys SET status = 'unknown'")
	w.want("1", "SELECT count(*) FROM reprise.archive")
	w.operator.Must("purge", "--yes")
	w.want("1", "SELECT count(*) FROM reprise.archive")
	w.sql("UPDATE idempotency_keys SET status = 'succeeded'")
	w.operator.Must("purge", "--yes")
	w.want("0", "SELECT count(*) FROM reprise.archive")
	w.viewer.Must("audit", "verify")
}

func TestArchiveExpiresExceptForAnOpenDossier(t *testing.T) {
	t.Parallel()
	w := shortLived(t)
	for n := 1; n <= 3; n++ {
		w.Charged(shoptest.Order(n), simulator.Paid)
	}
	w.Failed(1, 3)
	messages := w.Messages()
	w.operator.Must("reconcile", "--yes")
	w.sql("UPDATE idempotency_keys SET status = 'unknown' WHERE idempotency_key = 'pay-2'")
	if got := counts(w.operator.Must("purge", "--yes", "--json"))["archived_messages"]; got != "2 1" {
		t.Errorf("erased and spared: %s", got)
	}
	for _, m := range messages {
		if w.Archived(w.URL, m.Body) != (m.Key == "pay-2") {
			t.Errorf("the message of %s is wrongly kept or erased", m.Key)
		}
	}
	w.want("3", "SELECT count(*) FROM idempotency_keys")
	w.viewer.Must("audit", "verify")
	w.operator.Run("rollback", "1", "--yes", "--reason", "test").Expect(3).Says("no longer in the archive")
	w.want("succeeded", "SELECT status FROM idempotency_keys WHERE idempotency_key = 'pay-1'")
}

func TestPurgeOfOneKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t, credits+carrier+"outbox: {url: 'http://127.0.0.1:1', secret: "+secret+"}\n")
	w.Charged(shoptest.Order(1), simulator.Paid)
	w.Charged(shoptest.Order(2), simulator.Paid)
	w.Failed(1, 3)
	messages := w.Messages()
	w.operator.Must("reconcile", "--yes")
	purge := func(args ...string) clitest.Result {
		return w.operator.Run(append([]string{"purge", "--yes", "--key"}, args...)...)
	}
	purge("pay-3").Expect(2).Says("is open (effect-absent)")
	purge("pay-9").Expect(2).Says("no dossier")
	purge("").Expect(2).Says("not empty")
	w.operator.Must("arbitrate", "pay-3", "--decision", "abandon", "--yes", "--reason", "test")
	purge("pay-1").Expect(0)
	purge("pay-3").Expect(0)
	for _, m := range messages {
		if w.Archived(w.URL, m.Body) != (m.Key == "pay-2") {
			t.Errorf("the message of %s is wrongly kept or erased", m.Key)
		}
	}
	w.viewer.Must("show", "pay-1", "--payload")
	w.viewer.Must("audit", "list", "--key", "pay-1").Says("purged")

	// The same key in another flow, with a command and webhooks.
	w.reserve("pay-2", "succeeded", "1 hour", ", reference => 'CMD-20'")
	w.reserve("running", "in_progress", "1 second", "")
	w.webhook("its", "CMD-20", "1 hour")
	w.webhook("another", "CMD-21", "1 hour")
	purge("pay-2").Expect(2).Says("choose one with --flow")
	purge("running").Expect(2).Says("in-flight")
	purge("pay-2", "--flow", "credits").Expect(0)
	w.want("running", kitKeys+" WHERE command IS NOT NULL")
	w.want("another", bodies)
	w.want("1", "SELECT count(*) FROM reprise.archive")
	w.sql("CREATE TABLE answer AS SELECT outcome FROM reprise_kit.reserve('credits', 'pay-2', 'f')")
	w.want("succeeded", "SELECT outcome FROM answer")

	w.sql(`SELECT reprise_kit.publish('t', '{"card": 4242}', id => 'evt')`)
	purge("evt").Expect(2)
	w.sql("UPDATE reprise_kit.outbox SET state = 'delivered'")
	purge("evt").Expect(0)
	w.want("0", "SELECT count(payload) FROM reprise_kit.outbox")
	if export := w.viewer.Must("audit", "export", "--json").Stdout; strings.Contains(export, "card") {
		t.Errorf("the journal holds a payload: %s", export)
	}
	w.viewer.Must("audit", "verify")
}

func TestRetentionCountsFromAReconciliation(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "  credits: {provider: stripe, intentions: {kit: true, retention: 7d}}\n")
	w.reserve("late", "unknown", "8 days", "")
	w.reserve("old", "succeeded", "8 days", "")
	w.Sim.Seed(simulator.Object{Reference: "late", Amount: 1000, Created: time.Now().Add(-8 * 24 * time.Hour)})
	w.operator.Must("reconcile", "--yes")
	w.operator.Must("purge", "--yes")
	w.want("late succeeded", "SELECT string_agg(key || ' ' || state, ',') FROM reprise_kit.intentions")
}

func TestAWebhookThatMayBeAnOpenDossiersIsSpared(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "  credits: {provider: stripe, retention: 7d, intentions: {kit: true}}\n"+carrier)
	w.reserve("open", "unknown", "9 days", "")
	w.webhook("earlier", "", "10 days")
	w.webhook("since", "", "8 days")
	w.sql("UPDATE reprise_kit.webhooks SET reference = NULL, external_id = 'pi_' || event_id")
	w.operator.Must("purge", "--yes")
	w.want("since", bodies)
}

func TestPurgeOfOneKeyKeepsToItsScope(t *testing.T) {
	t.Parallel()
	w := newWorld(t, credits+carrier)
	w.sql(`SELECT reprise_kit.finish(s, 'k', holder, 'succeeded') FROM unnest('{a,b}'::text[]) s, reprise_kit.reserve(s, 'k', 'f', reference => 'CMD-' || s)`)
	w.webhook("a", "CMD-a", "1 day")
	w.webhook("b", "CMD-b", "1 day")
	w.sql("UPDATE reprise_kit.webhooks SET key = 'k'")
	w.operator.Must("purge", "--key", "k", "--scope", "a", "--yes", "--reason", "test")
	w.want("b", bodies)
}
