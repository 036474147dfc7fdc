package stripe

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stripe/stripe-mock/embedded"
	"github.com/stripe/stripe-mock/server"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/scan"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

// stripe-mock checks each request against Stripe's OpenAPI spec, and answers with Stripe's fixtures.
func TestRequestsFollowStripesSpec(t *testing.T) {
	spec, err := server.LoadSpec(embedded.OpenAPISpec, "")
	if err != nil {
		t.Fatal(err)
	}
	fixtures, err := server.LoadFixtures(embedded.OpenAPIFixtures, "")
	if err != nil {
		t.Fatal(err)
	}
	stub, err := server.NewStubServer(fixtures, spec, false, false)
	if err != nil {
		t.Fatal(err)
	}
	mock := httptest.NewServer(http.HandlerFunc(stub.HandleRequest))
	defer mock.Close()
	const account = "acct_123"

	for kind := range kinds {
		built, err := New(providertest.Block(t, `{base_url: %q, rate: 1000, api_key: sk_test_123, account: %s, mode: test, object: %s, reference: metadata.order}`,
			mock.URL, account, kind), providers.Env{})
		if err != nil {
			t.Fatal(err)
		}
		p := built.(*provider)
		s := newSource(p, p.client.Link(), account)
		connected := newSource(p, p.client.Link(), "acct_seller")
		// The mock makes up an account id for each reply.
		if err := s.Check(t.Context()); err == nil || !strings.Contains(err.Error(), "the key leads to account acct_") {
			t.Errorf("%s: %v", kind, err)
		}
		understood := func(request string, page scan.Page, err error) {
			t.Helper()
			if err != nil || len(page.Effects) != 1 || page.Effects[0].Evidence == dossier.Unreachable {
				t.Fatalf("%s, %s: %+v, %v", kind, request, page, err)
			}
		}
		page, err := s.List(t.Context(), scan.Span{From: 1, To: scan.Open}, "")
		understood("list", page, err)
		id := page.Effects[0].ID
		page, err = connected.List(t.Context(), scan.Span{From: 1, To: 2}, id)
		understood("next page of a window", page, err)
		if effect, known, err := s.Get(t.Context(), id); err != nil || !known || effect.ID != id {
			t.Errorf("%s, by id: %+v, %v", kind, effect, err)
		}
		if kind == refund {
			for _, parent := range []string{"pi_123", "ch_123"} {
				page, err = s.Refunds(t.Context(), parent, "re_1")
				understood("refunds of "+parent, page, err)
			}
			if err := cmp.Or(s.checkParent(t.Context(), kinds[paymentIntent], "pi_123"), s.checkParent(t.Context(), kinds[charge], "ch_123")); err != nil {
				t.Errorf("a refund's payment: %v", err)
			}
		}
		if p.kind.searchable {
			page, err = searcher{s}.Search(t.Context(), []string{"A", `"B"`}, "token")
			understood("search", page, err)
		}
		now := time.Now().Unix()
		if _, err := s.Keys(t.Context(), scan.Span{From: now - 1, To: now}, "evt_1"); err != nil {
			t.Errorf("%s, events: %v", kind, err)
		}
		// The mock does refuse what the spec does not allow.
		if _, err := s.get(t.Context(), "", map[string][]string{"metadata[order]": {"A"}}, "data."); err == nil {
			t.Errorf("%s: a filter that Stripe lacks was accepted", kind)
		}
	}
}
