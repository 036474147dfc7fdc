package unattended_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/testkit/clitest"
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
