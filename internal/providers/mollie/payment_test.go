package mollie

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

func reading(reference string) *provider {
	return &provider{kind: kinds[paymentObject], Options: Options{Profile: "pfl_1", Mode: "test", Reference: reference}}
}

func listOf(fields string) []byte {
	return fmt.Appendf(nil, `{"count":1,"_links":{"next":null},"_embedded":{"payments":[{"id":"tr_1","mode":"test","profileId":"pfl_1",`+
		`"createdAt":"2026-12-01T10:00:00+00:00","status":"paid","amount":{"currency":"EUR","value":"5.00"},%s}]}}`, fields)
}

func TestPayments(t *testing.T) {
	for _, c := range []struct{ reference, fields, want string }{
		{"metadata.order", `"metadata":{"order":"A"},"amountRefunded":{"currency":"EUR","value":"0.00"}`, "A produced 5.00 EUR"},
		{"metadata.order", `"metadata":{"order":9007199254740993}`, "9007199254740993 produced 5.00 EUR"},
		{"metadata.shop.order", `"metadata":{"shop":{"order":"A"}}`, "A produced 5.00 EUR"},
		{"metadata.order", `"metadata":"{\"order\":\"A\"}"`, "A produced 5.00 EUR"},
		{"metadata.order", `"metadata":["A"]`, " produced 5.00 EUR"},
		{"metadata", `"metadata":"A"`, "A produced 5.00 EUR"},
		{"description", `"description":"A","amountRefunded":{"currency":"EUR","value":"0.01"}`, "A reversed 5.00 EUR"},
		{"description", `"amountChargedBack":{"currency":"EUR","value":"-5.00"}`, " reversed 5.00 EUR"},
		{"description", `"status":"open"`, " pending 5.00 EUR"},
		{"description", `"status":"authorized"`, " pending 5.00 EUR"},
		{"description", `"status":"expired"`, " refused 5.00 EUR"},
		{"description", `"status":"expired","amountCaptured":{"currency":"EUR","value":"2.00"}`, " produced 2.00 EUR"},
		{"description", `"status":"brand_new"`, " unreachable "},
		{"description", `"amount":{"currency":"ISK","value":"500"}`, " produced 500 ISK"},
	} {
		page, err := reading(c.reference).readPage(listOf(c.fields))
		if err != nil {
			t.Fatalf("%s: %v", c.fields, err)
		}
		if e := page.Effects[0]; fmt.Sprintf("%s %s %s", e.Reference, e.Evidence, e.Amount) != c.want {
			t.Errorf("%s gives %+v, want %q", c.fields, e, c.want)
		}
	}
	for _, foreign := range []string{`"mode":"live"`, `"profileId":"pfl_2"`} {
		if _, err := reading("description").readPage(listOf(foreign)); err == nil {
			t.Errorf("a payment with %s was believed", foreign)
		}
	}
}

func TestAListOutOfOrderIsReadToItsEnd(t *testing.T) {
	item := func(id string, ago time.Duration) string {
		return fmt.Sprintf(`{"id":%q,"description":%[1]q,"createdAt":%q,"status":"paid","amount":{"currency":"EUR","value":"5.00"}}`,
			id, time.Now().Add(-ago).Format(time.RFC3339))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const list = `{"count":%d,"_embedded":{"payments":[%s]},"_links":{"next":%s}}`
		switch {
		case r.URL.Path == "/v2/profiles/me":
			fmt.Fprint(w, `{"id":"pfl_1"}`)
		case r.FormValue("from") == "":
			fmt.Fprintf(w, list, 2, item("tr_1", 90*time.Hour)+","+item("tr_2", 80*time.Hour), `{"href":"/v2/payments?from=tr_3"}`)
		default:
			fmt.Fprintf(w, list, 1, item("tr_3", time.Hour), "null")
		}
	}))
	defer server.Close()
	p, err := New(providertest.Block(t, `{base_url: %q, api_key: test_1, profile: pfl_1, mode: test, reference: description}`, server.URL), providers.Env{})
	if err != nil {
		t.Fatal(err)
	}
	providertest.Expect(t, p.Session(), providertest.Tried("tr_3", time.Hour), dossier.EffectConfirmed)
}

func FuzzReply(f *testing.F) {
	f.Add(listOf(`"metadata":"{\"order\":1}"`))
	f.Add([]byte(`{"count":0,"_links":{"next":{"href":"/v2/payments?from=tr_1"}}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		page, err := reading("metadata.order").readPage(body)
		if err != nil {
			return
		}
		var list struct{ Count *int }
		if json.Unmarshal(body, &list) != nil || list.Count == nil || *list.Count != len(page.Effects) {
			t.Fatalf("%+v was read from a reply that does not say so", page)
		}
		for _, effect := range page.Effects {
			if effect.ID == "" || effect.Evidence == "" || (effect.Evidence != dossier.Unreachable && effect.Amount.Decimal() == "") {
				t.Fatalf("incomplete effect %+v", effect)
			}
		}
	})
}
