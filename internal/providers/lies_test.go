package providers_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	. "github.com/reprise/reprise/internal/testkit/providertest"
)

// The tests in this file are the ways in which "not found" can be false. None may end replayable.

// expectWhy checks the verdict, and that its cause is named with no secret and no query.
func expectWhy(t *testing.T, p providers.Provider, q providers.Question, code dossier.Code, cause string) {
	t.Helper()
	coverage := Expect(t, p.Session(), q, code).Coverage
	if why := coverage.Failure + coverage.Gap; !strings.Contains(why, cause) || strings.Contains(why, "secret") || strings.Contains(why, "?") {
		t.Errorf("the cause is %q, want %q, with no secret and no query", why, cause)
	}
}

func TestSearchLags(t *testing.T) {
	s := simulate(t, simulator.Options{})
	busy(s, 20_000, 10*day)
	s.SetSearchLag(30 * day)
	for _, ago := range []time.Duration{10 * time.Second, 50 * time.Minute, 9 * day} {
		pay(s, ago.String(), ago)
		Expect(t, stripeAdapter.open(t, s.URL).Session(), Tried(ago.String(), ago), dossier.EffectConfirmed)
	}

	s.SetSearchLag(10 * time.Minute)
	slow := httpAdapter.with("lag: 1m", "lag: 10m").open(t, s.URL)
	pay(s, "hidden", 7*time.Minute)
	Expect(t, slow.Session(), Tried("hidden", 7*time.Minute), dossier.TooRecent)
	unbounded := httpAdapter.with("absence: {lag: 1m, canary: CANARY},", "").open(t, s.URL)
	expectWhy(t, unbounded, Tried("hidden", 7*time.Minute), dossier.Unverifiable, `"absence"`)
}

func TestPaidLaterByAnotherRoute(t *testing.T) {
	s := simulate(t, simulator.Options{})
	busy(s, 20_000, 10*day)
	s.SetSearchLag(time.Hour)
	pay(s, "days later", 4*day)
	pay(s, "just now", 30*time.Minute)
	for name, p := range map[string]providers.Provider{
		"search":      stripeAdapter.open(t, s.URL),
		"no search":   stripeAdapter.open(t, front(t, s, answering("/search", 404, `{"error":{"code":"resource_missing"}}`))),
		"description": stripeAdapter.with("metadata.order", "description").open(t, s.URL),
		"mollie":      mollieAdapter.open(t, s.URL),
	} {
		questions := []providers.Question{Tried("days later", 6*day), Tried("just now", 6*day), Tried("never", 6*day)}
		for i, answer := range providers.Ask(t.Context(), p.Session(), questions...) {
			want := []dossier.Code{dossier.EffectConfirmed, dossier.EffectConfirmed, dossier.EffectAbsent}[i]
			if got := Judge(questions[i], answer, p.Info()); got.Code != want {
				t.Errorf("%s: %s is %s (%s), want %s", name, questions[i].Reference, got.Code, got.Why, want)
			}
		}
	}
}

func TestWrongAccountOrMode(t *testing.T) {
	q := Tried("A", time.Hour)
	other := simulate(t, simulator.Options{Account: "acct_other"})
	expectWhy(t, stripeAdapter.open(t, other.URL), q, dossier.ProviderUnreachable, "acct_other, not to acct_demo")
	expectWhy(t, mollieAdapter.with("pfl_demo", "pfl_mine").open(t, other.URL), q, dossier.ProviderUnreachable, "pfl_demo, not to pfl_mine")
	expectWhy(t, httpAdapter.with(canary, "CMD-1").open(t, other.URL), q, dossier.ProviderUnreachable, "canary")

	if _, err := stripeAdapter.with("mode: test", "mode: live").build(t, other.URL, providers.Env{}); err == nil {
		t.Error("a test key was accepted in live mode")
	}
	s := simulate(t, simulator.Options{})
	pay(s, "B", time.Hour)
	unprefixed := stripeAdapter.with("mode: test", "mode: live", "rk_test_secret", "secret")
	expectWhy(t, unprefixed.open(t, s.URL), q, dossier.ProviderUnreachable, "not in live mode")
}

func TestRestrictedKeyNamesItsAccount(t *testing.T) {
	s := simulate(t, simulator.Options{})
	refusing := func(message string) providers.Provider {
		return stripeAdapter.open(t, front(t, s, answering("/account", 403, `{"error":{"message":"`+message+`"}}`)))
	}
	const lacks = "The provided key 'rk_test_secret' does not have the required permissions for this endpoint on account "
	Expect(t, refusing(lacks+"'acct_demo'.").Session(), Tried("A", time.Hour), dossier.EffectAbsent)
	expectWhy(t, refusing(lacks+"'acct_other'."), Tried("A", time.Hour), dossier.ProviderUnreachable, "acct_other")
	expectWhy(t, refusing("No access to account 'acct_demo'."), Tried("A", time.Hour), dossier.ProviderUnreachable, "403")
}

func TestConnectedAccounts(t *testing.T) {
	s := simulate(t, simulator.Options{Connected: []string{"acct_empty"}})
	s.Seed(simulator.Object{Reference: "A", Account: "acct_seller", Amount: 1, Created: time.Now().Add(-time.Hour)})
	want := map[string]dossier.Code{
		"acct_seller": dossier.EffectConfirmed, "acct_empty": dossier.EffectAbsent, "": dossier.EffectAbsent,
		"acct_demo": dossier.EffectAbsent, "acct_gone": dossier.ProviderUnreachable, "not an\naccount": dossier.ProviderUnreachable,
	}
	var questions []providers.Question
	for account := range want {
		q := Tried("A", time.Hour)
		q.Account = account
		questions = append(questions, q)
	}
	p := stripeAdapter.open(t, s.URL)
	for i, answer := range providers.Ask(t.Context(), p.Session(), questions...) {
		if got := Judge(questions[i], answer, p.Info()); got.Code != want[questions[i].Account] {
			t.Errorf("account %q is %s (%s), want %s", questions[i].Account, got.Code, got.Why, want[questions[i].Account])
		}
	}

	q := Tried("A", time.Hour)
	q.Account = "acct_seller"
	dropsHeader := front(t, s, func(_ http.ResponseWriter, r *http.Request) bool {
		r.Header.Del("Stripe-Account")
		return false
	})
	expectWhy(t, stripeAdapter.open(t, dropsHeader), q, dossier.ProviderUnreachable, "not to acct_seller")
	expectWhy(t, mollieAdapter.open(t, s.URL), q, dossier.ProviderUnreachable, "another account")
	expectWhy(t, httpAdapter.open(t, s.URL), q, dossier.ProviderUnreachable, "{account}")
}

func TestWrongReferenceSetting(t *testing.T) {
	s := simulate(t, simulator.Options{})
	pay(s, "A", time.Hour)
	for _, a := range []adapter{stripeAdapter, mollieAdapter} {
		expectWhy(t, a.with("metadata.order", "metadata.order_id").open(t, s.URL), Tried("A", time.Hour), dossier.LookAlikeFound, "metadata.order_id")
		expectWhy(t, a.with("metadata.order", "metadata.order_id").open(t, s.URL), Tried("B", day), dossier.Unverifiable, "metadata.order_id")
	}
	expectWhy(t, httpAdapter.with("reference: reference", "reference: order").open(t, s.URL), Tried("A", time.Hour), dossier.ProviderUnreachable, `"order"`)
	expectWhy(t, httpAdapter.with("reference: reference", "reference: id").open(t, s.URL), Tried("A", time.Hour), dossier.ProviderUnreachable, "canary")
}

func TestFailedOrSenselessReplies(t *testing.T) {
	for _, a := range adapters {
		for _, c := range []struct {
			status      int
			body, cause string
		}{
			{404, `{"data":[]}`, "404"}, {401, `Invalid API Key: rk_test_secret`, "401"}, {503, "", "503"}, {302, "", "redirects"}, {204, "", "204"},
			{200, "<html>secret", "not JSON"}, {200, "", "not JSON"}, {200, `{"data":[`, "not JSON"}, {200, strings.Repeat("[", 100_000), "not JSON"},
			{200, `{}`, ""}, {200, `null`, ""}, {200, `[]`, ""}, {200, `{"data":null,"has_more":false}`, ""}, {200, `{"data":[],"has_more":true}`, ""},
			{200, `{"data":[{}],"has_more":false}`, ""}, {200, `{"data":[null],"has_more":false}`, ""},
			{200, `{"count":0,"_embedded":{"payments":[]},"_links":{}}`, ""}, {200, `{"count":3,"_links":{"next":null}}`, ""},
			{200, `{"data":[],"has_more":false}` + strings.Repeat(" ", 16<<20), "16 MiB"},
		} {
			t.Run(a.name, func(t *testing.T) {
				t.Parallel()
				s := simulate(t, simulator.Options{})
				// The account, the profile and the canary are still answered well.
				address := front(t, s, func(w http.ResponseWriter, r *http.Request) bool {
					w.Header().Set("Location", s.URL+r.URL.String())
					return r.URL.Query().Get("reference") != canary && answering("s", c.status, c.body)(w, r)
				})
				expectWhy(t, a.open(t, address), Tried("A", time.Hour), dossier.ProviderUnreachable, c.cause)
			})
		}
	}
}

func TestScanCutShort(t *testing.T) {
	for _, a := range []adapter{stripeAdapter.with("metadata.order", "description"), mollieAdapter} {
		s := simulate(t, simulator.Options{})
		busy(s, 2000, time.Hour)
		q := Tried("A", time.Hour)
		expectWhy(t, a.with("rate:", "max_requests: 3, rate:").open(t, s.URL), q, dossier.ProviderUnreachable, "max_requests")
		if got := s.Requests().Reads; got != 3 {
			t.Errorf("%s made %d requests on a budget of 3", a.name, got)
		}
		for _, fault := range []simulator.ReadFault{{After: 3, Status: 500}, {After: 3, Drop: true}, {After: 3, HTML: true}} {
			s.SetReads(fault)
			Expect(t, a.open(t, s.URL).Session(), q, dossier.ProviderUnreachable)
		}
		s.SetReads(simulator.ReadFault{})
		ignoresCursor := front(t, s, func(_ http.ResponseWriter, r *http.Request) bool {
			query := r.URL.Query()
			query.Del("starting_after")
			query.Del("from")
			r.URL.RawQuery = query.Encode()
			return false
		})
		expectWhy(t, a.open(t, ignoresCursor), q, dossier.ProviderUnreachable, "circle")
	}
}

func TestRequestStillOnItsWay(t *testing.T) {
	s := simulate(t, simulator.Options{})
	for _, a := range adapters {
		Expect(t, a.open(t, s.URL).Session(), Tried("A", 10*time.Second), dossier.TooRecent)
	}
	// One that landed at the end of a long quiet period is in the list, even if search never shows it.
	busy(s, 20_000, 10*day)
	s.SetSearchLag(30 * day)
	pay(s, "slow", 8*day-time.Hour)
	q := Tried("slow", 8*day)
	q.QuietPeriod = time.Hour
	Expect(t, stripeAdapter.open(t, s.URL).Session(), q, dossier.EffectConfirmed)
}

func TestStripeMayCompleteA500(t *testing.T) {
	p := stripeAdapter.open(t, simulate(t, simulator.Options{}).URL)
	q := Tried("A", time.Hour)
	answer := Expect(t, p.Session(), q, dossier.EffectAbsent)
	for text, want := range map[string]dossier.Code{"HTTP 500: api_error": dossier.IndeterminateError, "HTTP 503: api_error": dossier.EffectAbsent} {
		if got := Judge(q, answer, p.Info(), text).Code; got != want {
			t.Errorf("after %q the dossier is %s, want %s", text, got, want)
		}
	}
}

func TestUnknownExternalID(t *testing.T) {
	s := simulate(t, simulator.Options{})
	q := Tried("A", time.Hour)
	q.ExternalID = "tr_missing"
	for _, a := range adapters {
		Expect(t, a.open(t, s.URL).Session(), q, dossier.StateConflict)
	}
	// A proxy's 404 is not the provider's word.
	for _, a := range []adapter{stripeAdapter, mollieAdapter} {
		expectWhy(t, a.open(t, front(t, s, answering("/tr_missing", 404, "<html>"))), q, dossier.ProviderUnreachable, "404")
	}
}

func TestFilterIsIgnored(t *testing.T) {
	s := simulate(t, simulator.Options{})
	firstPage := front(t, s, func(_ http.ResponseWriter, r *http.Request) bool {
		r.URL.RawQuery = "reference=" + canary
		return false
	})
	expectWhy(t, httpAdapter.open(t, firstPage), Tried("B", time.Hour), dossier.Unverifiable, "other references")
}
