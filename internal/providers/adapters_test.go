package providers_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/httpjson"
	"github.com/reprise/reprise/internal/providers/mollie"
	"github.com/reprise/reprise/internal/providers/stripe"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

const (
	day    = 24 * time.Hour
	canary = "CANARY"
)

// adapter is one that speaks HTTP, with a block that suits the simulator at URL.
type adapter struct {
	name  string
	new   func(config.Block, providers.Env) (providers.Provider, error)
	block string
}

var (
	stripeAdapter = adapter{"stripe", stripe.New, `{base_url: "URL", rate: 100000,
  api_key: rk_test_secret, account: acct_demo, mode: test, object: payment_intent, reference: metadata.order}`}
	mollieAdapter = adapter{"mollie", mollie.New, `{base_url: "URL", rate: 100000,
  api_key: test_secret, profile: pfl_demo, mode: test, reference: metadata.order}`}
	httpAdapter = adapter{"http", httpjson.New, `{url: "URL/payments?token=secret&reference={reference}", rate: 100000,
  headers: {Authorization: Bearer secret}, items: data, absence: {lag: 1m, canary: CANARY},
  fields: {id: id, reference: reference, status: status, amount_minor: amount, currency: currency, created_at: created},
  statuses: {produced: [paid], pending: [open], refused: [failed], reversed: [refunded]}}`}
	adapters = []adapter{stripeAdapter, mollieAdapter, httpAdapter}
)

// with replaces parts of the block, in pairs.
func (a adapter) with(pairs ...string) adapter {
	a.block = strings.NewReplacer(pairs...).Replace(a.block)
	return a
}

func (a adapter) build(t testing.TB, address string, env providers.Env) (providers.Provider, error) {
	return a.new(providertest.Block(t, "%s", a.with("URL", address).block), env)
}

func (a adapter) open(t testing.TB, address string) providers.Provider {
	t.Helper()
	provider, err := a.build(t, address, providers.Env{})
	if err != nil {
		t.Fatal(err)
	}
	return provider
}

// simulate starts a simulator that holds the canary.
func simulate(t testing.TB, options simulator.Options) *simulator.Simulator {
	t.Helper()
	s, err := simulator.Start(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	pay(s, canary, 90*day)
	return s
}

func pay(s *simulator.Simulator, reference string, ago time.Duration) string {
	return s.Seed(simulator.Object{Reference: reference, Amount: 4990, Created: time.Now().Add(-ago)})
}

// busy seeds so many unrelated payments, evenly over the last span.
func busy(s *simulator.Simulator, count int, span time.Duration) {
	start := time.Now().Add(-span)
	for i := range count {
		s.Seed(simulator.Object{Reference: "other", Amount: 100, Created: start.Add(span / time.Duration(count) * time.Duration(i))})
	}
}

// front serves the simulator, but for the requests that intercept answers itself.
func front(t testing.TB, s *simulator.Simulator, intercept func(http.ResponseWriter, *http.Request) bool) string {
	target, _ := url.Parse(s.URL)
	proxy := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !intercept(w, r) {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// answering replaces the replies on the paths that end in suffix.
func answering(suffix string, status int, body string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, suffix) {
			return false
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}
}

// face is an adapter, with the id under which it shows one of the simulator's payments.
type face struct {
	adapter
	id func(string) string
}

var simulatorStatuses = map[dossier.Evidence]simulator.Status{
	dossier.Pending: simulator.Pending,
	dossier.Refused: simulator.Declined,
}

func (f face) world(t *testing.T) providertest.World {
	s := simulate(t, simulator.Options{})
	references := map[string]string{}
	// The simulator's generic face has no look-up by id.
	address := front(t, s, func(_ http.ResponseWriter, r *http.Request) bool {
		if reference := references[r.URL.Query().Get("id")]; reference != "" {
			r.URL.Path = "/payments"
			r.URL.RawQuery = url.Values{"reference": {reference}}.Encode()
		}
		return false
	})
	return providertest.World{
		Provider: f.open(t, address),
		Add: func(p providertest.Payment) string {
			id := s.Seed(simulator.Object{
				Reference: p.Reference, Amount: p.Cents(), Created: p.Created, Metadata: map[string]string{"site": p.Site},
				Status: simulatorStatuses[p.Evidence], Disputed: p.Evidence == dossier.Reversed,
			})
			references[id] = p.Reference
			return f.id(id)
		},
		Succeed: func(id string) { s.SetStatus("pi_"+id[3:], simulator.Paid) },
		Break: func() func() {
			s.SetReads(simulator.ReadFault{Status: http.StatusServiceUnavailable})
			return func() { s.SetReads(simulator.ReadFault{}) }
		},
	}
}

func TestConformance(t *testing.T) {
	same := func(id string) string { return id }
	for name, f := range map[string]face{
		"stripe":             {stripeAdapter, same},
		"stripe charges":     {stripeAdapter.with("payment_intent", "charge"), func(id string) string { return "ch_" + id[3:] }},
		"stripe description": {stripeAdapter.with("metadata.order", "description"), same},
		"mollie":             {mollieAdapter, simulator.MollieID},
		"mollie token":       {mollieAdapter.with("test_secret", "access_secret"), simulator.MollieID},
	} {
		t.Run(name, func(t *testing.T) {
			providertest.Run(t, f.world)
			providertest.RunListing(t, f.world)
			shared := face{f.with("rate:", `only: {metadata.site: "`+providertest.OurSite+`"}, rate:`), f.id}
			providertest.RunShared(t, shared.world)
		})
	}
	t.Run("http", func(t *testing.T) {
		providertest.Run(t, face{httpAdapter.with("rate:", `id_url: "URL/by-id?id={id}", rate:`), same}.world)
	})
}

func TestSettingsAreChecked(t *testing.T) {
	for want, a := range map[string]adapter{
		`needs "api_key`:                stripeAdapter.with("api_key: rk_test_secret,", ""),
		`is not a Stripe key`:           stripeAdapter.with(`base_url: "URL",`, "", "rk_test_", "pk_test_"),
		`needs "account"`:               stripeAdapter.with("acct_demo", "demo"),
		`needs "mode: live"`:            stripeAdapter.with("mode: test,", ""),
		`did you mean "payment_intent"`: stripeAdapter.with("payment_intent", "payment_intents"),
		`metadata.KEY, description`:     stripeAdapter.with("metadata.order", "order"),
		`"base_url" is an address`:      stripeAdapter.with("URL", "127.0.0.1:1"),
		`"rate" is a number`:            stripeAdapter.with("100000", "0"),
		`did you mean "max_requests"`:   stripeAdapter.with("rate:", "max_request: 1, rate:"),
		`needs one "profile"`:           mollieAdapter.with("profile: pfl_demo,", ""),
		`use a live key`:                mollieAdapter.with("mode: test", "mode: live"),
		`with {reference} in its path`:  httpAdapter.with("URL", "http://{reference}.test"),
		`can hold only {reference}`:     httpAdapter.with("token=secret", "key={key}"),
		`needs "id" and "status"`:       httpAdapter.with("status: status,", ""),
		`"absence" needs "lag"`:         httpAdapter.with("lag: 1m,", ""),
		`both produced and pending`:     httpAdapter.with("[open]", "[Paid]"),
		`a value on one line`:           httpAdapter.with("Bearer secret", `"secret\nsecret"`),
	} {
		_, err := a.build(t, "http://127.0.0.1:1", providers.Env{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want an error with %q and no secret", err, want)
		}
	}
}
