package kit_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/reprise/reprise/internal/testkit/clitest"
)

// endpoint is an application that checks signatures, and counts requests where they arrive.
type endpoint struct {
	url string
	mu  sync.Mutex
	ids []string
}

func newEndpoint(t testing.TB, handle func(w http.ResponseWriter, r *http.Request, id, body string)) *endpoint {
	e := &endpoint{}
	secret, _ := standardwebhooks.NewWebhook(eventsSecret)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			panic(http.ErrAbortHandler) // the relay was killed
		}
		if err := secret.Verify(body, r.Header); err != nil {
			t.Error(err)
		}
		e.mu.Lock()
		e.ids = append(e.ids, r.Header.Get("webhook-id"))
		e.mu.Unlock()
		handle(w, r, r.Header.Get("webhook-id"), string(body))
	}))
	t.Cleanup(server.Close)
	e.url = server.URL
	return e
}

func (e *endpoint) received() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.ids)
}

func (e *endpoint) count(id string) int {
	return len(slices.DeleteFunc(e.received(), func(other string) bool { return other != id }))
}

func (e *endpoint) outbox(more string) string {
	return "outbox: {url: '" + e.url + "/?token=hush', secret: '${EVENTS_SECRET}', " + more + "}\n"
}

const states = "SELECT string_agg(id || ' ' || state, ', ' ORDER BY position) FROM reprise_kit.outbox"

func TestRelaySignsAndPassesOnTheTrace(t *testing.T) {
	const trace = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
	e := newEndpoint(t, func(_ http.ResponseWriter, r *http.Request, id, body string) {
		got := []string{body, r.Header.Get("X-Correlation-ID"), r.Header.Get("traceparent"), r.Header.Get("Reprise-Topic"), r.Header.Get("Authorization")}
		want := map[string][]string{
			"e":         {`{"card": "in the payload"}`, "request-7", trace, "order.paid", "Bearer hush"},
			"odd":       {"1", "", "", "order.paid", "Bearer hush"},
			"carrier:1": {`{"id":  1}`, "request-8", trace, "carrier", ""},
		}[id]
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	})
	w := newWorld(t, e.outbox("headers: {Authorization: Bearer hush}")+
		"webhooks: {carrier: {scheme: hmac, header: X-Signature, secret: s, deliver: {url: '"+e.url+"', secrets: [whsec_b2xk, '${EVENTS_SECRET}']}}}")
	w.exec(`SELECT reprise_kit.publish('order.paid', '{"card": "in the payload"}', id => 'e', correlation_id => 'request-7', traceparent => '` + trace + `');
		SELECT reprise_kit.publish('order.paid', '1', E'é\n', 'odd', correlation_id => E'two\nlines')`)
	process, url := w.serve()
	w.expect(202, send("POST", url+"/webhooks/carrier", `{"id":  1}`, "X-Signature", hexHMAC("s", `{"id":  1}`), "X-Correlation-ID", "request-8", "traceparent", trace))
	w.await("e delivered, odd delivered, carrier:1 delivered", states)
	process.Signal(syscall.SIGTERM)
	log := process.Wait().Expect(0).Says("flow=outbox key=e correlation_id=request-7").Stderr
	if strings.Contains(log, "in the payload") || strings.Contains(log, "hush") {
		t.Errorf("the log holds a payload or a secret:\n%s", log)
	}
}

func TestRelayRetriesOnlyWhatMayPass(t *testing.T) {
	var e *endpoint
	e = newEndpoint(t, func(w http.ResponseWriter, r *http.Request, id, _ string) {
		switch id {
		case "dropped":
			panic(http.ErrAbortHandler)
		case "redirected":
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		case "refused":
			http.Error(w, "in the reply", http.StatusUnprocessableEntity)
		case "down", "too-old":
			w.WriteHeader(http.StatusServiceUnavailable)
		case "silent":
			<-r.Context().Done()
		case "told-to-wait":
			w.Header().Set("Retry-After", "1800")
			w.WriteHeader(http.StatusTooManyRequests)
		case "flaky":
			if e.count(id) < 3 {
				w.WriteHeader(http.StatusTooManyRequests)
			}
		}
	})
	w := newWorld(t, "outbox:\n  secret: ${EVENTS_SECRET}\n  backoff: 5ms\n  max_attempts: 3\n  timeout: 1m\n  topics:\n"+
		"    t: {url: '"+e.url+"/?token=hush'}\n    slow: {url: '"+e.url+"', timeout: 100ms}\n"+
		"    brief: {url: '"+e.url+"', max_attempts: 100000, max_age: 300ms}\n")
	w.exec(`SELECT reprise_kit.publish('t', '{}', id => id) FROM unnest('{dropped,redirected,refused,down,flaky,told-to-wait}'::text[]) id;
		SELECT reprise_kit.publish('slow', '{}', id => 'silent'), reprise_kit.publish('brief', '{}', id => 'too-old'),
			reprise_kit.publish('unlisted', '{}', id => 'nowhere')`)
	process, _ := w.serve()
	w.await("dropped failed, redirected failed, refused failed, down failed, flaky delivered, told-to-wait pending, "+
		"silent failed, too-old failed, nowhere failed", states)
	w.await("true", "SELECT due_at > now() + '20 minutes' FROM reprise_kit.outbox WHERE id = 'told-to-wait'")
	for id, want := range map[string]int{"dropped": 3, "redirected": 1, "refused": 1, "down": 3, "flaky": 3, "told-to-wait": 1, "nowhere": 0} {
		if got := e.count(id); got != want {
			t.Errorf("%s: %d requests, want %d", id, got, want)
		}
	}
	w.want("gave up after 3 attempts: no answer within 100ms", "SELECT error FROM reprise_kit.outbox WHERE id = 'silent'")
	if said := process.Output() + w.value("SELECT string_agg(error, ' ') FROM reprise_kit.outbox"); strings.Contains(said, "hush") || strings.Contains(said, "in the reply") {
		t.Errorf("an error quotes the URL or the reply:\n%s", said)
	}
}

func TestFailedDeliveryIsADossierThatHoldsBackItsAggregate(t *testing.T) {
	var e *endpoint
	e = newEndpoint(t, func(w http.ResponseWriter, _ *http.Request, id, _ string) {
		if id == "b1" || ((id == "a1" || id == "carrier:1") && e.count(id) == 1) {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	w := newWorld(t, e.outbox("")+"webhooks: {carrier: {scheme: hmac, header: X-Signature, secret: s, deliver: {url: '"+e.url+"', secret: '${EVENTS_SECRET}'}}}")
	w.exec(`SELECT reprise_kit.publish('topic-' || right(id, 1), '{}', left(id, 1), id) FROM unnest('{a1,a2,b1,b2,c1}'::text[]) id`)
	process, url := w.serve()
	w.expect(202, send("POST", url+"/webhooks/carrier", `{"id": 1}`, "X-Signature", hexHMAC("s", `{"id": 1}`)))
	const stuck = "a1 failed, a2 pending, b1 failed, b2 pending, c1 delivered, carrier:1 failed"
	w.await(stuck, states)
	preview := w.cli.Must("preview", "--json")
	if got := preview.ByKey("dossier", "flow"); !maps.Equal(got, map[string]string{"a1": "outbox", "b1": "outbox", "carrier:1": "webhooks"}) {
		t.Fatalf("got %s", preview)
	}

	// With no relay to take it, a replayed event is taken back.
	process.Signal(syscall.SIGTERM)
	process.Wait().Expect(0)
	w.cli.Run("replay", "--key", "a1", "--wait", "100ms", "--yes", "--reason", "too early")
	w.want(stuck, states)

	w.serve()
	w.cli.Must("replay", "--key", "a1", "--yes", "--reason", "the secret is mended")
	w.cli.Must("replay", "--flow", "webhooks", "--yes", "--reason", "the secret is mended")
	w.cli.Run("replay", "--key", "b1", "--yes", "--reason", "still refused").Expect(4)
	w.await("a1 delivered, a2 delivered, b1 failed, b2 pending, c1 delivered, carrier:1 delivered", states)

	w.cli.Must("arbitrate", "b1", "--decision", "abandon", "--yes", "--reason", "nobody wants it")
	w.await("a1 delivered, a2 delivered, b1 abandoned, b2 delivered, c1 delivered, carrier:1 delivered", states)
	if left := w.cli.Must("preview", "--json"); len(left.Lines("dossier")) > 0 {
		t.Errorf("got %s", left)
	}
}

func TestAbandonedEventCanBeBroughtBack(t *testing.T) {
	e := newEndpoint(t, func(w http.ResponseWriter, _ *http.Request, _, _ string) { w.WriteHeader(http.StatusGone) })
	w := newWorld(t, e.outbox(""))
	w.exec(`SELECT reprise_kit.publish('t', '"in the payload"', id => 'e')`)
	w.serve()
	w.await("e failed", states)
	if shown := w.cli.Must("show", "e").Says("HTTP 410"); strings.Contains(shown.Stdout, "in the payload") {
		t.Errorf("got %s", shown)
	}
	w.cli.Must("show", "e", "--payload").Says("in the payload")
	abandon := func() string {
		defer w.want("e abandoned", states)
		return w.cli.Must("arbitrate", "e", "--decision", "abandon", "--yes", "--reason", "unwanted", "--json").Summary().Text("run")
	}
	abandon()
	w.cli.Must("arbitrate", "e", "--decision", "reopen", "--yes", "--reason", "wanted")
	w.want("e failed", states)
	w.cli.Must("rollback", abandon(), "--yes", "--reason", "wanted")
	w.want("e failed", states)
	w.cli.Must("audit", "verify")
}

func TestRelayObeysHalt(t *testing.T) {
	e := newEndpoint(t, func(http.ResponseWriter, *http.Request, string, string) {})
	w := newWorld(t, e.outbox(""))
	process, _ := w.serve()
	w.cli.Must("halt", "--yes", "--reason", "incident")
	w.exec("SELECT reprise_kit.publish('t', '{}', id => 'e')")
	process.WaitFor("relay halted")
	w.want("0", "SELECT attempts FROM reprise_kit.outbox")
	w.cli.Must("unhalt", "--yes", "--reason", "over")
	w.await("e delivered", states)
}

func TestSlowTopicHoldsUpNoOtherAndStopWaitsForIt(t *testing.T) {
	release := make(chan struct{})
	e := newEndpoint(t, func(_ http.ResponseWriter, r *http.Request, id, _ string) {
		if id != "quick" {
			select {
			case <-release:
			case <-r.Context().Done():
			}
		}
	})
	w := newWorld(t, e.outbox("concurrency: 1, timeout: 1m"))
	w.exec("SELECT reprise_kit.publish('slow', '{}', id => 's' || n) FROM generate_series(1, 2) n")
	process, _ := w.serve()
	clitest.Eventually(t, "the slow request", func() bool { return e.count("s1") == 1 })
	w.exec("SELECT reprise_kit.publish('quick', '{}', id => 'quick')")
	w.await("s1 pending, s2 pending, quick delivered", states)
	process.Signal(syscall.SIGTERM)
	process.WaitFor("stopping")
	close(release)
	process.Wait().Expect(0)
	w.want("s1 delivered, s2 pending, quick delivered", states)
}

// The second transaction must not get its number, let alone be relayed, before the first has committed.
func TestOverlappingPublishersKeepTheirOrder(t *testing.T) {
	e := newEndpoint(t, func(http.ResponseWriter, *http.Request, string, string) {})
	w := newWorld(t, e.outbox(""))
	w.serve()
	first, err := w.db.Begin(t.Context())
	w.check(err)
	defer func() { _ = first.Rollback(t.Context()) }()
	_, err = first.Exec(t.Context(), "SELECT reprise_kit.publish('t', '{}', 'a', 'first')")
	w.check(err)
	go func() { _, _ = w.db.Exec(t.Context(), "SELECT reprise_kit.publish('u', '{}', 'a', 'second')") }()
	w.await("1", "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'")
	w.exec("SELECT reprise_kit.publish('t', '{}', 'b', 'unrelated')")
	w.await("unrelated delivered", states)
	w.check(first.Commit(t.Context()))
	w.await("first delivered, second delivered, unrelated delivered", states)
	if got := e.received(); !slices.Equal(got, []string{"unrelated", "first", "second"}) {
		t.Errorf("got %v", got)
	}
}
