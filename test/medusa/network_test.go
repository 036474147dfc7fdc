//go:build medusa

package medusa

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// fault is what the way to Stripe does to the requests that change one payment.
type fault int

const (
	healthy fault = iota
	// lost lets Stripe act, and drops its reply.
	lost
	// unsent answers 503, and Stripe sees nothing.
	unsent
	// killedAfter and killedBefore hold the request until Medusa is killed, after or before Stripe has acted.
	killedAfter
	killedBefore
)

// network stands between Medusa and the simulator. reprise does not go through it.
type network struct {
	url    string
	stripe *simulator.Simulator
	// held counts the requests that wait for the kill.
	held atomic.Int64

	mu     sync.Mutex
	faults map[string]fault
}

func newNetwork(t *testing.T, stripe *simulator.Simulator) *network {
	n := &network{stripe: stripe, faults: map[string]fault{}}
	routes := http.NewServeMux()
	routes.Handle("/", stripe)
	routes.HandleFunc("POST /v1/refunds", n.pass)
	routes.HandleFunc("POST /v1/payment_intents/{id}/{action}", n.pass)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	n.url = server.URL
	return n
}

func (n *network) set(paymentIntent string, f fault) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.faults[paymentIntent] = f
}

func (n *network) pass(w http.ResponseWriter, r *http.Request) {
	paymentIntent := cmp.Or(r.PostFormValue("payment_intent"), r.PathValue("id"))
	n.mu.Lock()
	f := n.faults[paymentIntent]
	n.mu.Unlock()
	switch f {
	case healthy:
		n.stripe.ServeHTTP(w, r)
		return
	case unsent:
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = io.WriteString(w, `{"error": {"type": "api_error", "message": "The service is unavailable."}}`)
		return
	case lost, killedAfter:
		n.stripe.ServeHTTP(httptest.NewRecorder(), r)
	}
	if f != lost {
		n.held.Add(1)
		<-r.Context().Done()
	}
	panic(http.ErrAbortHandler)
}
