package preview_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// expectSameHoweverSeen compares the verdicts of a first look with those of a look at everything, of a look at each
// dossier alone, and of second looks: at all together, at each alone, and from nothing but an id.
func (p reprise) expectSameHoweverSeen(cases []*preview.Case) {
	p.Helper()
	compare := func(how string, want *preview.Case, seen []*preview.Case) {
		p.Helper()
		i := slices.IndexFunc(seen, func(c *preview.Case) bool { return c.ID == want.ID })
		if i < 0 {
			p.Errorf("%s is missing %s", label(want), how)
			return
		}
		got := seen[i]
		if got.Verdict.Code != want.Verdict.Code || got.Open != want.Open || got.Facts() != want.Facts() {
			p.Errorf("%s is %s (%s), but %s %s (%s)",
				label(want), want.Verdict.Code, want.Verdict.Why, how, got.Verdict.Code, got.Verdict.Why)
		}
	}
	view := p.Sources().View()
	refresh := func(ask func(*preview.Case) bool, cases ...*preview.Case) []*preview.Case {
		p.Helper()
		fresh, err := view.Refresh(p.Context(), cases, ask)
		p.check(err)
		return fresh
	}
	askAgain := func(*preview.Case) bool { return true }
	first, err := view.Judge(p.Context(), preview.Selection{})
	p.check(err)
	together := refresh(nil, first.Cases...)
	inWaves := p.Sources().View(preview.InWaves())
	list, _, err := inWaves.List(p.Context(), preview.Selection{})
	p.check(err)
	everything := p.judge(preview.Selection{All: true})
	for _, c := range cases {
		compare("among closed dossiers", c, everything)
		compare("at a second look", c, together)
		compare("at a second look alone", c, refresh(askAgain, c))
		compare("in a packed list", c, slices.Collect(list.All()))
		for range 2 { // the first look at an aggregate reads it whole
			seen, err := inWaves.Refresh(p.Context(), []*preview.Case{c}, nil)
			p.check(err)
			compare("in a wave", c, seen)
		}
		compare("when selected alone", c, p.judge(preview.Selection{Flows: []string{c.Flow.Name}, Keys: []string{c.Name()}}))
		stub := c.Flow.Stub(c.ID)
		stub.Params = c.Params
		compare("from its id", c, refresh(askAgain, stub))
	}
}

// The shops are drawn from few names, so that keys, references and aggregates often meet.
func TestAVerdictIsTheSameHoweverItIsLookedAt(t *testing.T) {
	r := newRig(t)
	defer func(usual int) { *preview.PageSize = usual }(*preview.PageSize)
	*preview.PageSize = 3
	shops := []reprise{
		r.open(r.flow("payments")),
		r.open(r.flow("payments", scoped...)),
		r.open(r.flow("payments", "reference: ref,", "", ", reference: order", "")),
		r.open(r.flow("payments", slices.Concat(local, scoped, ordered)...)),
		r.open(r.flow("payments"), r.flow("renewals", renewals...)),
	}
	met := map[dossier.Code]bool{}
	for seed := range uint64(2 * len(shops)) {
		random := rand.New(rand.NewPCG(seed, 0))
		r.exec("DELETE FROM tries; DELETE FROM failed; DELETE FROM live")
		for n := range 10 {
			r.leaveRandomTry(random, fmt.Sprint("shop", seed, "-"), n)
		}
		shop := shops[int(seed)%len(shops)]
		cases := shop.judge(preview.Selection{})
		for _, c := range cases {
			met[c.Verdict.Code] = true
		}
		shop.expectSameHoweverSeen(cases)
		if t.Failed() {
			t.Fatalf("with seed %d", seed)
		}
	}
	for _, code := range []dossier.Code{
		dossier.EffectAbsent, dossier.EffectConfirmed, dossier.SharedReference, dossier.InFlight, dossier.InvalidRecord,
	} {
		if !met[code] {
			t.Errorf("no shop had a dossier that is %s", code)
		}
	}
}

func (r *rig) leaveRandomTry(random *rand.Rand, prefix string, n int) {
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	name := func(kind string, among int) string { return fmt.Sprint(prefix, kind, random.IntN(among)) }
	t := try{
		key:       name("key", 30),
		reference: name("order", 20),
		scope:     name("tenant", 2),
		aggregate: name("cart", 3),
		sequence:  1 + random.IntN(4),
		state:     dossier.States[random.IntN(len(dossier.States))],
		at:        r.tried.Add(-time.Duration(n) * time.Minute),
	}
	if !oneIn(5) {
		r.row(t)
	}
	if oneIn(3) {
		r.paid(t)
	}
	if oneIn(8) {
		t.key = strings.ToUpper(t.key)
	}
	if oneIn(4) {
		t.kind = "Renew"
	}
	if !oneIn(3) {
		r.message(t)
	}
	if oneIn(8) {
		r.liveMessage(t)
	}
}

func TestClosedRowsCountWhetherOrNotTheyAreSelected(t *testing.T) {
	r := newRig(t)
	r.failed(try{key: "twice"})
	r.row(try{key: "twice", reference: "another", state: dossier.Succeeded})
	r.message(try{key: "UPPER"})
	r.row(try{key: "upper", state: dossier.Succeeded})
	p := r.open(r.flow("payments"))
	p.expect(codes{"twice": dossier.InvalidRecord, "UPPER": dossier.InvalidRecord})
}

func TestAPurgedKeyStillSharesItsReference(t *testing.T) {
	r := newRig(t)
	r.failed(try{key: "first", reference: "order"})
	p := r.open(r.flow("payments"))
	p.replay()
	r.paid(try{reference: "order"})
	p.reconcile()
	r.exec("DELETE FROM tries")
	r.failed(try{key: "second", reference: "order"})
	p.expect(codes{"second": dossier.SharedReference})
}
