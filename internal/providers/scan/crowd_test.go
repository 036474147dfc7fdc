package scan

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// searchable is a world with a search, which shows nothing of the last hour.
type searchable struct{ *world }

func (searchable) CanSearch(string) bool { return true }

func (s searchable) Search(_ context.Context, references []string, _ string) (page Page, err error) {
	for _, o := range s.objects {
		isIts := func(reference string) bool { return strings.EqualFold(reference, o.Reference) }
		if s.now.Sub(o.CreatedAt) > time.Hour && slices.ContainsFunc(references, isIts) {
			page.Effects = append(page.Effects, o.Effect)
		}
	}
	return page, nil
}

// randomIncident fills a world with payments, some of them for the dossiers and some misspelt or untagged.
func randomIncident(w *world) []providers.Question {
	random := w.random
	minutes := func(most int) time.Duration { return time.Duration(random.IntN(most)) * time.Minute }
	reach := []int{100, 600, 6000}[random.IntN(3)]
	for range random.IntN(300) {
		w.add([]string{"other", "other", ""}[random.IntN(3)], dossier.Produced, minutes(2*reach), 0)
	}
	w.add("other", dossier.Produced, 0, 0)
	questions := make([]providers.Question, 1+random.IntN(120))
	for i := range questions {
		reference := fmt.Sprint("R-", i)
		last := w.now.Add(-minutes(reach))
		questions[i] = providers.Question{Reference: reference, FirstTry: last.Add(-minutes(30)), LastTry: last}
		if random.IntN(10) == 0 {
			questions[i].FirstShown = last
			questions[i].FirstTry = last.Add(-minutes(reach))
		}
		for range random.IntN(3) {
			tag := []string{reference, reference, strings.ToLower(reference), "Order " + reference}[random.IntN(4)]
			evidence := []dossier.Evidence{dossier.Produced, dossier.Produced, dossier.Pending, dossier.Refused}[random.IntN(4)]
			w.add(tag, evidence, []time.Duration{w.now.Sub(last), minutes(2 * reach)}[random.IntN(2)], 0)
		}
	}
	if random.IntN(4) > 0 {
		slices.SortFunc(w.objects, func(a, b *fake) int { return b.CreatedAt.Compare(a.CreatedAt) })
	}
	return questions
}

func idsOf(answer dossier.Answer) (effects, lookAlikes []string) {
	for _, effect := range answer.Effects {
		effects = append(effects, effect.ID)
	}
	for _, found := range answer.LookAlikes {
		lookAlikes = append(lookAlikes, found.ID)
	}
	slices.Sort(effects)
	return effects, lookAlikes
}

// dueTo is what an answer must hold: the objects of the dossier's own time, and the earlier ones unless it is paid.
func dueTo(w *world, q providers.Question) []string {
	var own, all []string
	paid := false
	for _, o := range w.objects {
		if o.Reference != q.Reference {
			continue
		}
		all = append(all, o.ID)
		if !o.CreatedAt.Before(q.FirstTry.Add(-marginBefore)) {
			own = append(own, o.ID)
			paid = paid || o.Evidence == dossier.Produced
		}
	}
	if paid {
		return slices.Sorted(slices.Values(own))
	}
	return slices.Sorted(slices.Values(all))
}

// However a look chooses between lists, slices and searches, each dossier gets the answer that it would get alone.
func TestAnAnswerIsTheSameAloneAndInACrowd(t *testing.T) {
	for seed := range uint64(60) {
		w, template := start(t, seed)
		questions := randomIncident(w)
		provider := template.provider
		provider.Open = func(string) (Source, error) { return searchable{w}, nil }
		provider.Field = "reference"
		provider.Splits = true
		for i, together := range providers.Ask(t.Context(), NewSession(provider, template.link), questions...) {
			effects, lookAlikes := idsOf(together)
			if want := dueTo(w, questions[i]); !together.Reached() || !slices.Equal(effects, want) {
				t.Fatalf("seed %d: %s has %v with %+v, want %v", seed, questions[i].Reference, effects, together.Coverage, want)
			}
			if i >= 20 {
				continue
			}
			effectsAlone, lookAlikesAlone := idsOf(providers.Ask(t.Context(), NewSession(provider, template.link), questions[i])[0])
			if !slices.Equal(effects, effectsAlone) || !slices.Equal(lookAlikes, lookAlikesAlone) {
				t.Fatalf("seed %d: %s has %v and %v in the crowd, and %v and %v alone",
					seed, questions[i].Reference, effects, lookAlikes, effectsAlone, lookAlikesAlone)
			}
		}
	}
}

func TestSubtract(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	some := func() []Span {
		spans := make([]Span, random.IntN(4))
		for i := range spans {
			from := random.Int64N(20)
			spans[i] = Span{From: from, To: from + random.Int64N(6)}
		}
		return merge(spans)
	}
	for range 1000 {
		spans := some()
		taken := some()
		left := subtract(spans, taken)
		for second := range int64(26) {
			if within(left, second) != (within(spans, second) && !within(taken, second)) {
				t.Fatalf("%v less %v is %v", spans, taken, left)
			}
		}
	}
}
