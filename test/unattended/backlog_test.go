//go:build stacks

package unattended_test

import (
	"fmt"
	"net/http"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/pgembed"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

func TestTenThousandConvergeThroughAKillAndARestart(t *testing.T) {
	testkit.NeedsServer(t)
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
