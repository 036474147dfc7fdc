package httpjson

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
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

// replying returns a way to ask a provider, with these items, that gives one reply to everything.
func replying(t testing.TB, items string) func(body []byte) byReference {
	var reply atomic.Pointer[[]byte]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(*reply.Load())
	}))
	t.Cleanup(server.Close)
	paris, _ := time.LoadLocation("Europe/Paris")
	const block = `{base_url: %q, url: "/{reference}", id_url: "/{id}", items: %q, rate: 1000000,
  statuses: {produced: [paid, true], refused: 5},
  fields: {id: id, reference: meta.ref, status: status, amount_decimal: amount, currency: currency, created_at: at}}`
	built, err := New(providertest.Block(t, block, server.URL, items), providers.Env{Zone: paris})
	if err != nil {
		t.Fatal(err)
	}
	p := built.(*provider)
	return func(body []byte) byReference {
		reply.Store(&body)
		return byReference{&caller{provider: p, link: p.client.Link()}}
	}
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
		{"data", `{"data":[` + match + `],"total_count":11}`, paid, "another page"},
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
		found, err := replying(t, c.items)([]byte(c.body)).Find(t.Context(), "42", "")
		got := ""
		for _, e := range found.Objects {
			if e.Evidence == dossier.Unreachable {
				err = cmp.Or(err, errors.New(e.Status))
			} else if e.Reference == "42" {
				got += fmt.Sprintf("%s %s %s %s;", e.ID, e.Evidence, e.Amount, e.CreatedAt.Format("15:04"))
			}
		}
		if got != c.want || found.Gap != "" || (err == nil) != (c.fault == "") ||
			!strings.Contains(fmt.Sprint(err), c.fault) {
			t.Errorf("%s: got %q, gap %q and %v; want %q and %q", c.body, got, found.Gap, err, c.want, c.fault)
		}
	}
}

func FuzzReply(f *testing.F) {
	f.Add([]byte(`{"data":[` + match + `],"has_more":false}`))
	f.Add([]byte(`{"data":` + match + `}`))
	source := replying(f, "data")
	f.Fuzz(func(t *testing.T, body []byte) {
		found, err := source(body).Find(t.Context(), "42", "")
		if err == nil && !json.Valid(body) {
			t.Fatal("a reply that is not JSON was believed")
		}
		if stored, known, _ := source(body).Get(t.Context(), "9007199254740993", ""); known {
			found.Objects = append(found.Objects, stored)
		}
		for _, effect := range found.Objects {
			if effect.ID == "" || effect.Evidence == "" ||
				(effect.Evidence == dossier.Produced && effect.Amount.Decimal() == "") {
				t.Fatalf("incomplete effect %+v", effect)
			}
		}
	})
}
