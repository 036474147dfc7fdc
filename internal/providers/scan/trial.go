package scan

import (
	"context"
	"slices"
)

// trial weighs a list that is not needed, but may save requests. Nothing says how busy an account was, so the list
// is started, and given up if it proves too long.
type trial struct {
	// needed holds the spans that would be listed anyway. Only the objects outside them are a cost.
	needed []Span
	// budget is the number of objects that cost as much as the list would save.
	budget int64
	// wasted counts the objects that were a cost. They were found in sampled seconds, out of total.
	wasted, sampled, total int64
	lastPageWasted         bool
	givenUp                bool
}

// listIfCheap lists the spans, unless what they hold outside needed takes more than so many pages.
// It also finishes the lists that are under way.
func (l *look) listIfCheap(ctx context.Context, spans, needed []Span, pages int) (listed bool, err error) {
	t := &trial{needed: needed, budget: int64(pages * l.provider.PageSize), total: length(subtract(spans, needed))}
	for _, span := range slices.Backward(spans) {
		l.startList(span, &listing{trial: t})
	}
	if err := l.pool.run(ctx); err != nil {
		return false, err
	}
	l.listed = merge(l.listed)
	return len(subtract(spans, l.listed)) == 0, nil
}

// count takes in a page, which has read a span.
func (t *trial) count(page Page, read Span) {
	before := t.wasted
	for _, effect := range page.Effects {
		if !within(t.needed, effect.CreatedAt.Unix()) {
			t.wasted++
		}
	}
	t.lastPageWasted = t.wasted > before
	if read.From <= read.To {
		t.sampled += length(subtract([]Span{read}, t.needed))
	}
}

// isSampling is true until a tenth of the budget is spent. No forecast is believed before that: one burst says
// little about a month.
func (t *trial) isSampling() bool { return t.wasted <= t.budget/10 }

// isWorthIt reports whether the list should go on. Once false, it stays so.
func (t *trial) isWorthIt() bool {
	if !t.isSampling() {
		toCome := float64(t.wasted) * float64(t.total-t.sampled) / float64(max(t.sampled, 1))
		t.givenUp = t.givenUp || t.wasted > t.budget || toCome > float64(t.budget)
	}
	return !t.givenUp
}

// maySplit is false while the list may well be given up, since each slice would waste a request more.
func (t *trial) maySplit() bool { return !t.isSampling() || !t.lastPageWasted }
