package history

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/demo/simulator"
)

const (
	orderCount = 3
	// canary is the reference of an old payment, by which a look-up shows that it works.
	canary = "OLD-7"
	day    = 24 * time.Hour
)

// A world is the model of one sequence: the truth about its orders, and what is going on around them.
type world struct {
	*stage
	sim *simulator.Simulator

	// mu guards all that follows, and the stage's connection. The sequence holds it, except while reprise runs:
	// the provider's and the application's handlers then take it.
	mu       sync.Mutex
	orders   []*order
	names    naming
	hasCrowd bool
	// others counts the payments of other customers.
	others int
	// outage says which requests to the provider fail.
	outage outage
	// running is the step whose command is under way, and requests counts what it has asked the provider.
	running  *step
	requests int
	// replaying means that a replay is under way.
	replaying bool
	// runs lists those that a person could roll back, oldest first.
	runs []int32

	story  []string
	broken *violation
	counts counts
}

type outage uint8

const (
	noOutage outage = iota
	searchFails
	everythingFails
)

// newWorld returns the world locked.
func newWorld(s *stage, of shop) (*world, error) {
	if err := s.reset(of); err != nil {
		return nil, err
	}
	sim, err := simulator.Start(simulator.Options{Clock: s.now})
	if err != nil {
		return nil, err
	}
	sim.SetSearchLag(of.lane.lag)
	sim.Seed(simulator.Object{Reference: canary, Amount: 100, Created: s.now().Add(-90 * day)})
	w := &world{stage: s, sim: sim, counts: counts{}}
	w.mu.Lock()
	s.world.Store(w)
	for n := range orderCount {
		w.orders = append(w.orders, newOrder(n, of))
	}
	w.preparePayments()
	return w, nil
}

// addCrowd adds open dossiers that no command changes, since their payments are still being processed.
// They come with the first try, as in an outage: older ones would have reprise list all that came before.
func (w *world) addCrowd() {
	w.hasCrowd = true
	at := w.now()
	for n := range crowdSize {
		w.sim.Seed(simulator.Object{Reference: fmt.Sprint("CROWD-", n+1), Amount: 77, Status: simulator.Pending, Created: at})
	}
	w.exec(`INSERT INTO payments (key, state, reference, amount, command, created_at, updated_at)
		SELECT 'crowd-' || n, 'unknown', 'CROWD-' || n, 77, '{}', $2, $2 FROM generate_series(1, $1::int) n`, crowdSize, at)
}

func (w *world) close() {
	w.mu.Unlock()
	w.sim.Close()
}

// tell adds a line to what a failure prints.
func (w *world) tell(format string, args ...any) {
	w.story = append(w.story, fmt.Sprintf(format, args...))
}

// fail records the first promise that is broken.
func (w *world) fail(p promise, format string, args ...any) {
	if w.broken == nil {
		w.broken = &violation{promise: p, detail: fmt.Sprintf(format, args...)}
	}
}

// ok reports whether there was no error, and ends the sequence if there was.
func (w *world) ok(err error) bool {
	if err != nil {
		w.fail(noErrors, "%v", err)
	}
	return err == nil
}

func (w *world) exec(statement string, args ...any) {
	_, err := w.db.Exec(w.ctx, statement, args...)
	w.ok(err)
}

// value reads one value as text, or "" if there is no row.
func (w *world) value(query string, args ...any) string {
	var value string
	if err := w.db.QueryRow(w.ctx, query, args...).Scan(&value); !errors.Is(err, pgx.ErrNoRows) {
		w.ok(err)
	}
	return value
}

// state is that of the order's row, or "" if it has none.
func (w *world) state(o *order) string {
	return w.value("SELECT state FROM payments WHERE key = $1", o.key)
}

var keyPattern = regexp.MustCompile(`pay-\d(-again)*`)

// named returns the key that a text holds, and its order.
func (w *world) named(text string) (*order, string) {
	key := keyPattern.FindString(text)
	for _, o := range w.orders {
		if o.key == key || slices.Contains(o.oldKeys, key) {
			return o, key
		}
	}
	return nil, ""
}

// pass moves the clocks on, and lets the requests land whose time has come.
func (w *world) pass(duration time.Duration) {
	w.ok(w.setClocks(time.Duration(w.ahead.Load()) + duration))
	for _, o := range w.orders {
		var later []landing
		for _, l := range o.landings {
			if l.at.After(w.now()) {
				later = append(later, l)
				continue
			}
			landed := w.produce(o, l.at, l.key, replyLost)
			w.tell("    (the request of %s lands, as %s)", l.key, landed.id)
		}
		o.landings = later
	}
}

// serveProvider stands before the simulator. It notes when each answer began, and lets things happen around it.
func (w *world) serveProvider(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.replaying {
		w.runWorkers()
	}
	// Without this, a failure would bear the real date, and reprise would take the provider's clock for slow.
	out.Header().Set("Date", w.now().UTC().Format(http.TimeFormat))
	switch {
	case w.outage == everythingFails:
		// A proxy's page, and below a refusal: reprise repeats neither, so no real time passes.
		_, _ = out.Write([]byte("<!doctype html><title>Maintenance</title>"))
		return
	case w.outage == searchFails && strings.HasSuffix(r.URL.Path, "/search"):
		out.WriteHeader(http.StatusForbidden)
		return
	}
	for _, o := range w.orders {
		if wouldShow := w.shop.lane.wouldShow; wouldShow != nil && wouldShow(r, o, w.now()) {
			o.answeredAt = w.now()
		}
	}
	if serve := w.shop.lane.serve; serve != nil {
		serve(w, out, r)
	} else {
		w.sim.ServeHTTP(out, r)
	}

	// The answer is written, and reprise does not have it yet.
	w.requests++
	if w.running != nil && w.running.meanwhile != nil && w.running.atRequest == w.requests {
		w.running.meanwhile.happen(w, w.orders[w.running.order])
	}
}
