package daemon

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/sqldb"
)

const checkTimeout = 5 * time.Second

// check is one condition of readiness.
type check struct {
	name string
	run  func(context.Context) error
}

// runChecks gives the result of each check, in their order. They run side by side. In turn, one that waits for a silent
// database would use up the time of the others, and they would describe a later moment than the request's.
func runChecks(ctx context.Context, checks []check) []error {
	results := make([]error, len(checks))
	var running sync.WaitGroup
	for i, c := range checks {
		running.Go(func() { results[i] = c.run(ctx) })
	}
	running.Wait()
	return results
}

// addHealth serves /healthz and /readyz.
func addHealth(d *Daemon) error {
	d.checks = append(d.checks,
		check{"database", func(ctx context.Context) error {
			if d.app != nil {
				return kit.Check(ctx, d.sources.DB)
			}
			_, err := sqldb.Value(ctx, d.sources.DB, "SELECT 1", nil)
			return err
		}},
		check{"journal", d.ops.CheckJournal},
		check{"background work", func(context.Context) error {
			if !d.working.Load() || d.stopping() {
				return errors.New("it is not running")
			}
			return nil
		}})

	d.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, "status", "alive") })
	var logged sync.Map // check's name to the failure that was last logged
	d.mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), checkTimeout)
		defer cancel()
		var failing []string
		for i, err := range runChecks(ctx, d.checks) {
			c := d.checks[i]
			if err == nil {
				logged.Delete(c.name)
				continue
			}
			// The cause names hosts and roles, so it goes to the log and not to whoever asks.
			if last, _ := logged.Swap(c.name, err.Error()); last != err.Error() {
				d.log.Warn("not ready", "check", c.name, "error", err)
			}
			failing = append(failing, c.name)
		}
		if len(failing) > 0 {
			answer(w, http.StatusServiceUnavailable, "error", "not ready: "+strings.Join(failing, ", ")+"; see the log")
			return
		}
		answer(w, http.StatusOK, "status", "ready")
	})
	return nil
}
