package lookalike

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

var (
	tried = time.Unix(1_800_000_000, 0)
	price = dossier.Money{Minor: 4990, Currency: "EUR", Known: true}
)

func query(reference string) *Query {
	return &Query{Question: providers.Question{
		Reference: reference, Amount: price, FirstTry: tried, LastTry: tried, QuietPeriod: 5 * time.Minute,
	}}
}

func payment(id, reference string) Object {
	return Object{Effect: dossier.Effect{ID: id, Reference: reference, Evidence: dossier.Produced, Amount: price, CreatedAt: tried}}
}

func idsFor(x *Index, q *Query) []string {
	var answer dossier.Answer
	x.Answer(q, &answer)
	var ids []string
	for _, found := range answer.LookAlikes {
		ids = append(ids, found.ID)
	}
	return ids
}

func TestNear(t *testing.T) {
	for _, c := range []struct {
		reference, text string
		near, inLabel   bool
	}{
		{"WEB-1042", "web-1042", true, true},
		{"WEB-1042", " WEB 1042 ", true, true},
		{"WEB-1042", "WEB1042", true, true},
		{"WEB-1042", "1042", true, true},
		{"1042", "Order #1042, thank you", true, true},
		{"WEB-1042", "Order web1042", true, true},
		{"PAY-00005", "PAY-5", true, true},
		{"2026-0042", "2026/42", true, true},
		{"PAY-1005", "VIR PAY-10 05 DEC", true, true},
		{"RÉF-7", "réf 007", true, true},
		{"PAY-2057", "VIR PAY-205731.12.2026", false, true},
		{"CMD-1", "CMD-10", false, true},
		{"CMD-10", "CMD-1", false, false},
		{"WEB-1042", "POS-1042", false, false},
		{"WEB-1042", "", false, false},
		{"--", "-", false, false},
	} {
		if got := (Rules{}).Near(c.reference, c.text); got != c.near {
			t.Errorf("%q near %q: %t", c.text, c.reference, got)
		}
		if got := (Rules{InLabels: true}).Near(c.reference, c.text); got != c.inLabel {
			t.Errorf("label %q near %q: %t", c.text, c.reference, got)
		}
	}
}

func TestWhatIsALookAlike(t *testing.T) {
	after := func(d time.Duration) func(*Query, *Object) {
		return func(_ *Query, o *Object) { o.CreatedAt = tried.Add(d) }
	}
	customers := func(ours, theirs string) func(*Query, *Object) {
		return func(q *Query, o *Object) {
			q.Customer = ours
			o.Customer = theirs
		}
	}
	for name, c := range map[string]struct {
		rules  Rules
		change func(*Query, *Object)
		want   bool
	}{
		"at the margin":                {change: after(-5 * time.Minute), want: true},
		"before the margin":            {change: after(-5*time.Minute - time.Second)},
		"just after the quiet period":  {change: after(6 * time.Minute), want: true},
		"well after the quiet period":  {change: after(7 * time.Minute)},
		"by hand, days later":          {rules: Rules{ByHand: true}, change: after(72 * time.Hour), want: true},
		"by hand, before":              {rules: Rules{ByHand: true}, change: after(-time.Hour)},
		"no date":                      {change: func(_ *Query, o *Object) { o.CreatedAt = time.Time{} }, want: true},
		"another amount":               {change: func(_ *Query, o *Object) { o.Amount.Minor++ }},
		"another currency":             {change: func(_ *Query, o *Object) { o.Amount.Currency = "USD" }},
		"its amount is not known":      {change: func(_ *Query, o *Object) { o.Amount = dossier.Money{} }, want: true},
		"our amount is not known":      {change: func(q *Query, _ *Object) { q.Amount = dossier.Money{} }, want: true},
		"refused":                      {change: func(_ *Query, o *Object) { o.Evidence = dossier.Refused }},
		"refunded":                     {change: func(_ *Query, o *Object) { o.Evidence = dossier.Reversed }, want: true},
		"holds no money":               {change: func(_ *Query, o *Object) { o.Unfunded = true }},
		"another order's":              {change: func(_ *Query, o *Object) { o.Reference = "WEB-7" }},
		"a dash for a reference":       {change: func(_ *Query, o *Object) { o.Reference = "-" }, want: true},
		"left out":                     {change: func(_ *Query, o *Object) { o.Placement = dossier.LeftOut }},
		"disowned":                     {change: func(q *Query, o *Object) { q.Disowned = []string{o.ID} }},
		"not listed for it":            {change: func(q *Query, _ *Object) { q.Listed = func(*dossier.Effect) bool { return false } }},
		"another customer":             {change: customers("cus_a", "cus_b")},
		"the same customer":            {change: customers("cus_a", "cus_a"), want: true},
		"a guest":                      {change: customers("cus_a", ""), want: true},
		"the shop's own number":        {change: customers("42", "cus_b"), want: true},
		"the shop's own prefixed ULID": {change: customers("cus_01HZX3K9Q7M2T8V4B6N5R1C0DE", "cus_b"), want: true},
		"another payment's refund": {change: func(q *Query, o *Object) {
			q.Parent = "ch_a"
			o.Parent = "pi_b"
			o.ParentAlias = "ch_b"
		}},
	} {
		q := query("WEB-1042")
		o := payment("pi_1", "")
		c.change(q, &o)
		x := NewIndex(c.rules)
		x.Want(q.Reference)
		if err := x.Add(o); err != nil {
			t.Fatal(err)
		}
		if got := len(idsFor(x, q)) == 1; got != c.want {
			t.Errorf("%s: a look-alike is %t, want %t", name, got, c.want)
		}
	}
}

// Objects that the application knows are set aside before the answer is cut to its limit.
func TestAccountedObjectsAreNoLookAlikes(t *testing.T) {
	x := NewIndex(Rules{})
	q := query("A")
	x.Want(q.Reference)
	owned := map[string]providers.Owner{}
	for i := range 3 * dossier.MaxLookAlikes {
		id := fmt.Sprintf("pi_%03d", i)
		owned[id] = providers.Owner{}
		if err := x.Add(payment(id, "")); err != nil {
			t.Fatal(err)
		}
	}
	var answer dossier.Answer
	x.Answer(q, &answer)
	if len(answer.LookAlikes) != dossier.MaxLookAlikes || !answer.MoreLookAlikes {
		t.Errorf("%d look-alikes, more: %t", len(answer.LookAlikes), answer.MoreLookAlikes)
	}
	delete(owned, "pi_070")
	owned["pi_071"] = providers.Owner{GaveUpOn: "A"}
	owned["pi_072"] = providers.Owner{GaveUpOn: "B"}
	owners := func(context.Context, string, []*dossier.Effect) (map[string]providers.Owner, error) {
		return owned, nil
	}
	if err := x.Account(t.Context(), owners, "", slices.Values([]*Query{q})); err != nil {
		t.Fatal(err)
	}
	if got := idsFor(x, q); !slices.Equal(got, []string{"pi_070", "pi_071"}) {
		t.Errorf("the look-alikes are %v", got)
	}
}

// The index is only a way to go faster: it finds what comparing every pair would.
func TestIndexAgreesWithTheRules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		parts := []string{"WEB", "web", "7", "07", "10", "05", "1005", "-", " ", "é"}
		var built string
		for range random.IntN(5) {
			built += parts[random.IntN(len(parts))]
		}
		return built
	}
	for round := range 300 {
		rules := Rules{InLabels: round%2 == 0, ByHand: round%3 == 0}
		x := NewIndex(rules)
		queries := []*Query{query("x" + text()), query(text()), query(text())}
		for _, q := range queries {
			x.Want(q.Reference)
		}
		var objects []Object
		for i := range dossier.MaxLookAlikes {
			o := payment(fmt.Sprintf("pi_%02d", i), text())
			o.CreatedAt = tried.Add(time.Duration(i-10) * time.Minute)
			objects = append(objects, o)
			if err := x.Add(o); err != nil {
				t.Fatal(err)
			}
		}
		for _, q := range queries {
			var want []string
			for _, o := range objects {
				if rules.Resemblance(q, &o) != "" {
					want = append(want, o.ID)
				}
			}
			if got := idsFor(x, q); !slices.Equal(got, want) {
				t.Fatalf("%q with %+v has %v, want %v", q.Reference, rules, got, want)
			}
		}
	}
}

func FuzzNear(f *testing.F) {
	f.Add("WEB-1042", "order web 01042")
	f.Fuzz(func(t *testing.T, reference, text string) {
		rules := Rules{}
		near := rules.Near(reference, text)
		if near != rules.Near(text, reference) || (near && !(Rules{InLabels: true}).Near(reference, reference)) {
			t.Fatalf("%q and %q are near only one way", reference, text)
		}
		if near && len(text) < 200 {
			x := NewIndex(rules)
			x.Want(reference)
			if x.Add(payment("pi_1", text)) != nil || len(idsFor(x, query(reference))) != 1 {
				t.Fatalf("the index misses %q for %q", text, reference)
			}
		}
	})
}
