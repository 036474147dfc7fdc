// Package simulator is a payment provider on loopback, for the demo and the tests. It speaks
// Stripe's API under /v1 and a generic JSON API under /payments, over one ledger of effects.
package simulator

import (
	"cmp"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/reprise/reprise/internal/clock"
)

// The values that a configuration needs to talk to a simulator started with zero Options.
const (
	Account     = "acct_demo"
	APIKey      = "rk_test_demo"
	MetadataKey = "order"
)

// Options are fixed for a simulator's life.
type Options struct {
	Account string // default Account
	// Live makes every object livemode, and refuses keys that do not hold "_live_".
	Live bool
	// Connected lists the accounts that Stripe-Account may name, besides those of seeded objects.
	Connected []string
	// KeyLifetime is how long an idempotency key is remembered. Default 24h.
	KeyLifetime time.Duration
	// Clock dates objects, keys and replies. Default: this machine's.
	Clock clock.Clock
}

// Simulator is a running provider. Its methods are safe for concurrent use.
type Simulator struct {
	URL string

	options Options
	server  *http.Server

	mu sync.Mutex
	ledger
	keys      map[keyName]*storedReply
	noDedup   bool
	behind    time.Duration
	searchLag time.Duration
	limiter   *rate.Limiter
	latency   time.Duration
	readFault ReadFault
	writes    Behaviour
	scripts   map[string][]Behaviour
	counts    Counts
	creates   map[string]int
	watch     func(*http.Request)
}

// Start listens on a free port of 127.0.0.1.
func Start(options Options) (*Simulator, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	options.Account = cmp.Or(options.Account, Account)
	options.KeyLifetime = cmp.Or(options.KeyLifetime, 24*time.Hour)
	s := &Simulator{
		URL: "http://" + listener.Addr().String(), options: options, ledger: newLedger(),
		keys: map[keyName]*storedReply{}, scripts: map[string][]Behaviour{}, creates: map[string]int{},
	}
	for _, account := range options.Connected {
		s.accounts[account] = true
	}
	s.server = &http.Server{Handler: s.routes(), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.server.Serve(listener) }()
	return s, nil
}

// Close stops listening and drops every connection.
func (s *Simulator) Close() { _ = s.server.Close() }

// locked runs a change of settings.
func (s *Simulator) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// Rewind sets the clock so far behind the real one, to stage what happened in the past. 0 ends that.
func (s *Simulator) Rewind(behind time.Duration) { s.locked(func() { s.behind = behind }) }

func (s *Simulator) now() time.Time { return s.options.Clock.Now().Add(-s.behind) }

// ForgetKeys expires every idempotency key, as a day's wait would.
func (s *Simulator) ForgetKeys() { s.locked(func() { clear(s.keys) }) }

// Deduplicate switches the recognition of keys on (the default) or off. Off, every request that
// is sent twice shows in the ledger.
func (s *Simulator) Deduplicate(on bool) { s.locked(func() { s.noDedup = !on }) }

// SetSearchLag hides objects younger than lag from search and from the generic look-up. Lists never lag.
func (s *Simulator) SetSearchLag(lag time.Duration) { s.locked(func() { s.searchLag = lag }) }

// SetLatency makes every reply wait so long, as a distant provider's would. Replies wait side by side.
func (s *Simulator) SetLatency(latency time.Duration) { s.locked(func() { s.latency = latency }) }

// SetRateLimit answers 429 past so many requests a second. 0, the default, lifts the limit.
func (s *Simulator) SetRateLimit(perSecond int) {
	s.locked(func() {
		s.limiter = nil
		if perSecond > 0 {
			s.limiter = rate.NewLimiter(rate.Limit(perSecond), perSecond)
		}
	})
}

// Watch calls watch before each request is served, outside any lock: it may block, or change the simulator.
func (s *Simulator) Watch(watch func(*http.Request)) { s.locked(func() { s.watch = watch }) }

// Counts tallies requests, served or not.
type Counts struct {
	Reads    int // every GET
	Lists    int
	Listed   int // objects on the pages of Stripe's lists
	Searches int
	Events   int // lists of events
	Writes   int // every POST
	Limited  int // answered 429 by the rate limit
}

// Requests returns the tally so far.
func (s *Simulator) Requests() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

// Writes counts the create requests that named a reference, whatever came of them.
func (s *Simulator) Writes(reference string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.creates[reference]
}
