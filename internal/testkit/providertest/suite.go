package providertest

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// Run tries the contract, each part on a new world.
func Run(t *testing.T, start func(*testing.T) World) {
	runEach(t, start, map[string]func(*testing.T, World){
		"evidence": testEvidence, "exact references": testExactReferences, "order of answers": testOrder,
		"external ids": testExternalIDs, "asking again": testAskingAgain, "failure": testFailure, "sessions": testSessions,
	})
}

func runEach(t *testing.T, start func(*testing.T) World, tests map[string]func(*testing.T, World)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t))
		})
	}
}

func (w World) add(reference string, evidence dossier.Evidence, ago time.Duration) string {
	return w.Add(Payment{Reference: reference, Evidence: evidence, Created: time.Now().Add(-ago)})
}

func testEvidence(t *testing.T, w World) {
	for evidence, code := range map[dossier.Evidence]dossier.Code{
		dossier.Produced: dossier.EffectConfirmed, dossier.Pending: dossier.ProviderPending,
		dossier.Refused: dossier.ProviderRefused, dossier.Reversed: dossier.EffectReversed,
	} {
		if slices.Contains(w.Lacks, evidence) {
			continue
		}
		q := Tried(string(evidence), time.Hour)
		id := w.Add(Payment{Reference: q.Reference, Evidence: evidence, Created: q.FirstTry})
		effects := Expect(t, w.Provider.Session(), q, code).Effects
		if len(effects) != 1 || effects[0].ID != id || effects[0].Amount != Amount || effects[0].Status == "" ||
			effects[0].Reference != q.Reference || effects[0].CreatedAt.Unix() != q.FirstTry.Unix() {
			t.Errorf("%s: got %+v, want %s of %s at %s", evidence, effects, id, Amount, q.FirstTry)
		}
	}
	w.add("twice", dossier.Produced, 72*time.Hour)
	w.add("twice", dossier.Produced, time.Hour)
	Expect(t, w.Provider.Session(), Tried("twice", 72*time.Hour), dossier.DuplicateEffect)
	Expect(t, w.Provider.Session(), Tried("never", 72*time.Hour), dossier.EffectAbsent)
	Expect(t, w.Provider.Session(), Tried("", time.Hour), dossier.ProviderUnreachable)
}

func testExactReferences(t *testing.T, w World) {
	w.add("CMD-10", dossier.Produced, time.Hour)
	w.add("cmd-2", dossier.Produced, time.Hour)
	Expect(t, w.Provider.Session(), Tried("CMD-1", time.Hour), dossier.EffectAbsent)
	if got := providers.Ask(t.Context(), w.Provider.Session(), Tried("CMD-2", time.Hour))[0]; len(got.Effects) != 0 {
		t.Errorf("CMD-2 was given the effect of cmd-2: %+v", got.Effects)
	}
	for _, reference := range []string{`a&b=c#d`, `50% + 1/2?`, `say "hi", O'Neil; now`, `back\slash`, `réf-日本`, `{reference}`} {
		w.add(reference, dossier.Produced, time.Hour)
		Expect(t, w.Provider.Session(), Tried(reference, time.Hour), dossier.EffectConfirmed)
	}
}

// testOrder has more payments than fit on a page.
func testOrder(t *testing.T, w World) {
	var questions []providers.Question
	var ids []string
	for i := range 900 {
		q := Tried(fmt.Sprint("CMD-", i), time.Hour+time.Duration(i*37%900)*time.Minute)
		id := ""
		if i%3 != 0 {
			id = w.Add(Payment{Reference: q.Reference, Evidence: dossier.Produced, Created: q.FirstTry})
		}
		questions = append(questions, q)
		ids = append(ids, id)
	}
	questions = append(questions, questions[1])
	ids = append(ids, ids[1])
	session := w.Provider.Session()
	if got := providers.Ask(t.Context(), session); len(got) != 0 || session.Requests() != 0 {
		t.Errorf("no question got %d answers for %d requests", len(got), session.Requests())
	}
	answers := providers.Ask(t.Context(), session, questions...)
	coverages := map[*dossier.Coverage]bool{}
	for i, q := range questions {
		coverages[answers[i].Coverage] = true
		code := Judge(q, answers[i], w.Provider.Info()).Code
		if (ids[i] == "" && code != dossier.EffectAbsent) || (ids[i] != "" && (code != dossier.EffectConfirmed || answers[i].Effects[0].ID != ids[i])) {
			t.Fatalf("%s is %s with %+v, want the id %q", q.Reference, code, answers[i].Effects, ids[i])
		}
	}
	if len(coverages) != 1 {
		t.Errorf("the answers have %d coverages, want one that they share", len(coverages))
	}
}

func testExternalIDs(t *testing.T, w World) {
	own := w.add("own", dossier.Produced, time.Hour)
	other := w.add("other", dossier.Produced, 20*24*time.Hour)
	session := w.Provider.Session()
	for _, c := range []struct{ reference, id, carried string }{{"own", own, "own"}, {"mine", other, "other"}, {"mine", other + "0", ""}, {"mine", "../x?y", ""}} {
		q := Tried(c.reference, time.Hour)
		q.ExternalID = c.id
		if c.carried == "" {
			if got := Expect(t, session, q, dossier.StateConflict); !got.UnknownID {
				t.Errorf("%s is not reported as unknown", c.id)
			}
		} else if got := providers.Ask(t.Context(), session, q)[0]; got.UnknownID || len(got.Effects) != 1 ||
			got.Effects[0].ID != c.id || got.Effects[0].Reference != c.carried {
			t.Errorf("%s gives %+v, want that object alone, with reference %q", c.id, got, c.carried)
		}
	}
}

func testAskingAgain(t *testing.T, w World) {
	w.add("old", dossier.Produced, 9*24*time.Hour)
	session := w.Provider.Session()
	Expect(t, session, Tried("late", 5*time.Hour), dossier.EffectAbsent)
	w.add("late", dossier.Produced, 0)
	Expect(t, session, Tried("late", 5*time.Hour), dossier.EffectConfirmed)
	Expect(t, session, Tried("old", 9*24*time.Hour), dossier.EffectConfirmed)
	if slices.Contains(w.Lacks, dossier.Pending) {
		return
	}
	held := w.add("held", dossier.Pending, 5*time.Hour)
	Expect(t, session, Tried("held", 5*time.Hour), dossier.ProviderPending)
	w.Succeed(held)
	Expect(t, session, Tried("held", 5*time.Hour), dossier.EffectConfirmed)
}

func testFailure(t *testing.T, w World) {
	w.add("paid", dossier.Produced, time.Hour)
	session := w.Provider.Session()
	Expect(t, session, Tried("known", time.Hour), dossier.EffectAbsent)
	mend := w.Break()
	Expect(t, session, Tried("known", time.Hour), dossier.ProviderUnreachable)
	Expect(t, session, Tried("paid", time.Hour), dossier.ProviderUnreachable)
	mend()
	Expect(t, session, Tried("known", time.Hour), dossier.EffectAbsent)
	Expect(t, session, Tried("paid", time.Hour), dossier.EffectConfirmed)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := providers.Ask(ctx, session, Tried("known", time.Hour))[0]; got.Reached() {
		t.Errorf("an interrupted look-up gave %+v", got.Coverage)
	}
}

func testSessions(t *testing.T, w World) {
	w.add("paid", dossier.Produced, time.Hour)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { Expect(t, w.Provider.Session(), Tried("paid", time.Hour), dossier.EffectConfirmed) })
	}
	group.Wait()
}
