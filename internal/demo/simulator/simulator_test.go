package simulator

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stripe/stripe-go/v85"
	"github.com/tidwall/gjson"
)

func start(t testing.TB) *Simulator {
	t.Helper()
	s, err := Start(Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// send returns status 0 for a dropped connection. It opens a new one each time, so that net/http resends nothing.
func send(s *Simulator, method, path, form string, headers ...string) (int, gjson.Result) {
	request, _ := http.NewRequest(method, s.URL+path, strings.NewReader(form))
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+APIKey)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, gjson.Result{}
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, gjson.ParseBytes(body)
}

func pay(s *Simulator, key, reference string, amount int) int {
	status, _ := send(s, "POST", "/v1/payment_intents",
		fmt.Sprintf("amount=%d&currency=eur&metadata[order]=%s", amount, reference), "Idempotency-Key", key)
	return status
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestKeysProtectUntilForgotten(t *testing.T) {
	s := start(t)
	s.Script("A", Unavailable, DropReply)
	equal(t, "down", pay(s, "k", "A", 100), 503)
	equal(t, "dropped", pay(s, "k", "A", 100), 0)
	equal(t, "recognised", pay(s, "k", "A", 100), 200)
	equal(t, "other parameters", pay(s, "k", "A", 101), 400)
	equal(t, "ledger", s.Tally(), Tally{Effects: 1})
	s.ForgetKeys()
	pay(s, "k", "A", 100)
	equal(t, "ledger once forgotten", s.Tally(), Tally{Effects: 2, Seconds: 1})
	s.Deduplicate(false)
	pay(s, "k", "A", 100)
	equal(t, "effects without deduplication", s.Effects("A"), 3)
	equal(t, "requests", s.Writes("A"), 6)
}

func TestErrorsAreStoredUnderTheKey(t *testing.T) {
	s := start(t)
	for behaviour, status := range map[Behaviour]int{Decline: 402, Crash: 500} {
		name := fmt.Sprint(status)
		s.Script(name, behaviour)
		equal(t, "first", pay(s, name, name, 100), status)
		equal(t, "again", pay(s, name, name, 100), status)
	}
	equal(t, "ledger", s.Tally(), Tally{})
}

func TestASecondCaptureIsRefusedWithThePaymentIntent(t *testing.T) {
	s := start(t)
	path := "/v1/payment_intents/" + s.Seed(Object{Reference: "A", Amount: 100, Status: Authorized}) + "/capture"
	send(s, "POST", path, "")
	status, body := send(s, "POST", path, "")
	equal(t, "status", status, http.StatusBadRequest)
	equal(t, "the PaymentIntent's status", body.Get("error.payment_intent.status").String(), "succeeded")
}

func TestStripesOwnClientPagesNewestFirst(t *testing.T) {
	s := start(t)
	base := time.Now().Add(-time.Hour)
	for _, i := range []int{3, 0, 4, 1, 2, 6, 5} {
		id := s.Seed(Object{Reference: fmt.Sprint(i), Amount: 100, Created: base.Add(time.Duration(i) * time.Second)})
		s.Refund(id, int64(i))
	}
	client := stripe.NewClient(APIKey, stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{URL: &s.URL})))
	params := &stripe.PaymentIntentListParams{
		CreatedRange: &stripe.RangeQueryParams{GreaterThanOrEqual: base.Unix() + 1, LesserThanOrEqual: base.Unix() + 5}}
	params.Limit = new(int64(2))
	params.AddExpand("data.latest_charge")
	var got string
	for intent, err := range client.V1PaymentIntents.List(context.Background(), params).All(context.Background()) {
		if err != nil {
			t.Fatal(err)
		}
		got += fmt.Sprint(intent.Metadata["order"], ":", intent.LatestCharge.AmountRefunded, " ")
	}
	equal(t, "order and refunds", got, "5:5 4:4 3:3 2:2 1:1 ")
	equal(t, "pages", s.Requests().Lists, 3)
}

func TestSearchLagsAndIgnoresCase(t *testing.T) {
	s := start(t)
	s.SetSearchLag(time.Hour)
	s.Seed(Object{Reference: `a"b`, Created: time.Now().Add(-2 * time.Hour)})
	s.Seed(Object{Reference: "new"})
	_, found := send(s, "GET", "/v1/charges/search?query="+url.QueryEscape(`metadata["order"]:"A\"B" OR metadata['order']:'new'`), "")
	equal(t, "search", found.Get("data.#.description").Raw, `["a\"b"]`)
	_, generic := send(s, "GET", "/payments?reference=new", "")
	equal(t, "generic look-up", generic.Get("data").Raw, "[]")
	_, listed := send(s, "GET", "/v1/charges", "")
	equal(t, "list", listed.Get("data.#").Int(), 2)
	s.SetSearchLag(0)
	_, generic = send(s, "GET", "/payments?reference=new", "")
	equal(t, "generic look-up, caught up", generic.Get("data.0.status").String(), "paid")
}

func TestRefusals(t *testing.T) {
	s := start(t)
	id := s.Seed(Object{Reference: "A", Account: "acct_other"})
	for _, c := range []struct {
		path    string
		headers []string
		status  int
		code    string
	}{
		{"/v1/payment_intents/" + id, nil, 404, "resource_missing"},
		{"/v1/payment_intents/" + id, []string{"Stripe-Account", "acct_other"}, 200, ""},
		{"/v1/account", []string{"Stripe-Account", "acct_stranger"}, 403, "account_invalid"},
		{"/v1/account", []string{"Authorization", "Bearer sk_live_1"}, 401, ""},
		{"/v1/charges?metadata[order]=A", nil, 400, "parameter_unknown"},
		{"/v1/charges?limit=101", nil, 400, ""},
		{"/v1/refunds/search?query=created>1", nil, 404, "resource_missing"},
		{"/v1/charges/search?query=" + url.QueryEscape(strings.Repeat(`metadata["a"]:"b" OR `, 10)+`metadata["a"]:"b"`), nil, 400, ""},
	} {
		status, body := send(s, "GET", c.path, "", c.headers...)
		equal(t, c.path, fmt.Sprint(status, body.Get("error.code")), fmt.Sprint(c.status, " ", c.code))
	}
}

func TestReadFaults(t *testing.T) {
	s := start(t)
	statuses := func(n int) (got []int) {
		for range n {
			status, _ := send(s, "GET", "/v1/account", "")
			got = append(got, status)
		}
		return got
	}
	s.SetReads(ReadFault{Status: 503, After: 1, Times: 2})
	equal(t, "a passing fault", fmt.Sprint(statuses(4)), "[200 503 503 200]")
	s.SetReads(ReadFault{Drop: true})
	equal(t, "dropped", fmt.Sprint(statuses(2)), "[0 0]")
	equal(t, "writes meanwhile", pay(s, "k", "A", 100), 200)
	s.SetReads(ReadFault{})
	s.SetRateLimit(1)
	equal(t, "rate limit", slices.Contains(statuses(20), 429), true)
}

func FuzzSearchQuery(f *testing.F) {
	f.Add(`metadata["order"]:"A\"B" OR metadata['order']:'c'`)
	f.Add(`created>=1 AND created<2`)
	f.Fuzz(func(t *testing.T, text string) {
		if q, valid := parseQuery(text); valid && len(q.metadata) > maxClauses {
			t.Errorf("accepted %d clauses", len(q.metadata))
		}
	})
}

func BenchmarkPageAmongAMillion(b *testing.B) {
	s := start(b)
	now := time.Now()
	for i := range 1_000_000 {
		s.Seed(Object{Reference: fmt.Sprint("CMD-", i), Amount: 100, Created: now.Add(-time.Duration(i) * time.Second)})
	}
	path := fmt.Sprintf("/v1/payment_intents?limit=100&expand[]=data.latest_charge&created[lte]=%d", now.Unix()-500_000)
	send(s, "GET", path, "")
	for b.Loop() {
		send(s, "GET", path, "")
	}
}
