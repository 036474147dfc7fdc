package scan

import (
	"context"
	"errors"
	"slices"
)

// minSlicePages is the fewest pages that are worth a slice of their own. A slice ends on a page that is half empty
// on average, so each costs half a request more than one long list would.
const minSlicePages = 6

var errLoop = errors.New("the provider's list goes round in a circle")

// cursors is a place in a list of pages.
type cursors struct {
	next string
	used map[string]bool
	done bool
}

func (c *cursors) advance(next string) error {
	if c.used[next] {
		return errLoop
	}
	if c.used == nil {
		c.used = map[string]bool{}
	}
	c.used[next] = true
	c.next = next
	c.done = next == ""
	return nil
}

// listing is what the walks of one list have in common. The zero value lists to the end.
type listing struct {
	// each sees every page, and is told of the first. It may be nil.
	each func(page Page, first bool)
	// trial may stop a list that proves too long. It may be nil.
	trial *trial
	pages int
}

// walk reads one span, page after page.
type walk struct {
	*listing
	cursors
	span Span
	// reached is the oldest date read so far. It serves estimates only: pages may come in any order.
	reached int64
}

// list lists the spans that this look has not listed yet, and finishes the lists that are under way.
func (l *look) list(ctx context.Context, spans ...Span) error {
	l.listed = merge(l.listed)
	for _, span := range slices.Backward(subtract(spans, l.listed)) {
		l.startList(span, &listing{})
	}
	return l.pool.run(ctx)
}

// startList queues the first page of a span.
func (l *look) startList(span Span, of *listing) { l.startSlice(span, of, 1) }

func (l *look) startSlice(span Span, of *listing, expected int) {
	l.queuePage(&walk{listing: of, span: span, reached: min(span.To, l.now())}, expected)
}

func (l *look) queuePage(w *walk, expected int) {
	l.pool.add(expected, func(ctx context.Context) func() error {
		page, err := l.source.List(ctx, w.span, w.next)
		return func() error {
			if err != nil {
				return err
			}
			return l.takePage(w, page)
		}
	})
}

func (l *look) takePage(w *walk, page Page) error {
	if err := l.recordPage(page); err != nil {
		return err
	}
	if w.each != nil {
		w.each(page, w.pages == 0)
	}
	w.pages++
	if err := w.advance(page.Next); err != nil {
		return err
	}
	read := Span{From: w.span.From, To: w.reached}
	if !w.done {
		read.From = min(oldestOn(page), w.reached)
	}
	w.reached = read.From
	goOn := true
	maySplit := l.provider.Splits
	if w.trial != nil {
		w.trial.count(page, read)
		goOn = w.trial.isWorthIt()
		maySplit = maySplit && w.trial.maySplit()
	}
	switch {
	case w.done:
		l.listed = append(l.listed, w.span)
	case goOn:
		expected := pagesLeft(w, page)
		if maySplit {
			expected = l.split(w, expected)
		}
		l.queuePage(w, expected)
	}
	return nil
}

func (l *look) recordPage(page Page) error {
	if !page.Until.IsZero() {
		l.until = min(l.until, page.Until.Unix())
	}
	for _, effect := range page.Effects {
		l.tags.note(effect)
		if err := l.record(effect); err != nil {
			return err
		}
	}
	return nil
}

func oldestOn(page Page) int64 {
	oldest := int64(Open)
	for _, effect := range page.Effects {
		oldest = min(oldest, effect.CreatedAt.Unix())
	}
	return oldest
}

// pagesLeft guesses that the rest of a walk is as busy as its last page was.
func pagesLeft(w *walk, page Page) int {
	if len(page.Effects) == 0 || w.span.From == accountStart {
		return 1 // nothing says how old an account is
	}
	perPage := max(page.Effects[0].CreatedAt.Unix()-w.reached, 1)
	return int(max(w.reached-w.span.From, 0)/perPage) + 1
}

// split hands the older part of a long walk to the idle places in the pool, in equal slices of time. The walk keeps
// the part that holds its cursor, so the slices together list the same objects in whatever order the pages come.
// It returns how many pages the walk is left with.
func (l *look) split(w *walk, pages int) int {
	parts := int64(min(l.pool.idle(), pages/minSlicePages))
	width := (w.reached - w.span.From) / max(parts, 1)
	if parts < 2 || width < 1 {
		return pages
	}
	pages /= int(parts)
	for range parts - 1 {
		slice := Span{From: w.span.From, To: w.span.From + width - 1}
		w.span.From += width
		l.startSlice(slice, w.listing, pages)
	}
	return pages
}
