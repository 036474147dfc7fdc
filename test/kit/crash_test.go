package kit_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/pgembed"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

func TestKilledAtRandomLosesNothingAndTheInboxAppliesEachOnce(t *testing.T) {
	const each, senders = 10_000, 8
	seed, err := strconv.ParseUint(os.Getenv("REPRISE_SEED"), 10, 64)
	if err != nil {
		seed = rand.Uint64()
	}
	t.Logf("REPRISE_SEED=%d", seed)
	random := rand.New(rand.NewPCG(seed, 0))

	var db atomic.Pointer[pgxpool.Pool]
	var requests atomic.Int64
	e := newEndpoint(t, func(w http.ResponseWriter, _ *http.Request, id, body string) {
		requests.Add(1)
		// "applied" has no unique constraint: only the inbox keeps a second row out.
		if _, err := db.Load().Exec(context.Background(), `INSERT INTO applied (id, aggregate, n) SELECT $1, $2, $3
			FROM reprise_kit.inbox('test', $1) WHERE first_delivery`, id, gjson.Get(body, "aggregate").String(), gjson.Get(body, "n").Int()); err != nil {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	w := newWorld(t, e.outbox("backoff: 10ms")+"webhooks: {psp: {scheme: stripe, secret: s, deliver: {url: '"+e.url+"', secret: '${EVENTS_SECRET}'}}}")
	db.Store(w.db)
	w.exec("CREATE TABLE applied (position serial, id text, aggregate text, n integer)")
	// One long aggregate and a hundred short ones, each spread over three topics.
	w.exec(fmt.Sprintf(`SELECT reprise_kit.publish('topic-' || n %% 3, jsonb_build_object('n', n, 'aggregate', a), a)
		FROM generate_series(1, %d) n, concat('order-', CASE WHEN n %% 20 > 0 THEN n %% 101 END) a`, each))

	var url atomic.Value
	process, address := w.serve()
	url.Store(address)
	var next, acknowledged atomic.Int64
	var group sync.WaitGroup
	for range senders {
		group.Go(func() {
			for n := next.Add(1); n <= each; n = next.Add(1) {
				body := fmt.Sprintf(`{"id": "evt_%d"}`, n)
				// As a provider does: again until it is acknowledged, and never after.
				for send("POST", url.Load().(string)+"/webhooks/psp", body, stripeSignature("s", body, time.Now())...).status/100 != 2 {
					select {
					case <-t.Context().Done():
						return
					case <-time.After(10 * time.Millisecond):
					}
				}
				acknowledged.Add(1)
			}
		})
	}

	kills := 0
	for progress := func() int64 { return acknowledged.Load() + requests.Load() }; progress() < 3*each-3000; kills++ {
		at := progress() + 1 + random.Int64N(3000)
		clitest.Eventually(t, "progress", func() bool { return progress() >= at })
		process.Signal(syscall.SIGKILL)
		process.Wait()
		process, address = w.serve()
		url.Store(address)
	}
	group.Wait()
	w.await("0", "SELECT count(*) FROM reprise_kit.outbox WHERE state IN ('pending', 'failed')")
	t.Logf("%d kills; %d requests for %d events", kills, requests.Load(), 2*each)

	w.want(fmt.Sprintf("(%d,%[1]d,%d)", 2*each, each), "SELECT (count(*), count(DISTINCT id), count(*) FILTER (WHERE id LIKE 'psp:%')) FROM applied")
	w.want("0", `SELECT count(*) FROM (SELECT n < lag(n) OVER (PARTITION BY aggregate ORDER BY position) AS overtaken
		FROM applied WHERE aggregate <> '') pairs WHERE overtaken`)
	if kills < 5 || requests.Load() == 2*each {
		t.Error("the kills repeated no delivery, so the inbox was not put to the test")
	}
}

func TestServeOutlivesItsDatabase(t *testing.T) {
	testkit.NeedsServer(t)
	server, err := pgembed.Start(t.Context(), "fsync=off")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	e := newEndpoint(t, func(http.ResponseWriter, *http.Request, string, string) {})
	w := newWorldAt(t, server.URL("postgres"), e.outbox("")+"webhooks: {psp: {scheme: stripe, secret: s}}")
	w.exec("CREATE ROLE serve SUPERUSER NOLOGIN")
	w.cli = w.cli.With("DATABASE_URL=" + w.url + "&user=serve")
	process, url := w.serve()
	post := func(body string) int {
		return send("POST", url+"/webhooks/psp", body, stripeSignature("s", body, time.Now())...).status
	}
	ready := func() bool { return send("GET", url+"/readyz", "").status == 200 }

	w.expect(200, send("GET", url+"/healthz", ""))
	w.expect(503, send("GET", url+"/readyz", ""))
	w.expect(503, answer{status: post(`{"id": 1}`)})
	w.exec("ALTER ROLE serve LOGIN; SELECT reprise_kit.publish('t', '{}', id => 'before')")
	clitest.Eventually(t, "readiness", ready)
	w.await("before delivered", states)

	w.check(server.Restart(t.Context()))
	w.db.Reset()
	w.exec("SELECT reprise_kit.publish('t', '{}', id => 'after')")
	w.await("before delivered, after delivered", states)
	clitest.Eventually(t, "readiness", func() bool { return ready() && post(`{"id": 1}`) == 202 })
	process.Signal(syscall.SIGTERM)
	process.Wait().Expect(0)
}

func TestSecondReplicaTakesOverTheRelay(t *testing.T) {
	e := newEndpoint(t, func(http.ResponseWriter, *http.Request, string, string) {})
	w := newWorld(t, e.outbox(""))
	first, _ := w.serve()
	w.exec("SELECT reprise_kit.publish('t', '{}', id => 'before')")
	w.await("before delivered", states)
	second, _ := w.serve()
	second.WaitFor("background work started")
	first.Signal(syscall.SIGKILL)
	first.Wait()
	w.exec("SELECT reprise_kit.publish('t', '{}', id => 'after')")
	second.WaitFor("key=after")
}
