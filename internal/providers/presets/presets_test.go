package presets

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/testkit/presettest"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

const day = 24 * time.Hour

// account is a preset's API on loopback, and the payments behind it.
type account struct {
	kind    providers.Type
	api     presettest.API
	server  presettest.Server
	address string
	// intercept, if set, answers the requests for which it returns true.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]

	mu       sync.Mutex
	payments []presettest.Payment
}

func typeNamed(name string) providers.Type {
	types := Types()
	return types[slices.IndexFunc(types, func(kind providers.Type) bool { return kind.Name == name })]
}

// newAccount holds the canary.
func newAccount(t *testing.T, name string) *account {
	a := &account{kind: typeNamed(name), api: presettest.APIs[name]}
	a.server = presettest.Server{API: a.api, Payments: func() []presettest.Payment {
		a.mu.Lock()
		defer a.mu.Unlock()
		return slices.Clone(a.payments)
	}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := a.intercept.Load(); intercept == nil || !(*intercept)(w, r) {
			a.server.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	a.address = server.URL
	a.pay(presettest.Canary, dossier.Produced, 90*day)
	return a
}

func (a *account) add(p providertest.Payment) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	id := strconv.Itoa(10_000 + len(a.payments))
	a.payments = append(a.payments,
		presettest.Payment{ID: id, Reference: p.Reference, Cents: p.Cents(), Evidence: p.Evidence, Created: p.Created})
	return id
}

func (a *account) pay(reference string, evidence dossier.Evidence, ago time.Duration) {
	a.add(providertest.Payment{Reference: reference, Evidence: evidence, Created: time.Now().Add(-ago)})
}

// open builds the provider. Parts of its block are replaced, in pairs.
func (a *account) open(t *testing.T, replacements ...string) providers.Provider {
	t.Helper()
	block := strings.NewReplacer(replacements...).Replace(a.api.Block(a.address))
	provider, err := a.kind.New(providertest.Block(t, "{%s}", block), providers.Env{})
	if err != nil {
		t.Fatal(err)
	}
	return provider
}

// answer replaces the reply to the requests whose address or body holds text.
func (a *account) answer(text string, status int, body string) {
	a.intercept.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
		sent, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(sent))
		if !strings.Contains(r.URL.String()+string(sent), text) {
			return false
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
		return true
	}))
}

func (a *account) world(t *testing.T) providertest.World {
	return providertest.World{
		Provider: a.open(t),
		Lacks:    a.api.Lacks,
		Add:      a.add,
		Succeed: func(id string) {
			a.mu.Lock()
			defer a.mu.Unlock()
			i := slices.IndexFunc(a.payments, func(p presettest.Payment) bool { return p.ID == id })
			a.payments[i].Evidence = dossier.Produced
		},
		Break: func() func() {
			a.answer("", http.StatusForbidden, "")
			return func() { a.intercept.Store(nil) }
		},
	}
}

// forEachPreset fails for a preset that has no test replies.
func forEachPreset(t *testing.T, test func(t *testing.T, name string)) {
	var names []string
	for _, kind := range Types() {
		names = append(names, kind.Name)
	}
	if tested := slices.Sorted(maps.Keys(presettest.APIs)); !slices.Equal(names, tested) {
		t.Fatalf("the presets are %v, and presettest plays %v", names, tested)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name)
		})
	}
}

func TestConformance(t *testing.T) {
	forEachPreset(t, func(t *testing.T, name string) {
		start := func(t *testing.T) providertest.World { return newAccount(t, name).world(t) }
		providertest.Run(t, start)
		if presettest.APIs[name].ByDate {
			providertest.RunListing(t, start)
		}
	})
}

// expectWhy asks in a new session, and checks the verdict and its cause.
func expectWhy(t *testing.T, p providers.Provider, q providers.Question, want dossier.Code, why string) {
	t.Helper()
	coverage := providertest.Expect(t, p.Session(), q, want).Coverage
	cause := coverage.Failure + coverage.Gap
	if !strings.Contains(cause, why) || strings.Contains(cause, presettest.Secret) {
		t.Errorf("the cause is %q, want %q and no secret", cause, why)
	}
}

// crowd fills seven pages of the list that a dossier needs, and returns its question.
func (a *account) crowd() providers.Question {
	a.server.PageSize = 10
	for i := range 61 {
		ago := time.Hour - time.Duration(i)*time.Second
		if a.api.ByDate {
			a.pay(fmt.Sprint("other ", i), dossier.Produced, ago)
		} else {
			a.pay("A", dossier.Refused, ago)
		}
	}
	return providertest.Tried("A", time.Hour)
}

func TestAPaidDossierOnTheLastPage(t *testing.T) {
	forEachPreset(t, func(t *testing.T, name string) {
		// Some lists start with the newest, and some with the oldest.
		for _, ago := range []time.Duration{time.Hour + time.Second, time.Minute} {
			a := newAccount(t, name)
			q := a.crowd()
			a.pay("A", dossier.Produced, ago)
			session := a.open(t).Session()
			providertest.Expect(t, session, q, dossier.EffectConfirmed)
			if session.Requests() < 7 {
				t.Errorf("%d requests cannot have read seven pages", session.Requests())
			}
		}
	})
}

func TestNotFoundLies(t *testing.T) {
	forEachPreset(t, func(t *testing.T, name string) {
		a := newAccount(t, name)
		q := providertest.Tried("A", time.Hour)
		provider := a.open(t, presettest.Canary, a.canary())
		providertest.Expect(t, provider.Session(), q, dossier.EffectAbsent)

		for _, body := range append(slices.Clone(a.api.Lies), "<html>Maintenance</html>", "", "null", "[]", `{"data": [`) {
			a.answer(a.api.ListMark, http.StatusOK, body)
			if answer := providers.Ask(t.Context(), provider.Session(), q)[0]; answer.Reached() {
				t.Errorf("%s was believed", body)
			}
		}
		for _, status := range []int{204, 301, 400, 401, 403, 404} {
			a.answer(a.api.ListMark, status, "{}")
			expectWhy(t, provider, q, dossier.ProviderUnreachable, strconv.Itoa(status))
		}
		a.intercept.Store(nil)
		providertest.Expect(t, a.open(t, presettest.Secret, "wrong").Session(), q, dossier.ProviderUnreachable)
	})
}

// canary is the id of the canary where that is cheaper than its reference.
func (a *account) canary() string {
	if a.api.ByDate {
		return a.payments[0].ID
	}
	return presettest.Canary
}

func TestAnEmptyAccountOfSomeoneElse(t *testing.T) {
	forEachPreset(t, func(t *testing.T, name string) {
		a := newAccount(t, name)
		a.server.Account = "777"
		a.payments = nil
		providertest.Expect(t, a.open(t).Session(), providertest.Tried("A", time.Hour), dossier.ProviderUnreachable)
	})
}

// These two have one host for both modes. The others' keys do not open the other mode's host.
func TestAKeyOfTheOtherMode(t *testing.T) {
	for _, name := range []string{"mercadopago", "easypost"} {
		provider := newAccount(t, name).open(t, "mode: test", "mode: live")
		expectWhy(t, provider, providertest.Tried("A", time.Hour), dossier.ProviderUnreachable, "pinned")
	}
}

func TestAListThatIsCutShortOrGoesRound(t *testing.T) {
	forEachPreset(t, func(t *testing.T, name string) {
		a := newAccount(t, name)
		q := a.crowd()
		provider := a.open(t, presettest.Canary, a.canary())
		for why, later := range map[string]func(w http.ResponseWriter, first []byte){
			"403":             func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusForbidden) },
			"same page twice": func(w http.ResponseWriter, first []byte) { _, _ = w.Write(first) },
		} {
			var first []byte
			a.intercept.Store(new(func(w http.ResponseWriter, r *http.Request) bool {
				if first != nil {
					later(w, first)
					return true
				}
				if r.URL.RawQuery == "" && r.URL.Path != "/graphql" {
					return false
				}
				recorded := httptest.NewRecorder()
				a.server.ServeHTTP(recorded, r)
				first = recorded.Body.Bytes()
				_, _ = w.Write(first)
				return true
			}))
			expectWhy(t, provider, q, dossier.ProviderUnreachable, why)
		}
		a.intercept.Store(nil)
		expectWhy(t, a.open(t, "rate:", "max_requests: 3, rate:"), q, dossier.ProviderUnreachable, "max_requests")
	})
}

func TestAbsenceMustBeDeclared(t *testing.T) {
	forEachPreset(t, func(t *testing.T, name string) {
		a := newAccount(t, name)
		declared := fmt.Sprintf(", absence: {lag: 0s, %s}", a.api.Declare)
		provider := a.open(t, declared, "")
		if name == "paypal" { // it publishes its lag
			providertest.Expect(t, provider.Session(), providertest.Tried("A", 2*time.Hour), dossier.TooRecent)
			providertest.Expect(t, provider.Session(), providertest.Tried("A", 4*time.Hour), dossier.EffectAbsent)
			return
		}
		expectWhy(t, provider, providertest.Tried("A", day), dossier.Unverifiable, `"absence"`)
		lagging := a.open(t, "lag: 0s", "lag: 2h")
		providertest.Expect(t, lagging.Session(), providertest.Tried("A", time.Hour), dossier.TooRecent)
	})
}

func TestBeyondWhatTheProviderKeeps(t *testing.T) {
	for name, c := range map[string]struct {
		ago time.Duration
		why string
	}{
		"paypal": {1100 * day, "retention"}, "mercadopago": {370 * day, "retention"},
		"checkout": {100 * day, "older canary"}, "easypost": {100 * day, "older canary"},
	} {
		provider := newAccount(t, name).open(t)
		expectWhy(t, provider, providertest.Tried("A", c.ago), dossier.Unverifiable, c.why)
		providertest.Expect(t, provider.Session(), providertest.Tried("A", c.ago-20*day), dossier.EffectAbsent)
	}
}

func TestPayPalIsListedInWindowsAndCanFallBehind(t *testing.T) {
	a := newAccount(t, "paypal")
	q := providertest.Tried("A", 80*day)
	a.pay("A", dossier.Produced, 80*day)
	a.pay("A", dossier.Produced, 30*day)
	providertest.Expect(t, a.open(t).Session(), q, dossier.DuplicateEffect)

	stalled := time.Now().Add(-9 * time.Hour).Format(time.RFC3339)
	a.answer("page_size", http.StatusOK, fmt.Sprintf(`{"account_number": "4242", "total_items": 0, "total_pages": 0,
		"end_date": %q, "last_refreshed_datetime": %[1]q}`, stalled))
	session := a.open(t, "lag: 0s", "lag: 3h").Session()
	providertest.Expect(t, session, providertest.Tried("B", 5*time.Hour), dossier.TooRecent)
	a.pay("B", dossier.Produced, 5*time.Hour)
	a.intercept.Store(nil)
	providertest.Expect(t, session, providertest.Tried("B", 5*time.Hour), dossier.EffectConfirmed)
}

// The newest window holds only a stranger's payment. That is no sign of a wrong "reference".
func TestTagsAreJudgedByMoreThanOneWindow(t *testing.T) {
	a := newAccount(t, "paypal")
	a.add(providertest.Payment{Evidence: dossier.Produced, Minor: 100, Created: time.Now().Add(-time.Hour)})
	q := providertest.Tried("A", time.Hour)
	providertest.Expect(t, a.open(t).Session(), q, dossier.EffectAbsent)
	expectWhy(t, a.open(t, "rate:", "reference: custom_field, rate:"), q, dossier.Unverifiable, `"reference"`)
}

func TestPayPalsRowsFoldIntoPayments(t *testing.T) {
	row := func(id, code, status, follows, invoice string) string {
		return fmt.Sprintf(`{"transaction_info": {"transaction_id": %q, "transaction_event_code": %q, "transaction_status": %q,
			"paypal_reference_id": %q, "paypal_reference_id_type": "TXN", "invoice_id": %q, "transaction_initiation_date": %q,
			"transaction_amount": {"currency_code": "EUR", "value": "49.90"}}}`,
			id, code, status, follows, invoice, time.Now().Add(-time.Hour).Format(time.RFC3339))
	}
	sale := row("S1", "T0006", "S", "", "A")
	for name, c := range map[string]struct {
		rows []string
		want dossier.Code
	}{
		"one id twice":       {[]string{sale, row("S1", "T0006", "P", "", "A")}, dossier.EffectConfirmed},
		"a conversion":       {[]string{sale, row("C1", "T0200", "S", "S1", "A")}, dossier.EffectConfirmed},
		"an untagged refund": {[]string{row("R1", "T1107", "S", "S1", ""), sale}, dossier.EffectReversed},
		"a refund alone":     {[]string{row("R1", "T1107", "S", "S0", "A")}, dossier.EffectReversed},
		"an authorisation":   {[]string{row("A1", "T1300", "P", "", "A")}, dossier.ProviderPending},
		"its capture": {[]string{row("A1", "T1300", "S", "", "A"), row("S1", "T0006", "S", "A1", "A")},
			dossier.EffectConfirmed},
		"an unknown event":    {[]string{row("X1", "T9900", "S", "", "A")}, dossier.ProviderUnreachable},
		"another's odd event": {[]string{row("X1", "T9900", "S", "", "B")}, dossier.EffectAbsent},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAccount(t, "paypal")
			a.answer("page_size", http.StatusOK, fmt.Sprintf(`{"account_number": "4242", "total_items": %d, "total_pages": 1,
				"end_date": "2999-01-01T00:00:00Z", "last_refreshed_datetime": "2999-01-01T00:00:00Z", "transaction_details": [%s]}`,
				len(c.rows), strings.Join(c.rows, ",")))
			providertest.Expect(t, a.open(t).Session(), providertest.Tried("A", time.Hour), c.want)
		})
	}
}

func TestAFailedDirectDebitIsNotFinal(t *testing.T) {
	a := newAccount(t, "gocardless")
	a.answer("creditor=", http.StatusOK, fmt.Sprintf(`{"meta": {"cursors": {"after": null}}, "payments": [{"id": "PM1",
		"status": "failed", "created_at": %q, "metadata": {"order": "A"}, "links": {"creditor": "4242"}}]}`,
		time.Now().Add(-time.Hour).Format(time.RFC3339)))
	got := providers.Ask(t.Context(), a.open(t).Session(), providertest.Tried("A", time.Hour))[0].Effects
	if len(got) != 1 || got[0].Evidence != dossier.Refused || got[0].Final {
		t.Errorf("got %+v, want a refusal that is not final", got)
	}
}

func TestAKeyOverridesThePresets(t *testing.T) {
	a := newAccount(t, "checkout")
	a.pay("A", dossier.Pending, time.Hour)
	provider := a.open(t, "rate:", `statuses: {produced: Authorized, pending: Pending, reversed: null},
		dashboard: "https://cko.example/{id}", rate:`)
	providertest.Expect(t, provider.Session(), providertest.Tried("A", time.Hour), dossier.EffectConfirmed)
	if info := provider.Info(); info.Title != "Checkout.com (test)" ||
		info.Dashboard("a/b") != "https://cko.example/a%2Fb" {
		t.Errorf("got %q and %q", info.Title, info.Dashboard("a/b"))
	}
}

func TestSettingsAreChecked(t *testing.T) {
	const keys = "mode: test\nbase_url: http://127.0.0.1:1\napi_key: " + presettest.Secret + "\n"
	for block, want := range map[string]string{
		"base_url: http://127.0.0.1:1\napi_key: k":     `needs "mode: live" or "mode: test"`,
		"base_url: http://127.0.0.1:1\nmode: test":     `needs "api_key"`,
		keys + "api_keys: k":                           `line 4: unknown key "api_keys"; did you mean "api_key"`,
		keys + "absence: {lag: 5m}":                    `line 4: "absence" needs "canary"`,
		keys + "absence: {canary: A}":                  `line 4: "absence" needs "lag"`,
		keys + "fields:\n  status: (.status | nosuch)": `line 5: the expression of "status" is not valid jq`,
	} {
		_, err := typeNamed("checkout").New(providertest.Block(t, "%s", block), providers.Env{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), presettest.Secret) {
			t.Errorf("got %v, want an error with %q and no secret", err, want)
		}
	}
}
