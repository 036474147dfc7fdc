package desk

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

func TestShowFindsADossierByEveryNameOpenOrClosed(t *testing.T) {
	d := open(t, shop.Settings{}, 2)
	d.Exec(`ALTER TABLE idempotency_keys ADD trace text`)
	d.Exec(`UPDATE idempotency_keys SET trace = 'req-' || order_ref`)
	d.Configure(strings.Replace(d.config, "        state: status\n", "        state: status\n        correlation_id: trace\n", 1))
	id := d.Charged(shoptest.Order(1), simulator.Paid)
	for _, stillOpen := range []bool{true, false} {
		for _, name := range []string{"pay-1", "CMD-1", id, "req-CMD-1"} {
			want(t, name, d.show(name).Text("key"), "pay-1")
		}
		d.wantCode("pay-1", "effect-confirmed", stillOpen)
		d.change("reconcile").Expect(0)
	}
	want(t, "the timeline's kinds", d.show("pay-1").Text("timeline.#.kind"), `["try","error","effect","run"]`)
	d.Must("show", "pay-1").Says("operator", "checked by hand", "from the archive", id)
	d.Run("show", "pay-404").Expect(1).Says("no dossier has")
}

func TestAnAmbiguousIDListsItsMatches(t *testing.T) {
	d := open(t, shop.Settings{}, 2)
	d.Exec(`UPDATE idempotency_keys SET order_ref = 'CMD-1'`)
	d.Run("show", "CMD-1").Expect(2).Says("pay-1", "pay-2", "matches 2 dossiers")
	d.decide("CMD-1", "abandon").Expect(2)
	want(t, "failed messages", len(d.FailedKeys()), 2)
}

func TestThePayloadIsMaskedUnlessAskedFor(t *testing.T) {
	d := open(t, shop.Settings{}, 1)
	d.Configure(strings.Replace(d.config, shop.Fields, "{key: idempotencyKey}", 1))
	amount := `payloads.0.fields.#(path=="amount").value`
	want(t, "masked", d.show("pay-1").Text(amount), "•••")
	want(t, "revealed", d.Must("show", "pay-1", "--payload", "--json").Lines("dossier")[0].Text(amount), "1000")
}

func TestAFlowComesAfterAnother(t *testing.T) {
	d := open(t, shop.Settings{}, 2)
	d.Charged(shoptest.Order(1), simulator.Pending)
	d.Exec(`CREATE TABLE shipments AS SELECT 'ship-' || n AS key, 'CMD-' || n AS aggregate, 4 AS sequence, 'unknown' AS state,
		now() - interval '1 hour' AS created_at, '{}' AS command FROM generate_series(1, 4) n`)
	d.Configure(strings.Replace(d.config, "        state: status\n", "        state: status\n        aggregate: order_ref\n", 1) + `
  shipping:
    provider: none
    after: [payments]
    intentions: {query: SELECT * FROM shipments, retention: forever}
    ordering: {applied: "SELECT 'CMD-3' AS aggregate, 5 AS sequence"}
    replay: {via: http, url: "` + d.Shop.URL + `"}
`)
	codes := d.Must("preview", "--flow", "shipping", "--json").ByKey("dossier", "code")
	for key, code := range map[string]string{"ship-1": "blocked", "ship-2": "effect-absent", "ship-3": "superseded", "ship-4": "effect-absent"} {
		want(t, key, codes[key], code)
	}
	want(t, "what waits on pay-1", d.show("pay-1").Text("blocks"), `["ship-1"]`)
	// ship-2 is replayable only behind pay-2, which this selection leaves out.
	alone := d.Must("replay", "--flow", "shipping", "--dry-run", "--json").Says("earlier dossier").Lines("planned")
	want(t, "planned alone", len(alone), 1)
	want(t, "planned alone", alone[0].Text("key"), "ship-4")
	var order []string
	for _, line := range d.Must("replay", "--dry-run", "--json").Lines("planned") {
		order = append(order, line.Text("key"))
	}
	want(t, "planned together", strings.Join(order, " "), "pay-2 ship-2 ship-4")
}

func TestShowFoldsThousandsOfCopies(t *testing.T) {
	d := open(t, shop.Settings{}, 1)
	d.Exec(`INSERT INTO messenger_messages (body, headers, queue_name, created_at, available_at)
		SELECT body, headers, queue_name, created_at, available_at FROM messenger_messages, generate_series(1, 2999)`)
	shown := d.Must("show", "pay-1").Says("and 2,999 more (failed)", "2,998 more copies failed")
	if lines := strings.Count(shown.Stdout, "\n"); lines > 50 {
		t.Errorf("it took %d lines", lines)
	}
}

func TestTimesAreShownInTheConfiguredZone(t *testing.T) {
	d := open(t, shop.Settings{}, 1)
	d.Configure(regexp.MustCompile(`(?m)^timezone:.*$`).ReplaceAllString(d.config, "") + "\ntimezone: Asia/Tokyo\n")
	lastTry := d.show("pay-1").Get("last_try").Time()
	want(t, "the zone of JSON", lastTry.Location(), time.UTC)
	d.Must("show", "pay-1").Says(lastTry.Add(9*time.Hour).Format(time.DateTime) + " JST")
}

func TestShowGivesTheLocalFactsWhileTheProviderIsSilent(t *testing.T) {
	d := open(t, shop.Settings{}, 2)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(silent.Close)
	d.Configure(strings.ReplaceAll(d.config, d.Sim.URL, silent.URL))
	d.SmallTerminal("show", "CMD-1").Shows("pay-1 · payments · waiting for the provider", "amount 10.00 EUR").Type(ctrlC).Exit(130)
}
