package history

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// A fate is what becomes of one try.
type fate string

const (
	succeeds      fate = "succeeds"
	lostBefore    fate = "is lost before it reaches the provider"
	lostAfter     fate = "is charged, and its reply is lost"
	landsLate     fate = "times out, and lands 2 minutes later"
	errsForGood   fate = "gets a 500, and never lands"
	errsAndLands  fate = "gets a 500, and lands 3 hours later"
	isDeclined    fate = "is declined"
	staysPending  fate = "is still being processed"
	throwsAfter   fate = "records its success, then throws before it ships"
	diesBefore    fate = "dies before it calls the provider"
	diesAfter     fate = "dies after it has charged"
	stillRunning  fate = "is still running, and lands 2 minutes later"
	workersAreOff fate = "finds no worker"
)

// customer is quoted by every error, as real errors do.
const customer = "jane@example.com"

// An ending is how the handler ended: with this HTTP status and, if it threw, this error.
type ending struct {
	status int
	error  string
}

var (
	handled  = ending{status: http.StatusOK}
	timedOut = ending{http.StatusGatewayTimeout, "no reply for " + customer}
	// died leaves no failed message, and the row in progress.
	died = ending{status: http.StatusGatewayTimeout}
)

// handle is the application's handler. Like many, it skips the charge only if its row says succeeded.
func (w *world) handle(o *order, f fate) ending {
	if w.state(o) == "succeeded" {
		return w.handleTheRest(o, f)
	}
	if o.lapsed {
		f = lostBefore
	}
	storedID := ""
	if w.shop.lane.action == capture {
		storedID = o.payment
	}
	o.tried = true
	o.purged = false
	w.exec(`INSERT INTO payments (key, state, reference, amount, command, created_at, updated_at, psp_id, payment_id)
		VALUES ($1, 'in_progress', $2, $3, $4, $5, $5, nullif($6, ''), $7)
		ON CONFLICT (key) DO UPDATE SET state = 'in_progress', updated_at = $5`,
		o.key, o.reference, o.amount, o.command(), w.shop.date(w.now()), storedID, o.payment)

	end := w.callProvider(o, f)
	switch {
	case f == succeeds:
		w.ship(o)
	case f == throwsAfter:
		o.doubt = "work is left"
	case f == isDeclined:
		w.setState(o, "failed_final")
	case end != died:
		w.setState(o, "unknown")
	}
	return end
}

// handleTheRest is what follows the charge.
func (w *world) handleTheRest(o *order, f fate) ending {
	if f == lostBefore {
		o.doubt = "its shipment failed"
		return ending{http.StatusInternalServerError, "nothing could be shipped to " + customer}
	}
	w.ship(o)
	return handled
}

func (w *world) callProvider(o *order, f fate) ending {
	switch f {
	case succeeds:
		w.recordSuccess(o, w.produce(o, w.now(), o.key, replyReceived))
		return handled
	case throwsAfter:
		w.recordSuccess(o, w.produce(o, w.now(), o.key, replyReceived))
		return ending{http.StatusInternalServerError, "no receipt could be mailed to " + customer}
	case lostAfter:
		w.produce(o, w.now(), o.key, replyLost)
		return timedOut
	case landsLate:
		o.landings = append(o.landings, landing{at: w.now().Add(2 * time.Minute), key: o.key})
		return timedOut
	case errsAndLands, errsForGood:
		if f == errsAndLands {
			o.landings = append(o.landings, landing{at: w.now().Add(3 * time.Hour), key: o.key, veryLate: true})
		}
		o.doubt = "a try got a 500"
		return ending{http.StatusBadGateway, providerError + " for " + customer}
	case isDeclined:
		w.decline(o)
		return ending{http.StatusPaymentRequired, "the card of " + customer + " was declined"}
	case staysPending:
		processing := w.produce(o, w.now(), o.key, replyReceived)
		processing.pending = true
		w.sim.SetStatus(processing.id, simulator.Pending)
		return ending{http.StatusAccepted, "the payment of " + customer + " is still being processed"}
	case diesBefore, diesAfter, stillRunning:
		w.die(o, f)
		return died
	}
	return ending{http.StatusServiceUnavailable, "the provider is away, so " + customer + " was not charged"}
}

func (w *world) die(o *order, f fate) {
	switch f {
	case diesAfter:
		w.produce(o, w.now(), o.key, replyLost)
	case stillRunning:
		o.landings = append(o.landings, landing{at: w.now().Add(2 * time.Minute), key: o.key})
	}
	switch {
	case w.shop.has(viaQueue) && (f == diesBefore || w.shop.has(finishesByReplay)):
		o.doubt = "its worker died, and left no message to send"
	case w.shop.has(noUpdatedAt) && (f == diesBefore || w.shop.lane.action == refund):
		o.doubt = "its worker died, and left no date"
	}
}

func (w *world) setState(o *order, state string) {
	w.exec("UPDATE payments SET state = $2, updated_at = $3 WHERE key = $1", o.key, state, w.shop.date(w.now()))
}

// recordSuccess writes the state and the receipt together, unless the row shows the success already.
func (w *world) recordSuccess(o *order, paid *effect) {
	changed := w.value(`
		WITH changed AS (
			UPDATE payments SET state = 'succeeded', psp_id = $2, updated_at = $3
			WHERE key = $1 AND state <> 'succeeded' RETURNING key)
		INSERT INTO receipts SELECT key FROM changed RETURNING key`, o.key, w.idAtProvider(paid), w.shop.date(w.now()))
	o.recorded = o.recorded || changed != ""
}

// idAtProvider is an effect's id as the lane's provider writes it.
func (w *world) idAtProvider(e *effect) string {
	if w.shop.lane.id == nil {
		return e.id
	}
	return w.shop.lane.id(e.id)
}

func (w *world) ship(o *order) {
	o.shipped = true
	o.workLeft = false
}

// queueFailure does what a worker does once the handler has ended: if it threw, the message goes to the failure queue.
func (w *world) queueFailure(o *order, f fate, end ending) {
	if end.error == "" {
		// Whatever the message carried has been done, or went with its worker.
		o.workLeft = o.workLeft && !w.shop.has(chainedJobs)
		return
	}
	payload := o.command()
	if w.shop.has(laravelJobs) {
		payload = o.laravelJob(w.shop.has(chainedJobs))
	}
	w.exec("INSERT INTO failed_jobs (payload, exception, failed_at) VALUES ($1, $2, $3)", payload, end.error, w.shop.date(w.now()))
	// With no updated_at, nothing shows that a message failed after the success.
	o.workLeft = o.workLeft || w.shop.has(chainedJobs) || (f == throwsAfter && !w.shop.has(noUpdatedAt))
}

// runWorkers handles the jobs that the workers hold. It is called before every answer of the provider and after
// every command, so no time passes between a send and its handling.
func (w *world) runWorkers() {
	if !w.shop.has(viaQueue) {
		return
	}
	rows, _ := w.db.Query(w.ctx, "SELECT payload FROM jobs WHERE attempts > 0 ORDER BY id")
	payloads, err := pgx.CollectRows(rows, pgx.RowTo[string])
	w.ok(err)
	for _, payload := range payloads {
		if o := w.receive(payload); o != nil {
			f := w.fateOfSend(o)
			w.queueFailure(o, f, w.handleSent(o, f))
		}
		w.exec("DELETE FROM jobs WHERE payload = $1", payload)
	}
}

// startWorkers handles jobs as they come, while reprise runs.
func (w *world) startWorkers() (stop func()) {
	stopped := false
	var working sync.WaitGroup
	working.Go(func() {
		for range time.Tick(3 * time.Millisecond) {
			w.mu.Lock()
			if stopped {
				w.mu.Unlock()
				return
			}
			w.runWorkers()
			w.mu.Unlock()
		}
	})
	return func() {
		stopped = true
		w.mu.Unlock()
		working.Wait()
		w.mu.Lock()
	}
}

// serveApplication is the endpoints that reprise calls.
func (w *world) serveApplication(out http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if strings.HasPrefix(r.URL.Path, "/finish/") {
		out.WriteHeader(w.finish(r.URL.Path))
		return
	}
	body, err := io.ReadAll(r.Body)
	w.ok(err)
	o := w.receive(string(body))
	if o == nil {
		out.WriteHeader(http.StatusBadRequest)
		return
	}
	end := w.handleSent(o, w.fateOfSend(o))
	out.WriteHeader(end.status)
	_, _ = io.WriteString(out, end.error)
}

// finish completes a paid order, as often as it is asked to. It returns an HTTP status.
func (w *world) finish(path string) int {
	o := w.receiveFinish(path)
	if o == nil {
		return http.StatusConflict
	}
	if w.running != nil && w.running.meanwhile == webhookComes {
		webhookComes.happen(w, o)
	}
	f := w.fateOfSend(o)
	w.tell("    (the application is asked to finish %s, which %s)", o.key, f)
	if f == lostBefore {
		return http.StatusServiceUnavailable
	}
	if w.shop.has(noWrites) {
		w.recordSuccess(o, o.paid())
	}
	// What the message's other handlers, or its chain, would do is no part of this.
	o.shipped = true
	if f == lostAfter {
		return http.StatusGatewayTimeout
	}
	return http.StatusOK
}

// fateOfSend lets a replay go wrong for the step's own order, and succeed for the others.
func (w *world) fateOfSend(o *order) fate {
	if w.running == nil || w.running.fate == "" || w.running.fate == workersAreOff || w.orders[w.running.order] != o {
		return succeeds
	}
	return w.running.fate
}

// handleSent is handle for a command that reprise sent.
func (w *world) handleSent(o *order, f fate) ending {
	end := w.handle(o, f)
	w.tell("    (%s reaches the application, which answers %d)", o.key, end.status)
	// reprise may not have seen the end of it, and cannot then rule out that it lands later.
	if w.shop.has(sendsNoKey) && len(o.effects) == 0 && (w.shop.has(viaQueue) || end.status != http.StatusServiceUnavailable) {
		o.doubt = "a replay had no known result"
	}
	return end
}

// webhook is the application learning of a payment by itself.
func (w *world) webhook(o *order) {
	w.recordSuccess(o, o.paid())
	if !o.workLeft {
		w.ship(o)
	}
}
