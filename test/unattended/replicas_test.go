package unattended_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/pgembed"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// session is a connection of the test's own, for its locks.
func (w *world) session(statement string) *pgx.Conn {
	w.T.Helper()
	conn, err := pgx.Connect(w.T.Context(), w.URL)
	w.Check(err)
	w.T.Cleanup(func() { _ = conn.Close(w.T.Context()) })
	_, err = conn.Exec(w.T.Context(), statement)
	w.Check(err)
	return conn
}

func TestTenThousandConvergeThroughAKillAndARestart(t *testing.T) {
	t.Parallel()
	const paid, absent = 10_000, 50
	server, err := pgembed.Start(t.Context(), "fsync=off")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	if err := shop.Install(t.Context(), server.URL("postgres"), shop.Symfony{}); err != nil {
		t.Fatal(err)
	}
	w := unmigrated(t, shop.Options{Database: server.URL("postgres"), Guard: shop.GuardNone}, shop.Settings{}, often)
	w.migrate()
	w.Failed(1, paid+absent)
	for n := 1; n <= paid; n++ {
		w.Sim.Seed(simulator.Object{Reference: shoptest.Order(n).Reference, Amount: 1000, Created: time.Now().Add(time.Duration(n)*2*time.Second - shop.DefaultAge)})
	}
	// A message that is handed back leaves a trace, even if it is taken back.
	w.sql(`ANALYZE; CREATE FUNCTION note() RETURNS trigger SECURITY DEFINER LANGUAGE plpgsql AS 'BEGIN INSERT INTO sent VALUES (NEW.id); RETURN NULL; END';
		CREATE TABLE sent (id bigint); CREATE TRIGGER note AFTER INSERT OR UPDATE ON messenger_messages FOR EACH ROW EXECUTE FUNCTION note()`)

	// Locked orders stop a pass in the middle of a wave, with attempts open and statements half run.
	first := w.session("BEGIN; SELECT FROM orders WHERE ref = 'CMD-2750' FOR UPDATE")
	second := w.session("BEGIN; SELECT FROM orders WHERE ref = 'CMD-6750' FOR UPDATE")
	blockedBy := func(conn *pgx.Conn) (name string) {
		clitest.Eventually(t, "a pass to reach the locked order", func() bool {
			name = w.Value(fmt.Sprintf("SELECT application_name FROM pg_stat_activity WHERE %d = ANY (pg_blocking_pids(pid))", conn.PgConn().PID()))
			return name != ""
		})
		w.want("t", "SELECT count(*) > 0 FROM reprise.attempts WHERE outcome IS NULL")
		return name
	}
	replicas := map[string]replica{}
	for _, name := range []string{"a", "b", "c"} {
		replicas[name] = serve(w.owner.With("DATABASE_URL=" + w.URL + "&user=serve&application_name=" + name))
	}
	victim := blockedBy(first)
	replicas[victim].Signal(os.Kill)
	replicas[victim].Wait()
	delete(replicas, victim)
	w.Check(first.Close(t.Context()))
	blockedBy(second)
	w.Check(server.Restart(t.Context()))

	w.DB = dbtest.Open(t, w.URL)
	w.await(fmt.Sprint(absent), "SELECT count(*) FROM idempotency_keys WHERE status = 'failed_retryable'")
	w.await(fmt.Sprint(paid, absent, 0), `SELECT concat_ws(' ', (SELECT count(*) FROM idempotency_keys WHERE status = 'succeeded' AND psp_id IS NOT NULL),
		(SELECT count(*) FROM messenger_messages), (SELECT count(*) FROM reprise.attempts WHERE outcome IS NULL))`)
	for _, r := range replicas {
		clitest.Eventually(t, "readiness", func() bool { return r.status("/readyz") == http.StatusOK })
		r.Signal(syscall.SIGTERM)
		r.Wait().Expect(0)
	}
	w.want(fmt.Sprint(paid, paid, paid), "SELECT concat_ws(' ', count(*), count(DISTINCT order_ref), (SELECT count(*) FROM orders WHERE paid)) FROM receipts")
	w.want("0 0", "SELECT concat_ws(' ', (SELECT count(*) FROM sent), (SELECT count(*) FROM reprise.attempts WHERE action = 'send'))")
	w.want("t", "SELECT count(*) > 0 FROM reprise.runs WHERE command = 'recover'")
	if writes, tally := w.Sim.Requests().Writes, w.Sim.Tally(); writes != 0 || tally.Seconds != 0 {
		t.Errorf("the provider got %d writes, and holds %+v", writes, tally)
	}
	w.viewer.Must("audit", "verify")
}

// Each replica has a flow of its own, so both ask at once. Only a lower bound is checked, which a slow machine cannot break.
func TestReplicasShareTheProvidersRate(t *testing.T) {
	t.Parallel()
	const each, rate = 40, 50
	w := unmigrated(t, shop.Options{}, shop.Settings{Provider: "http"}, "")
	w.edit("rate: 1000", fmt.Sprint("rate: ", rate))
	w.migrate()
	w.Failed(1, each)
	text, err := os.ReadFile(w.owner.Dir + "/reprise.yaml")
	w.Check(err)
	other := clitest.New(t, strings.Replace(string(text), "  payments:", "  mirror:", 1)).With(w.daemon.Env...)

	var mu sync.Mutex
	var times []time.Time
	w.Sim.Watch(func(*http.Request) {
		mu.Lock()
		defer mu.Unlock()
		times = append(times, time.Now())
	})
	gate := w.session("BEGIN; LOCK idempotency_keys")
	serve(w.daemon)
	serve(other)
	w.await("2", "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'idempotency_keys'::regclass AND database = (SELECT oid FROM pg_database WHERE datname = current_database())")
	opened := time.Now()
	w.Check(gate.Close(t.Context()))
	w.await(fmt.Sprint(2*each), "SELECT count(*) FROM reprise.look_ups")
	mu.Lock()
	defer mu.Unlock()
	for i, at := range times {
		if allowed := 2 + int(at.Sub(opened).Seconds()*rate); i+1 > allowed {
			t.Fatalf("request %d came after %s, when the rate allows %d", i+1, at.Sub(opened), allowed)
		}
	}
	// With no reconcile_every, serve only looks.
	w.want("0 "+fmt.Sprint(each), "SELECT concat_ws(' ', (SELECT count(*) FROM reprise.runs), count(*)) FROM idempotency_keys WHERE status = 'unknown'")
}
