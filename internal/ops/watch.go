package ops

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/replicas"
	"github.com/reprise/reprise/internal/status"
)

// AnswerLifetime is how long a Watch shows its own answer before it asks again.
const AnswerLifetime = 2 * time.Minute

// Watch looks on behalf of many people, and spares the providers. It uses the answers that "serve" has
// stored, remembers its own, and makes one look-up at a time. It is safe for concurrent use.
//
// Its answers can be old, so nothing is ever changed on them. A case's At says how old.
type Watch struct {
	ops *Ops
	// asking is held during a look that may ask a provider.
	asking turn
	// reversals and searches cost a request or two, so they do not wait for a look at every dossier to end.
	reversals *memo[dossier.ID, knownReversals]
	searches  *memo[string, []*preview.Case]

	lock    sync.RWMutex
	answers map[dossier.ID]knownAnswer
}

type knownAnswer struct {
	// rows digests the dossier as it was when the provider was asked. The answer holds only for those rows.
	rows   string
	answer dossier.Answer
	at     time.Time
	// stored means that it comes from "serve", which asks again on its own schedule.
	stored bool
}

type knownReversals struct {
	list    []dossier.Reversal
	failure string
}

// NewWatch starts with no answers.
func (o *Ops) NewWatch() *Watch {
	return &Watch{
		ops:       o,
		asking:    newTurn(),
		reversals: newMemo[dossier.ID, knownReversals](o.Now),
		searches:  newMemo[string, []*preview.Case](o.Now),
		answers:   map[dossier.ID]knownAnswer{},
	}
}

// Each visits every open dossier.
func (w *Watch) Each(ctx context.Context, visit func(*preview.Case), warn func(string)) (*Preview, error) {
	if err := w.asking.take(ctx); err != nil {
		return nil, err
	}
	defer w.asking.release()
	if err := w.loadStored(ctx); err != nil {
		return nil, err
	}
	if err := w.ops.warnOfBacklog(ctx, Caller{Warn: warn}, nil); err != nil {
		return nil, err
	}
	view := w.ops.lookingView(warn).With(preview.AnswersFrom(w.recall), preview.AskingIf(w.lacksAnswer))
	return w.ops.preview(ctx, view, PreviewRequest{Visit: func(c *preview.Case) {
		w.remember(c)
		visit(c)
	}})
}

// Find lists the dossiers that a text names. It gets no verdict from a provider, so some may have no answer.
func (w *Watch) Find(ctx context.Context, text string) ([]*preview.Case, error) {
	if text == "" || !dossier.Storable(text) {
		return nil, refusef("a search is text of 1 to %d bytes", dossier.MaxNameBytes)
	}
	view := w.quietView()
	selection, _ := view.UsableFlows(ctx, preview.Selection{ID: text})
	if found, err := view.SearchRows(ctx, selection); err != nil || len(found) > 0 {
		return found, err
	}
	return w.searches.get(ctx, text, func() ([]*preview.Case, error) { return view.SearchProviders(ctx, selection) })
}

// ErrNoDossier means that no dossier, open or closed, has an id.
var ErrNoDossier = errors.New("there is no such dossier")

// Show explains one dossier from its rows as they are now. It reveals no payload.
func (w *Watch) Show(ctx context.Context, id dossier.ID) (*preview.Detail, error) {
	if _, err := w.ops.flows([]string{id.Flow}); err != nil || id.Name() == "" || !dossier.Storable(id.Name()) {
		return nil, ErrNoDossier
	}
	view := w.quietView()
	found, err := judgeOne(ctx, view, id)
	if err != nil {
		return nil, err
	}
	if found.Flow.Provider != nil {
		found, err = w.freshen(ctx, view, found)
		if err != nil {
			return nil, err
		}
	}
	detail, err := view.Detail(ctx, found, false)
	if err != nil {
		return nil, err
	}
	return detail, w.addReversals(ctx, detail)
}

// freshen judges a case again on the best answer that is to be had.
func (w *Watch) freshen(ctx context.Context, view *preview.View, c *preview.Case) (*preview.Case, error) {
	if err := w.loadStoredOf(ctx, c.ID); err != nil {
		return nil, err
	}
	known, holds := w.known(c)
	switch {
	// A look at every dossier can take minutes. An old answer, shown with its age, is better than that wait.
	case !holds || (w.expired(known) && !w.asking.isTaken()):
		return w.ask(ctx, view, c.ID)
	case known.at.Equal(c.At):
		return c, nil
	}
	return judgeOne(ctx, view, c.ID)
}

// addReversals asks how a dossier's effects were reversed, at most once in an AnswerLifetime.
func (w *Watch) addReversals(ctx context.Context, detail *preview.Detail) error {
	if detail.Verdict.Evidence != dossier.Reversed {
		return nil
	}
	known, err := w.reversals.get(ctx, detail.ID, func() (knownReversals, error) {
		list, failure := detail.ReadReversals(ctx)
		return knownReversals{list, failure}, nil
	})
	detail.Reversals = known.list
	detail.Unread = known.failure
	return err
}

// ask waits for its turn. By then, someone who wanted the same dossier may have got its answer.
func (w *Watch) ask(ctx context.Context, view *preview.View, id dossier.ID) (*preview.Case, error) {
	if err := w.asking.take(ctx); err != nil {
		return nil, err
	}
	defer w.asking.release()
	found, err := judgeOne(ctx, view.With(preview.AskingIf(w.lacksAnswer)), id)
	if err == nil {
		w.remember(found)
	}
	return found, err
}

func judgeOne(ctx context.Context, view *preview.View, id dossier.ID) (*preview.Case, error) {
	selection := preview.Selection{Flows: []string{id.Flow}, Scopes: []string{id.Scope}, Keys: []string{id.Name()}, ID: id.Name()}
	result, err := view.Judge(ctx, selection)
	if err != nil {
		return nil, err
	}
	if len(result.Cases) == 0 {
		return nil, ErrNoDossier
	}
	return result.Cases[0], nil
}

// quietView asks no provider. The overview has already said so if the journal cannot be read.
func (w *Watch) quietView() *preview.View {
	return w.ops.lookingView(func(string) {}).With(preview.AnswersFrom(w.recall))
}

// loadStoredOf takes in what "serve" has stored about one dossier, since its page can be the first that anyone opens.
func (w *Watch) loadStoredOf(ctx context.Context, id dossier.ID) error {
	stored, err := replicas.NewReader(w.ops.Journal()).LookUpOf(ctx, id)
	if errors.Is(err, audit.ErrNoAccess) {
		return nil
	}
	if stored == nil {
		return err
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	if stored.At.After(w.answers[id].at) {
		w.answers[id] = storedAnswer(stored)
	}
	return nil
}

func storedAnswer(stored *replicas.LookUp) knownAnswer {
	return knownAnswer{rows: stored.Rows, answer: stored.Answer, at: stored.At, stored: true}
}

// loadStored replaces the answers of "serve" by its latest ones, and forgets our own old ones.
func (w *Watch) loadStored(ctx context.Context) error {
	answers := map[dossier.ID]knownAnswer{}
	for _, flow := range w.ops.Sources().Flows {
		lookUps, err := replicas.NewReader(w.ops.Journal()).LookUps(ctx, flow.Name)
		if err != nil && !errors.Is(err, audit.ErrNoAccess) && !errors.Is(err, audit.ErrNotMigrated) {
			return err
		}
		for id, stored := range lookUps {
			answers[id] = storedAnswer(stored)
		}
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	maps.DeleteFunc(w.answers, func(_ dossier.ID, known knownAnswer) bool { return known.stored || w.expired(known) })
	for id, stored := range answers {
		if stored.at.After(w.answers[id].at) {
			w.answers[id] = stored
		}
	}
	return nil
}

func (w *Watch) expired(known knownAnswer) bool {
	return !known.stored && w.ops.Now().Sub(known.at) > AnswerLifetime
}

func (w *Watch) known(c *preview.Case) (knownAnswer, bool) {
	w.lock.RLock()
	known, found := w.answers[c.ID]
	w.lock.RUnlock()
	return known, found && known.rows == status.Rows(c)
}

func (w *Watch) lacksAnswer(c *preview.Case) bool {
	known, holds := w.known(c)
	return !holds || w.expired(known)
}

func (w *Watch) recall(c *preview.Case) {
	if known, holds := w.known(c); holds {
		c.Answer = known.answer
		c.At = known.at
	}
}

func (w *Watch) remember(c *preview.Case) {
	if c.Flow.Provider == nil {
		return
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	if c.At.After(w.answers[c.ID].at) {
		w.answers[c.ID] = knownAnswer{rows: status.Rows(c), answer: c.Answer, at: c.At}
	}
}
