//go:build stacks

package kit_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func TestServeTellsOfASilentDatabaseAndGoesOn(t *testing.T) {
	t.Parallel()
	posts := make(chan string, 100)
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		posts <- string(text)
	}))
	defer chat.Close()
	awaitPost := func(words string) {
		t.Helper()
		clitest.Eventually(t, words, func() bool { return len(posts) > 0 && strings.Contains(<-posts, words) })
	}
	e := newEndpoint(t, func(http.ResponseWriter, *http.Request, string, string) {})
	config := "version: 1\ndatabase: ${DATABASE_URL}\n" + e.outbox("") +
		"alerts: {webhook: '" + chat.URL + "', check_every: 1s, post_cleared: true}\n"
	w := newWorld(t, config)
	link := dbtest.NewLink(t, w.url)
	w.cli = clitest.New(t, config, "-tags=crashpoints").
		With("DATABASE_URL="+link.URL+"&connect_timeout=3", "EVENTS_SECRET="+eventsSecret, "REPRISE_PATIENCE=4s")
	process, url := w.serve()
	awaitReady := func(status int) {
		t.Helper()
		clitest.Eventually(t, http.StatusText(status), func() bool { return send("GET", url+"/readyz", "").status == status })
	}
	deliver := func(id string) {
		t.Helper()
		w.exec(`SELECT reprise_kit.publish('order.paid', '1', id => '` + id + `')`)
		w.await("delivered", `SELECT state FROM reprise_kit.outbox WHERE id = '`+id+`'`)
	}
	deliver("before")

	// New connections work, so only the relay's own state can show that it is stuck. A probe may wait on a dead
	// connection for as long as the relay does, so the next probe does not wait for it.
	link.Cut()
	var probes sync.WaitGroup
	var relayReported atomic.Bool
	clitest.Eventually(t, "the relay to be reported", func() bool {
		probes.Go(func() {
			if strings.Contains(send("GET", url+"/readyz", "").body, "relay") {
				relayReported.Store(true)
			}
		})
		return relayReported.Load()
	})
	probes.Wait()
	deliver("after-a-cut")
	awaitReady(http.StatusOK)

	// The journal is silent too, and the alert must not need it.
	link.SetDown(true)
	awaitReady(http.StatusServiceUnavailable)
	awaitPost("flow-unreadable fires for flow outbox")
	link.SetDown(false)
	deliver("after-an-outage")
	awaitPost("flow-unreadable has cleared")
	awaitReady(http.StatusOK)

	link.SetDown(true)
	process.Signal(syscall.SIGTERM)
	process.Wait().Expect(0).Says("Waiting for database")
}

func TestTheKitAndTheRelayWorkBehindAPooler(t *testing.T) {
	t.Parallel()
	e := newEndpoint(t, func(http.ResponseWriter, *http.Request, string, string) {})
	direct := dbtest.Postgres(t)
	w := newWorldAt(t, dbtest.PgBouncer(t, direct, "transaction"), "journal: '"+direct+"'\n"+e.outbox("")+
		"webhooks: {carrier: {scheme: hmac, header: X-Signature, secret: s}}\n")
	w.serve()
	_, url := w.serve()
	w.exec(`SELECT reprise_kit.publish('order.paid', '1', 'order-1', 'e' || n) FROM generate_series(1, 5) n`)
	w.expect(202, send("POST", url+"/webhooks/carrier", `{"id": 1}`, "X-Signature", hexHMAC("s", `{"id": 1}`)))
	w.await("5", `SELECT count(*) FROM reprise_kit.outbox WHERE state = 'delivered'`)
	if got := strings.Join(e.received(), " "); got != "e1 e2 e3 e4 e5" {
		t.Errorf("the endpoint received %s", got)
	}
	// Nothing of reprise's stays on the connections that the application shares.
	w.want("on 0", `SELECT current_setting('enable_seqscan') || ' ' || current_setting('lock_timeout')`)
}
