package cases

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// payouts is a shop whose failed message carries orders 1 to 3. Its handler pays those whose row does not say succeeded.
type payouts struct {
	*incident
	runs atomic.Int32
	// down is the number of an order that the handler fails to pay, or 0.
	down atomic.Int32
}

const payoutsQueue = `{type: table, table: failed_payouts, fields: {key: "%s.key", amount_minor: "%[1]s.amount"},
        live: "SELECT id, payload FROM payouts", requeue: "INSERT INTO payouts (payload) VALUES (@payload)",
        take_back: "DELETE FROM payouts WHERE id = @live_id"}`

// stagePayouts maps the key under a path such as "items.*".
func stagePayouts(t *testing.T, via, path string) *payouts {
	p := &payouts{incident: stageWith(t, shop.Options{}, shop.Settings{Via: via})}
	var items []string
	for n := 1; n <= 3; n++ {
		p.Seed(shop.Leftover{Order: order(n), NoMessage: true})
		items = append(items, fmt.Sprintf(`{"n": %d, "key": "%s", "amount": 1000}`, n, order(n).Key))
	}
	dbtest.Script(t, p.URL, `CREATE TABLE payouts (id serial, payload text);
		CREATE TABLE failed_payouts (id serial, payload text, failed_at timestamptz);
		INSERT INTO failed_payouts (payload, failed_at)
		VALUES ('{"items": [`+strings.Join(items, ", ")+`]}', now() - interval '30 hours')`)
	p.edit(shop.Symfony{}.YAML(), fmt.Sprintf(payoutsQueue, path))
	if via == "http" {
		endpoint := httptest.NewServer(http.HandlerFunc(p.handle))
		t.Cleanup(endpoint.Close)
		p.edit(p.Shop.URL, endpoint.URL)
	}
	return p
}

func (p *payouts) handle(w http.ResponseWriter, request *http.Request) {
	p.runs.Add(1)
	var message struct{ Items []struct{ N int } }
	if err := json.NewDecoder(request.Body).Decode(&message); err != nil {
		p.T.Error(err)
	}
	for _, item := range message.Items {
		o := order(item.N)
		switch {
		case p.State(o.Key) == "succeeded":
		case int(p.down.Load()) == item.N:
			w.WriteHeader(http.StatusUnprocessableEntity)
			return
		default:
			p.Sim.Seed(simulator.Object{Reference: o.Reference, Amount: o.Amount, Currency: o.Currency})
		}
	}
}

func each(value string) map[string]string {
	return map[string]string{"pay-1": value, "pay-2": value, "pay-3": value}
}

// expectFailed also expects that no message is live.
func (p *payouts) expectFailed(failed int) {
	p.T.Helper()
	got := p.Value("SELECT (SELECT count(*) FROM failed_payouts) || ' ' || (SELECT count(*) FROM payouts)")
	expect(p.incident, "failed and live messages", got, fmt.Sprint(failed, 0))
}

func (p *payouts) expectEachPaidOnce() {
	p.T.Helper()
	expect(p.incident, "the ledger", p.Sim.Tally().Seconds, 0)
	for n := 1; n <= 3; n++ {
		expect(p.incident, "the state of "+order(n).Key, p.State(order(n).Key), "succeeded")
	}
	p.expectFailed(0)
	p.expectCodes(map[string]string{})
	p.cli.Must("audit", "verify")
}

func TestAMessageOfSeveralItemsIsSentOnceAndOnlyWhole(t *testing.T) {
	p := stagePayouts(t, "http", "items.*")
	p.expectCodes(each("effect-absent"))
	p.cli.Run("doctor").Says("key, amount_minor found in 1 message")
	p.cli.Run("replay", "--key", "pay-2", "--yes", "--reason", "a test").Says("other items of its message are not selected")
	p.cli.Run("replay", "--limit", "2", "--yes", "--reason", "a test").Says("more items than --limit")
	expect(p.incident, "runs of the handler", p.runs.Load(), 0)

	p.expectOutcomes(p.change("replay", "--limit", "3").Expect(0), each("succeeded"))
	expect(p.incident, "runs of the handler", p.runs.Load(), 1)
	p.expectEachPaidOnce()
}

func TestItemsThatFailHalfWayKeepTheirMessageUntilResumed(t *testing.T) {
	p := stagePayouts(t, "http", "items.*")
	p.down.Store(2)
	outcomes := map[string]string{"pay-1": "succeeded", "pay-2": "failed", "pay-3": "failed"}
	p.expectOutcomes(p.change("replay", "--limit", "3", "--wait", "5s").Expect(4), outcomes)
	p.down.Store(0)
	p.expectCodes(each("partly-handled"))
	alone := p.cli.Must("preview", "--key", "pay-3", "--json").ByKey("dossier", "code")
	expect(p.incident, "the code of one item alone", alone["pay-3"], "partly-handled")
	p.change("reconcile")
	p.change("replay", "--limit", "3")
	p.expectFailed(1)
	expect(p.incident, "runs of the handler", p.runs.Load(), 1)

	p.change("arbitrate", "pay-3", "--decision", "resume").Expect(0)
	p.expectOutcomes(p.change("replay", "--limit", "3").Expect(0), each("succeeded"))
	expect(p.incident, "runs of the handler", p.runs.Load(), 2)
	p.expectEachPaidOnce()
}

func TestAMessageWhoseItemsAreAllChargedIsClosedAndRestoredOnce(t *testing.T) {
	p := stagePayouts(t, "queue", "items.*")
	for n := 1; n <= 3; n++ {
		p.Charged(order(n), simulator.Paid)
	}
	reconciled := p.change("reconcile").Expect(0)
	p.expectOutcomes(reconciled, each("succeeded"))
	p.expectEachPaidOnce()
	p.expectOutcomes(p.change("rollback", reconciled.Lines("summary")[0].Text("run")).Expect(0), each("succeeded"))
	p.expectFailed(1)
}

func TestAHandBackOfSeveralItemsIsTakenBackForAll(t *testing.T) {
	p := stagePayouts(t, "queue", "items.*")
	result := p.change("replay", "--limit", "3", "--wait", "1s").Expect(4)
	expect(p.incident, "attempts that were taken back", strings.Count(result.Stdout, "so it was taken back"), 3)
	p.expectFailed(1)
	p.expectCodes(each("effect-absent"))
}

func TestOneItemCannotAbandonTheOthers(t *testing.T) {
	p := stagePayouts(t, "queue", "items.*")
	p.Charged(order(1), simulator.Paid)
	p.change("arbitrate", "pay-2", "--decision", "abandon").Says("its message also carries pay-3")
	p.expectFailed(1)
	p.change("arbitrate", "--key", "pay-2", "--key", "pay-3", "--decision", "abandon").Expect(0)
	p.expectFailed(0)
	p.expectCodes(map[string]string{"pay-1": "effect-confirmed"})
}

func TestAPathToOneItemDistrustsAMessageWithMore(t *testing.T) {
	p := stagePayouts(t, "queue", "items.0")
	p.Charged(order(2), simulator.Paid)
	p.expectCodes(map[string]string{"pay-1": "invalid-record", "pay-2": "effect-confirmed", "pay-3": "no-command"})
	p.cli.Must("show", "pay-1").Says("items.*.key")

	p.Exec("DELETE FROM idempotency_keys WHERE idempotency_key <> 'pay-1'")
	p.expectCodes(map[string]string{"pay-1": "effect-absent"})
}

func TestAnItemWithNoKeyHoldsBackItsMessage(t *testing.T) {
	p := stagePayouts(t, "queue", "items.*")
	p.Exec(`UPDATE failed_payouts SET payload = replace(payload, '"key": "pay-3"', '"note": "by hand"')`)
	p.expectCodes(map[string]string{"pay-1": "invalid-record", "pay-2": "invalid-record", "pay-3": "no-command"})
	p.edit(`"items.*.amount"`, `"lines.*.amount"`)
	p.cli.Run("preview").Expect(2).Says(`the list that "key" goes through`)
}
