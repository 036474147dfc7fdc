package scan

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

// world is a provider with a clock of its own, which lists in no order and shows objects late.
type world struct {
	mu      sync.Mutex // requests come side by side
	now     time.Time
	objects []*fake
	random  *rand.Rand
	down    bool
	pages   int
	gets    int
}

type fake struct {
	dossier.Effect
	visible time.Time
}

const fakePage = 4

func (w *world) add(reference string, evidence dossier.Evidence, ago, delay time.Duration) *fake {
	created := w.now.Add(-ago).Truncate(time.Second)
	o := &fake{dossier.Effect{ID: strconv.Itoa(len(w.objects)), Reference: reference, Evidence: evidence, CreatedAt: created}, w.now.Add(delay)}
	w.objects = slices.Insert(w.objects, w.random.IntN(len(w.objects)+1), o)
	return o
}

func (w *world) Check(context.Context) error { return nil }

func (w *world) List(_ context.Context, span Span, cursor string) (page Page, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pages++
	if w.down && cursor != "" {
		return page, errors.New("down")
	}
	start, _ := strconv.Atoi(cursor)
	for i, o := range w.objects[start:] {
		if at := o.CreatedAt.Unix(); at >= span.From && at <= span.To && !o.visible.After(w.now) {
			if len(page.Effects) == fakePage {
				page.Next = strconv.Itoa(start + i)
				break
			}
			page.Effects = append(page.Effects, o.Effect)
		}
	}
	return page, nil
}

func (w *world) Get(_ context.Context, id string) (dossier.Effect, bool, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.gets++
	if i := slices.IndexFunc(w.objects, func(o *fake) bool { return o.ID == id }); i >= 0 {
		return w.objects[i].Effect, true, nil
	}
	return dossier.Effect{}, false, nil
}

func start(t rapid.TB, seed uint64) (*world, *Session) {
	w := &world{now: time.Unix(1_800_000_000, 0), random: rand.New(rand.NewPCG(seed, 0))}
	client, err := fetch.NewClient(fetch.Limits{}, config.Block{}, providers.Env{Clock: func() time.Time { return w.now }})
	if err != nil {
		t.Fatal(err)
	}
	s := NewSession(Provider{Open: func(string) (Source, error) { return w, nil }, PageSize: fakePage, Ranged: true}, client.Link())
	return w, s
}

// Whatever was asked before, an answer holds each object since the first try, in its present state.
// One that appeared late may be missed only until it has settled, and never if it follows the last try.
func TestRepeatedLooksMissNothing(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_ = flag.Set("rapid.seed", "1")
	}
	rapid.Check(t, func(t *rapid.T) {
		w, session := start(t, rapid.Uint64().Draw(t, "order"))
		began := w.now
		questions := make([]providers.Question, 6)
		for i := range questions {
			ago := time.Duration(rapid.IntRange(0, 100).Draw(t, "hours")) * time.Hour
			questions[i] = providers.Question{Reference: fmt.Sprint("R", i), FirstTry: w.now.Add(-ago), LastTry: w.now.Add(-ago)}
			w.add(questions[w.random.IntN(i+1)].Reference, dossier.Pending, time.Duration(w.random.Int64N(int64(ago)+1)), 0)
		}
		which := rapid.IntRange(0, len(questions)-1)
		t.Repeat(map[string]func(*rapid.T){
			"wait": func(t *rapid.T) {
				w.now = w.now.Add(time.Duration(rapid.IntRange(0, 40_000).Draw(t, "ms")) * time.Millisecond)
			},
			"traffic": func(*rapid.T) {
				for range 2 * fakePage {
					w.add("other", dossier.Produced, 0, 0)
				}
			},
			"pay": func(t *rapid.T) {
				q := &questions[which.Draw(t, "which")]
				if rapid.Bool().Draw(t, "by a try") {
					q.LastTry = w.now
				}
				w.add(q.Reference, dossier.Pending, 0, time.Duration(rapid.IntRange(0, appearsWithin-1).Draw(t, "delay"))*time.Second)
			},
			"succeed": func(*rapid.T) { w.objects[w.random.IntN(len(w.objects))].Evidence = dossier.Produced },
			"ask": func(t *rapid.T) {
				w.down = rapid.IntRange(0, 4).Draw(t, "fault") == 0
				var asked []providers.Question
				for _, i := range rapid.SliceOfN(which, 1, 3).Draw(t, "asked") {
					asked = append(asked, questions[i])
				}
				for i, answer := range providers.Ask(t.Context(), session, asked...) {
					if !answer.Reached() {
						if !w.down {
							t.Fatal(answer.Coverage.Failure)
						}
						continue
					}
					q := asked[i]
					for _, o := range w.objects {
						due := o.visible.Sub(o.CreatedAt) < time.Second || o.CreatedAt.Before(began) || w.now.Sub(o.CreatedAt) > (2*appearsWithin+1)*time.Second ||
							(!q.LastTry.Before(w.now.Add(-appearsWithin*time.Second)) && o.CreatedAt.Unix() >= q.LastTry.Unix())
						found := slices.ContainsFunc(answer.Effects, func(e dossier.Effect) bool { return e.ID == o.ID && e.Evidence == o.Evidence })
						if o.Reference == q.Reference && !o.CreatedAt.Before(q.FirstTry) && !o.visible.After(w.now) && due && !found {
							t.Fatalf("at %s, the answer %+v lacks %+v", w.now, answer.Effects, o)
						}
					}
				}
			},
		})
	})
}

func TestABusyAccountIsNotListedAgainAndAgain(t *testing.T) {
	w, session := start(t, 1)
	q := []providers.Question{{Reference: "A", FirstTry: w.now.Add(-time.Hour), LastTry: w.now.Add(-time.Hour)}}
	const seconds, pagesPerSecond = 120, 3
	for range seconds {
		for range pagesPerSecond * fakePage {
			w.add("other", dossier.Produced, 0, 0)
		}
		w.now = w.now.Add(time.Second)
		providers.Ask(t.Context(), session, q...)
	}
	// Each second is listed when new, in the next look's overlap, and when it has settled.
	if limit := 3*seconds*pagesPerSecond + 10; w.pages > limit || w.gets > 0 {
		t.Errorf("%d pages and %d reads by id, want at most %d and none", w.pages, w.gets, limit)
	}
}

func TestOneBadObjectFailsItsDossierAlone(t *testing.T) {
	w, session := start(t, 1)
	bad := w.add("A", dossier.Unreachable, time.Minute, 0)
	w.add("other", dossier.Unreachable, time.Minute, 0)
	for range maxEffects + 1 {
		w.add("crowd", dossier.Produced, time.Minute, 0)
	}
	ask := func() (reached []bool) {
		var questions []providers.Question
		for _, reference := range []string{"A", "B", "crowd"} {
			questions = append(questions, providers.Question{Reference: reference, FirstTry: w.now.Add(-time.Hour), LastTry: w.now.Add(-time.Hour)})
		}
		for _, answer := range providers.Ask(t.Context(), session, questions...) {
			reached = append(reached, answer.Reached())
		}
		return reached
	}
	if got := ask(); !slices.Equal(got, []bool{false, true, false}) {
		t.Errorf("reached: %v", got)
	}
	bad.Evidence = dossier.Produced
	if got := ask(); !slices.Equal(got, []bool{true, true, false}) {
		t.Errorf("reached, once it can be read: %v", got)
	}
}
