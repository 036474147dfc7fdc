package httpjson

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

func reading(t testing.TB, items string) *provider {
	paris, _ := time.LoadLocation("Europe/Paris")
	p, err := New(providertest.Block(t, `{url: "http://127.0.0.1/{reference}", items: %q, statuses: {produced: [paid, true], refused: 5},
  fields: {id: id, reference: meta.ref, status: status, amount_decimal: amount, currency: currency, created_at: at}}`, items), providers.Env{Zone: paris})
	if err != nil {
		t.Fatal(err)
	}
	return p.(*provider)
}

const match = `{"id":9007199254740993,"meta":{"ref":42},"status":"PAID","amount":49.90,"currency":"eur","at":"2026-12-01T10:00:00Z"}`

func TestMatches(t *testing.T) {
	const paid = "9007199254740993 produced 49.90 EUR 10:00;"
	edited := func(old, replacement string) string { return "[" + strings.Replace(match, old, replacement, 1) + "]" }
	for _, c := range []struct{ items, body, want, fault string }{
		{"", "[" + match + "," + match + "]", paid, ""},
		{"", match, paid, ""},
		{"result.list", `{"result":{"list":[` + match + `]},"has_more":null}`, paid, ""},
		{"data", `{"data":[` + match + `],"has_more":true}`, paid, "another page"},
		{"", "[" + match + `,{"meta":{"ref":"42"}}]`, paid, `no value at "id"`},
		{"", edited(`"PAID"`, `true`), paid, ""},
		{"", edited(`"PAID"`, `5`), "9007199254740993 refused 49.90 EUR 10:00;", ""},
		{"", edited(`"PAID"`, `"held"`), "", `"held" is not listed`},
		{"", edited(`49.90`, `49.901`), "", "whole number"},
		{"", edited(`49.90`, `null`), "", `no value at "amount"`},
		{"", edited(`:42`, `:420`), "", ""},
		{"", edited(`T10:00:00Z`, ` 11:00:00`), paid, ""},
		{"", edited(`T10:00:00Z`, `T12:00:00.5+0200`), paid, ""},
		{"", edited(`"2026-12-01T10:00:00Z"`, `1796119200`), paid, ""},
		{"", edited(`"2026-12-01T10:00:00Z"`, `1796119200123`), paid, ""},
		{"", edited(`2026-12-01T10:00:00Z`, `01/12/2026`), "", "neither ISO 8601"},
		{"", `{"error":"down"}`, "", "no value"},
	} {
		found, err := reading(t, c.items).readMatches([]byte(c.body), "42")
		got := ""
		for _, e := range found.effects {
			got += fmt.Sprintf("%s %s %s %s;", e.ID, e.Evidence, e.Amount, e.CreatedAt.Format("15:04"))
		}
		if got != c.want || found.gap != "" || (err == nil) != (c.fault == "") || !strings.Contains(fmt.Sprint(err), c.fault) {
			t.Errorf("%s: got %q, gap %q and %v; want %q and %q", c.body, got, found.gap, err, c.want, c.fault)
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add([]byte(`{"data":[` + match + `],"has_more":false}`))
	f.Add([]byte(`{"data":` + match + `}`))
	p := reading(f, "data")
	f.Fuzz(func(t *testing.T, body []byte) {
		found, err := p.readMatches(body, "42")
		if err == nil && !json.Valid(body) {
			t.Fatal("a reply that is not JSON was believed")
		}
		stored, _ := p.readByID(body, "9007199254740993")
		for _, effect := range append(found.effects, stored...) {
			if effect.ID == "" || effect.Evidence == "" || effect.Amount.Decimal() == "" {
				t.Fatalf("incomplete effect %+v", effect)
			}
		}
	})
}
