package httpjson

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

// base is a block that proves absences. Each test adds keys, or replaces some.
const base = `url: /payments?reference={reference}
items: data
fields: {id: id, reference: reference, status: status, amount_minor: amount, currency: currency}
statuses: {produced: paid, refused: failed, reversed: refunded}
absence: {lag: 0s, canary: CANARY}
rate: 1000000
`

const paged = "url: /payments?reference={reference}&page={page}\n"

func build(t *testing.T, address, keys string) (providers.Provider, error) {
	defaults := providertest.Block(t, "%sbase_url: %s", base, address)
	return New(providertest.Block(t, "%s", keys).Over(defaults, "fields", "statuses", "absence"), providers.Env{})
}

func payment(id, reference, status string) string {
	return fmt.Sprintf(`{"id": %q, "reference": %q, "status": %q, "amount": 4990, "currency": "EUR", "created": %d}`,
		id, reference, status, time.Now().AddDate(0, 0, -30).Unix())
}

// open serves reply, which gives a status and a body. The canary is served apart.
func open(t *testing.T, keys string, reply func(*http.Request) (int, string)) providers.Provider {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("reference") == "CANARY" {
			_, _ = fmt.Fprintf(w, `{"ok": true, "total": 1, "data": [%s]}`, payment("C", "CANARY", "paid"))
			return
		}
		status, body := reply(r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	provider, err := build(t, server.URL, keys)
	if err != nil {
		t.Fatal(err)
	}
	return provider
}

func always(status int, body string) func(*http.Request) (int, string) {
	return func(*http.Request) (int, string) { return status, body }
}

// byPage gives the first body to a request with no page, and the second to any other.
func byPage(first string, status int, second string) func(*http.Request) (int, string) {
	return func(r *http.Request) (int, string) {
		if r.URL.Query().Has("page") {
			return status, second
		}
		return http.StatusOK, first
	}
}

var question = providertest.Tried("A", time.Hour)

func expectWhy(t *testing.T, p providers.Provider, q providers.Question, want dossier.Code, why string) {
	t.Helper()
	coverage := providertest.Expect(t, p.Session(), q, want).Coverage
	if cause := coverage.Failure + coverage.Gap; !strings.Contains(cause, why) || strings.Contains(cause, "s3cret") {
		t.Errorf("the cause is %q, want %q and no secret", cause, why)
	}
}

func TestABadExpressionIsAFailedLookUp(t *testing.T) {
	const empty = `{"data": [], "note": "s3cret"}`
	paid := `{"data": [` + payment("P", "A", "paid") + `]}`
	for _, c := range []struct{ keys, body, why string }{
		{"items: .data[]", empty, "gives no value"},
		{"items: (.data, .data)", empty, "gives several values"},
		{"items: (repeat(.data))", empty, "gives several values"},
		{"items: .note", empty, "no list of matches"},
		{"items: .note[]", empty, "another shape"},
		{"items: (halt)", empty, `"items"`},
		{"expect: .note", empty, "neither true nor false"},
		{"expect: ok", `{"data": [], "ok": false}`, `fails "expect"`},
		{`expect: (.ok or error("it is down"))`, empty, "it is down"},
		{paged + "next: (.has_more | booleans)", empty, "gives no value"},
		{paged + "next: .data", empty, "neither a token nor null"},
		{paged + "next: next", `{"data": [], "next": "http://127.0.0.1:1/2"}`, "follows none"},
		{paged + "next: misspelt", `{"data": [], "has_more": true}`, "another page"},
		{"total: note", empty, "no whole number"},
		{"absence: {until: as_of}", empty, `"until"`},
		{"fields: {amount_minor: (.amount / 100 * 100.5)}", paid, "fractions"},
		{"fields: {status: '([.status])'}", paid, "no value"},
	} {
		t.Run(c.keys, func(t *testing.T) {
			expectWhy(t, open(t, c.keys, always(200, c.body)), question, dossier.ProviderUnreachable, c.why)
		})
	}
}

func TestAnEndlessExpressionEndsTheLookUp(t *testing.T) {
	usual := expressionTimeout
	t.Cleanup(func() { expressionTimeout = usual })
	expressionTimeout = 200 * time.Millisecond
	session := open(t, "items: (until(false; .))", always(200, `{"data": []}`)).Session()
	questions := providers.Questions{Count: 1000, At: func(int) providers.Question { return question }}
	answerTo := session.LookUp(t.Context(), questions)
	if why := answerTo(999).Coverage.Failure; !strings.Contains(why, "did not end") || session.Requests() > 50 {
		t.Errorf("got %q after %d requests", why, session.Requests())
	}
}

func TestAnExpressionSeesNoEnvironment(t *testing.T) {
	provider := open(t, "expect: (env == {} and $ENV == {})", always(200, `{"data": []}`))
	providertest.Expect(t, provider.Session(), question, dossier.EffectAbsent)
}

func TestPages(t *testing.T) {
	refused := payment("R", "A", "failed")
	first := `{"total": 2, "next": 2, "data": [` + refused + `]}`
	const keys = paged + "next: next\ntotal: total\nnone: .code == \"none\""
	provider := open(t, keys, byPage(first, 200, `{"total": 2, "data": [`+payment("P", "A", "paid")+`]}`))
	providertest.Expect(t, provider.Session(), question, dossier.EffectConfirmed)

	for why, reply := range map[string]func(*http.Request) (int, string){
		"went from 2 to 3":  byPage(first, 200, `{"total": 3, "data": [`+payment("Q", "A", "failed")+`]}`),
		"its pages hold 1":  byPage(first, 200, `{"total": 2, "data": []}`),
		"same page twice":   byPage(first, 200, `{"total": 2, "data": [`+refused+`]}`),
		"and then answered": byPage(first, 404, `{"code": "none"}`),
	} {
		expectWhy(t, open(t, keys, reply), question, dossier.ProviderUnreachable, why)
	}
	var page atomic.Int64
	endless := func(*http.Request) (int, string) { return 200, fmt.Sprintf(`{"data": [], "next": %d}`, page.Add(1)) }
	expectWhy(t, open(t, paged+"next: next", endless), question, dossier.ProviderUnreachable, "more than 100 pages")
}

func TestNone(t *testing.T) {
	const keys = `none: .code == "no_match"`
	const none = `{"code": "no_match"}`
	for status, want := range map[int]dossier.Code{
		200: dossier.EffectAbsent, 400: dossier.EffectAbsent, 404: dossier.EffectAbsent,
		302: dossier.ProviderUnreachable, 401: dossier.ProviderUnreachable, 403: dossier.ProviderUnreachable,
		500: dossier.ProviderUnreachable,
	} {
		providertest.Expect(t, open(t, keys, always(status, none)).Session(), question, want)
	}
	expectWhy(t, open(t, keys, always(404, `{"code": "no_route"}`)), question, dossier.ProviderUnreachable, "404")

	// Many such answers in a row are not a provider that is down.
	questions := providers.Questions{Count: 100, At: func(int) providers.Question { return question }}
	if last := open(t, keys, always(404, none)).Session().LookUp(t.Context(), questions)(99); !last.Reached() {
		t.Error(last.Coverage.Failure)
	}
	built, _ := build(t, "http://127.0.0.1:1", keys)
	if built.(*provider).reader.meansNone(t.Context(), http.StatusTooManyRequests, []byte(none)) {
		t.Error("a 429 was taken for no match")
	}
}

func TestAReferenceStaysOneValueOfABody(t *testing.T) {
	const reference = `a", "all": true, "b": "{page}\`
	for _, body := range []string{
		`{filter: {is: "{reference}"}, limit: 10, shop: "{$shop}", after: "{page}"}`,
		`'{"filter": {"is": "{reference}"}, "limit": 10, "shop": "{$shop}", "after": "{page}"}'`,
	} {
		var sent string
		keys := "url: /search\nnext: next\nvars: {shop: 007}\nabsence: null\nauth: {basic: {user: u}}\nbody: " + body
		provider := open(t, keys, func(r *http.Request) (int, string) {
			got, _ := io.ReadAll(r.Body)
			sent = fmt.Sprint(r.Method, " ", r.Header["Content-Type"], r.Header["Authorization"], " ", string(got))
			return 200, `{"data": []}`
		})
		providers.Ask(t.Context(), provider.Session(), providertest.Tried(reference, time.Hour))
		want := fmt.Sprintf(`POST [application/json] [Basic dTo=] {"after":null,"filter":{"is":%q},"limit":10,"shop":"007"}`,
			reference)
		if sent != want {
			t.Errorf("sent %s\nwant %s", sent, want)
		}
	}
}

func TestTokensAreRenewed(t *testing.T) {
	var issued, valid atomic.Int64
	var refuses atomic.Bool
	const keys = "auth: {oauth2: {token_url: /token, client_id: id, client_secret: s3cret}}"
	provider := open(t, keys, func(r *http.Request) (int, string) {
		switch {
		case r.URL.Path == "/token" && refuses.Load():
			issued.Add(1)
			return 401, `{"error": "invalid_client", "error_description": "s3cret"}`
		case r.URL.Path == "/token":
			return 200, fmt.Sprintf(`{"access_token": "t%d", "expires_in": 3600}`, issued.Add(1))
		case r.Header.Get("Authorization") != fmt.Sprint("Bearer t", valid.Load()):
			return 401, `{"data": []}`
		}
		return 200, `{"data": []}`
	})
	many := providers.Questions{Count: 50, At: func(int) providers.Question { return question }}
	expect := func(why string, tokens int64) {
		t.Helper()
		got := provider.Session().LookUp(t.Context(), many)(49).Coverage.Failure
		if (got == "") != (why == "") || !strings.Contains(got, why) || strings.Contains(got, "s3cret") ||
			issued.Load() != tokens {
			t.Errorf("got %q after %d requests for a token, want %q after %d", got, issued.Load(), why, tokens)
		}
	}
	valid.Store(1)
	expect("", 1)
	expect("", 1)
	valid.Store(2)
	expect("", 2)
	valid.Store(0)
	expect("turns down the tokens", 2+maxRenewals)
	refuses.Store(true)
	expect("gave no token, and answered 401", 3+maxRenewals)
}

func TestCoverageStartsAtTheRetentionOrTheCanary(t *testing.T) {
	const day = 24 * time.Hour
	empty := always(200, `{"data": []}`)
	old := providertest.Tried("A", 40*day)
	const dated = "fields: {created_at: created}\n"

	provider := open(t, dated, empty)
	providertest.Expect(t, provider.Session(), providertest.Tried("A", 20*day), dossier.EffectAbsent)
	expectWhy(t, provider, old, dossier.Unverifiable, "older canary")
	expectWhy(t, open(t, "absence: {retention: 35d}", empty), old, dossier.Unverifiable, "retention")
	providertest.Expect(t, open(t, dated+"absence: {retention: forever}", empty).Session(), old, dossier.EffectAbsent)

	for keys, warnings := range map[string]int{"rate: 1": 1, dated: 0, "absence: {retention: 35d}": 0,
		"absence: null": 0} {
		if got := open(t, keys, empty).Info().Warnings; len(got) != warnings {
			t.Errorf("%q gives the warnings %v", keys, got)
		}
	}
}

func TestWhatASearchBringsAlong(t *testing.T) {
	site := func(item, name string) string { return strings.Replace(item, "{", `{"site": "`+name+`", `, 1) }
	for _, c := range []struct {
		keys, item string
		want       dossier.Code
	}{
		{"rate: 1000", payment("P", "Order A", "paid"), dossier.LookAlikeFound},
		{"rate: 1000", payment("P", "a", "failed"), dossier.EffectAbsent},
		{"rate: 1000", payment("P", "AB", "paid"), dossier.EffectAbsent},
		{"except: {site: theirs}", site(payment("P", "A", "paid"), "theirs"), dossier.EffectAbsent},
		{`only: {'(.site // .id)': [ours, C]}`, site(payment("P", "A", "paid"), "ours"), dossier.EffectConfirmed},
		{`only: {'(.site // .id)': [ours, C]}`, site(payment("P", "A", "paid"), ""), dossier.LookAlikeFound},
		// The canary does not pass either, so the setting may be wrong.
		{"only: {site: our}", site(payment("P", "A", "paid"), "ours"), dossier.ProviderUnreachable},
		{"statuses: {ignored: fee}", payment("P", "A", "fee"), dossier.EffectAbsent},
		{
			`fields: {status: '(if .refunded > 0 then "refunded" else .status end)'}`,
			strings.Replace(payment("P", "A", "paid"), "{", `{"refunded": 1, `, 1), dossier.EffectReversed,
		},
	} {
		t.Run(c.keys, func(t *testing.T) {
			providertest.Expect(t, open(t, c.keys, always(200, `{"data": [`+c.item+`]}`)).Session(), question, c.want)
		})
	}
}

func TestAnActionOnAnObjectThatExists(t *testing.T) {
	held := payment("P", "A", "authorised")
	for items, want := range map[string]dossier.Code{
		held:                      dossier.EffectAbsent,
		payment("P", "A", "paid"): dossier.EffectConfirmed,
		"":                        dossier.Unverifiable,
		held + "," + payment("Q", "A", "authorised"): dossier.Unverifiable,
	} {
		provider := open(t, "statuses: {absent: authorised}", always(200, `{"data": [`+items+`]}`))
		providertest.Expect(t, provider.Session(), question, want)
	}
}

func TestAWrongSettingIsReportedWithItsLine(t *testing.T) {
	const byDate = "url: /p?from={from}&to={to}\n"
	for keys, want := range map[string]string{
		"rate: 1\nitems: .data[":                                 `line 2: the expression of "items" is not valid jq`,
		"rate: 1\nfields:\n  id: (.id + $nosuch)":                `line 3: the expression of "id" is not valid jq`,
		"rate: 1\nexpect: ok == true":                            `line 2: "expect" is read as a path`,
		"rate: 1\nnone: ($status == 404)":                        `line 2: "none" must test the reply's body`,
		"rate: 1\nnone: .code != 1":                              `line 2: "none" must test the reply's body`,
		"url: /q\nbody: {q: 'mutation { x }', r: '{reference}'}": "line 2: the body holds a GraphQL mutation",
		"url: /q\nbody: {q: 'ref:{reference}'}":                  "line 2: {reference} stands within other text",
		"url: /q\nbody: {q: {reference}}":                        `write "{reference}" in quotes`,
		"url: /q\nbody: '{\"q\": {reference}}'":                  "line 2: the body is not JSON",
		"rate: 1\nnext: cursor":                                  "line 2: \"next\" gives a token, and nothing sends it",
		paged:                                                    "line 1: nothing says what {page} is",
		"url: /p?r={reference}&from={from}":                      "both {reference} and dates",
		byDate:                                                   `needs "reference" and "created_at"`,
		"rate: 1\nwindow: 1d":                                    `line 2: "window" needs {from} and {to}`,
		"rate: 1\nabsence: {pinned: true}":                       "line 2: nothing pins the account",
		"rate: 1\nabsence: {retention: 0s}":                      `line 2: a "retention" of 0`,
		"rate: 1\nauth: {bearer: a, basic: {user: b}}":           `line 2: "auth" takes one of`,
		"rate: 1\nauth: {oauth2: {client_secret: s3cret}}":       `line 2: "oauth2" needs`,
		"rate: 1\nstatuses: {absent: Paid}":                      "both produced and absent",
	} {
		_, err := build(t, "http://127.0.0.1:1", keys)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: got %v, want %q and no secret", keys, err, want)
		}
	}
}
