package unattended_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/status"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// endpoint keeps the "text" of what it accepts, as a Slack channel would.
type endpoint struct {
	url     string
	refuses atomic.Bool
	mu      sync.Mutex
	texts   []string
	headers http.Header
}

func newEndpoint(t testing.TB) *endpoint {
	e := &endpoint{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if e.refuses.Load() || r.Header.Get("Content-Type") != "application/json" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		e.texts = append(e.texts, gjson.GetBytes(body, "text").String())
		e.headers = r.Header
	}))
	t.Cleanup(server.Close)
	e.url = server.URL + "/services/hidden-token"
	return e
}

func (e *endpoint) saying(text string) []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(e.texts), func(got string) bool { return !strings.Contains(got, text) })
}

func TestEachAlertFiresOnceAndClears(t *testing.T) { fireEachAlert(t) }

// fireEachAlert returns, for each alert, a scrape taken while it fired.
func fireEachAlert(t *testing.T) map[string]string {
	t.Parallel()
	slack := newEndpoint(t)
	receiver := newEndpoint(t)
	w := newWorld(t, often+"    errors: {final: [ValidationFailed]}\n"+credits+carrier+
		"outbox: {url: '"+receiver.url+"', secret: "+secret+"}\n"+
		"alerts: {webhook: '"+slack.url+"', post_cleared: true, check_every: 100ms, final_errors: 2, owner: on-call}\n")
	replicas := []replica{serve(w.daemon), serve(w.daemon)}
	w.passes("payments", 1)
	w.viewer.Must("status").Says("No alert fires")
	decide := func(args ...string) {
		w.operator.Must(append([]string{"arbitrate", "--yes", "--reason", "test", "--decision"}, args...)...)
	}
	var stuck *pgx.Conn
	cases := []struct {
		name, flow, source, owner string
		fire, clear               func()
	}{
		{status.DossierOverdue, "payments", "", "payments-team",
			func() { w.Seed(shop.Leftover{Order: shoptest.Order(1), Age: 73 * time.Hour}) },
			func() { decide("abandon", "pay-1") }},
		{status.DoubleEffect, "payments", "", "payments-team", func() {
			w.Charged(shoptest.Order(2), simulator.Paid)
			w.Charged(shoptest.Order(2), simulator.Paid)
			w.Failed(2, 2)
		}, func() { decide("compensated", "pay-2", "--external-id", "re_1") }},
		{status.OutboxAgeing, "outbox", "", "on-call", func() {
			receiver.refuses.Store(true)
			w.sql("SELECT reprise_kit.publish('t', '{}'); UPDATE reprise_kit.outbox SET created_at = now() - interval '16 minutes'")
			w.await("failed", "SELECT state FROM reprise_kit.outbox")
		}, func() {
			receiver.refuses.Store(false)
			w.operator.Must("replay", "--flow", "outbox", "--yes", "--reason", "the receiver is back")
		}},
		{status.DuplicatesRising, "credits", "", "wallet-team", func() {
			w.reserve("credit-1", "succeeded", "1 day", "")
			w.sql("SELECT reprise_kit.reserve('credits', 'credit-1', 'f') FROM generate_series(1, 20)")
		}, func() { w.sql("UPDATE reprise_kit.intentions SET repeated_at = repeated_at - interval '61 minutes'") }},
		{status.FailureQueueFilling, "payments", "", "payments-team", func() {
			w.Seed(shop.Leftover{Order: shoptest.Order(3), Error: "ValidationFailed"}, shop.Leftover{Order: shoptest.Order(4), Error: "ValidationFailed"})
		}, func() { decide("abandon", "pay-3") }},
		{status.WebhookContractBreach, "", "carrier", "wallet-team", func() {
			replicas[0].webhook(`{"id": "e", "step": 1}`, 202)
			replicas[1].webhook(`{"id": "e", "step": 2}`, 409)
		}, func() { w.sql("UPDATE reprise_kit.webhooks SET conflict_at = conflict_at - interval '24 hours'") }},
		{status.ProviderDown, "payments", "", "payments-team", func() {
			w.Sim.SetReads(simulator.ReadFault{Status: http.StatusUnauthorized})
			w.Charged(shoptest.Order(5), simulator.Paid)
			w.Failed(5, 5)
		}, func() { w.Sim.SetReads(simulator.ReadFault{}) }},
		{status.ReconciliationStopped, "payments", "", "payments-team", func() {
			stuck = w.session(holdPasses)
			w.sql("UPDATE reprise.passes SET completed_at = now() - interval '16 minutes'")
		}, func() { w.Check(stuck.Close(t.Context())) }},
	}
	scrapes := map[string]string{} // while each alert fired
	for _, c := range cases {
		series := `reprise_alert_firing{alert="` + c.name + `",flow="` + c.flow + `",owner="` + c.owner + `",source="` + c.source + `"}`
		c.fire()
		for _, r := range replicas {
			r.await(series, 1)
		}
		scrapes[c.name] = replicas[0].scrape()
		alerts := w.viewer.Run("status", "--json").Expect(5).Lines("alert")
		if len(alerts) != 1 || alerts[0].Text("alert") != c.name || alerts[0].Text("owner") != c.owner {
			t.Fatalf("want %s alone, got %v", c.name, alerts)
		}
		w.file(alerts[0].Text("runbook"))
		clitest.Eventually(t, "the post of "+c.name, func() bool { return len(slack.saying(c.name+" fires")) > 0 })
		if c.name == status.DoubleEffect {
			w.await("t", "SELECT firing FROM reprise.alerts WHERE name = 'double-effect'")
			replicas[1].Signal(os.Kill)
			replicas[1] = serve(w.daemon)
			replicas[1].WaitFor("alert fires")
		}

		c.clear()
		for _, r := range replicas {
			r.await(series, 0)
		}
		w.viewer.Must("status")
		clitest.Eventually(t, "the end of "+c.name, func() bool { return len(slack.saying(c.name+" has cleared")) > 0 })
	}
	for _, c := range cases {
		if posts := slack.saying(c.name); len(posts) != 2 || !strings.Contains(posts[0], "Owner: "+c.owner+". Runbook: docs/runbooks/"+c.name+".md") {
			t.Errorf("%s was posted as %q", c.name, posts)
		}
	}
	scrapes[status.SweepFound] = fireSweepAlert(t)
	scrapes[status.AuthorisationExpiring] = fireAuthorisationAlert(t)
	if len(scrapes) != len(status.AlertNames) || len(slack.saying("")) != 2*len(cases) {
		t.Errorf("%d of %d alerts were tested, with the posts %q", len(scrapes), len(status.AlertNames), slack.saying(""))
	}
	t.Run("metrics", func(t *testing.T) { checkMetrics(t, w, scrapes) })
	return scrapes
}

func TestAProviderOutageDoesNotRaiseACompensatedDoubleEffectAgain(t *testing.T) {
	t.Parallel()
	const doubleEffect = `reprise_alert_firing{alert="double-effect",flow="payments",owner="payments-team",source=""}`
	const providerDown = `reprise_alert_firing{alert="provider-down",flow="payments",owner="payments-team",source=""}`
	w := newWorld(t, often+"alerts: {check_every: 100ms}\n")
	w.Charged(shoptest.Order(1), simulator.Paid)
	w.Charged(shoptest.Order(1), simulator.Paid)
	w.Failed(1, 1)
	r := serve(w.daemon)
	r.await(doubleEffect, 1)
	w.operator.Must("arbitrate", "pay-1", "--decision", "compensated", "--external-id", "re_1", "--yes", "--reason", "test")
	r.await(doubleEffect, 0)

	// The closed dossier is still watched. It is the only one, so the alert shows that it was asked about.
	w.Sim.SetReads(simulator.ReadFault{Status: http.StatusUnauthorized})
	w.sql(`UPDATE reprise.look_ups SET look_up = jsonb_set(look_up::jsonb, '{next}', '"2000-01-01T00:00:00Z"')::json`)
	r.await(providerDown, 1)
	if samples(r.scrape())[doubleEffect] != 0 {
		t.Error("double-effect fires for a dossier that a person has closed")
	}
}

func TestRefusedPostIsTriedAgainAndHidesItsURL(t *testing.T) {
	t.Parallel()
	slack := newEndpoint(t)
	slack.refuses.Store(true)
	w := newWorld(t, often+"alerts: {webhook: '"+slack.url+"'}\n")
	w.edit("owner: payments-team", "owner: <!channel> & co")
	w.Seed(shop.Leftover{Order: shoptest.Order(1), Age: 73 * time.Hour})
	r := serve(w.daemon)
	r.WaitFor("the webhook answered 400")
	slack.refuses.Store(false)
	w.await("t", "SELECT firing FROM reprise.alerts")
	w.operator.Must("arbitrate", "pay-1", "--decision", "abandon", "--yes", "--reason", "test")
	w.await("f", "SELECT firing FROM reprise.alerts")
	if posts := slack.saying(""); len(posts) != 1 || !strings.Contains(posts[0], "&lt;!channel&gt; &amp; co") || strings.Contains(r.Output(), "hidden-token") {
		t.Errorf("posted %q, and logged %s", posts, r.Output())
	}
}
