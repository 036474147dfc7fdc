package scan

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
)

var errLoop = errors.New("the provider's list goes round in a circle")

// walk is a list under way. It is complete only when the provider says that no page follows,
// whatever order the pages come in.
type walk struct {
	span    Span
	seen    func(created int64) // may be nil
	cursor  string
	cursors map[string]bool
	pages   int
	done    bool
}

// advance moves past a page.
func (w *walk) advance(page Page) error {
	if w.cursors[page.Next] {
		return errLoop
	}
	if w.cursors == nil {
		w.cursors = map[string]bool{}
	}
	w.cursors[page.Next] = true
	w.cursor = page.Next
	w.done = page.Next == ""
	w.pages++
	return nil
}

func (l *look) list(ctx context.Context, span Span, seen func(created int64)) error {
	return l.walk(ctx, &walk{span: span, seen: seen}, nil)
}

// walk reads pages up to the last, or until proceed, which may be nil, says no.
func (l *look) walk(ctx context.Context, w *walk, proceed func() bool) error {
	for !w.done && (proceed == nil || proceed()) {
		page, err := l.source.List(ctx, w.span, w.cursor)
		if err != nil {
			return err
		}
		for _, effect := range page.Effects {
			l.record(effect)
			if w.seen != nil {
				w.seen(effect.CreatedAt.Unix())
			}
		}
		if err := w.advance(page); err != nil {
			return err
		}
	}
	return nil
}

// search adds what a search shows, and reports whether it ran to its end. It is an extra: once it
// has failed, the session does without it.
func (l *look) search(ctx context.Context, references []string) bool {
	searcher, offered := l.source.(Searcher)
	if !offered || l.noSearch {
		return false
	}
	for batch := range slices.Chunk(references, SearchBatch) {
		for w := new(walk); !w.done; {
			page, err := searcher.Search(ctx, batch, w.cursor)
			if err != nil || w.advance(page) != nil {
				l.noSearch = true
				return false
			}
			for _, effect := range page.Effects {
				l.found(effect)
			}
		}
		for _, reference := range batch {
			l.entry(reference).searched = true
		}
	}
	return true
}

// found keeps what a search alone has shown. Its index lags, so it never overrules a list, and an
// object that may have moved on since is read again.
func (l *look) found(effect dossier.Effect) {
	if e := l.entry(effect.Reference); e != nil && e.find(effect.ID) < 0 {
		l.record(effect)
		if pack(effect).unsettled() {
			l.stale[effect.ID] = sighting{effect.Reference, effect.CreatedAt.Unix()}
		}
	}
}
