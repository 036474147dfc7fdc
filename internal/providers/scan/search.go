package scan

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers/fetch"
)

const (
	// plainReference is one that no provider could object to in a search.
	plainReference = "reprise"
	// firstSearches is how many references are searched before it is known that search is offered.
	firstSearches = 25 * SearchBatch
)

// search marks each reference as searched, or notes why it could not be. If the provider turns out to offer no
// search, it sets l.searcher to nil instead.
func (l *look) search(ctx context.Context, references []string) error {
	if !l.searchWorks {
		refused, err := l.searchInBatches(ctx, references[:min(len(references), firstSearches)], SearchBatch)
		if err != nil {
			return err
		}
		if len(refused) > 0 && l.offersNoSearch(ctx) {
			l.searcher = nil
			clear(l.failedSearches)
			return nil
		}
	}
	references = slices.DeleteFunc(references, func(reference string) bool { return l.entry(reference).searched })
	refused, err := l.searchInBatches(ctx, references, SearchBatch)
	if err != nil {
		return err
	}
	// One reference that the provider objects to must not fail the nine beside it.
	_, err = l.searchInBatches(ctx, refused, 1)
	return err
}

func (l *look) offersNoSearch(ctx context.Context) bool {
	_, err := l.searcher.Search(ctx, []string{plainReference}, "")
	return isRefusal(err)
}

// isRefusal reports whether the provider turned a search down, as opposed to failing at it.
func isRefusal(err error) bool {
	reply, answered := errors.AsType[*fetch.StatusError](err)
	return answered && (reply.Status == http.StatusBadRequest || reply.Status == http.StatusNotFound)
}

// searchInBatches returns the references whose search was turned down.
func (l *look) searchInBatches(ctx context.Context, references []string, size int) ([]string, error) {
	for batch := range slices.Chunk(references, size) {
		l.searchPage(batch, &cursors{})
	}
	if err := l.pool.run(ctx); err != nil {
		return nil, err
	}
	var refused []string
	for _, reference := range references {
		if isRefusal(l.failedSearches[reference]) {
			refused = append(refused, reference)
		}
	}
	return refused, nil
}

// searchPage queues the next page of one search. If that fails, it fails the batch alone.
func (l *look) searchPage(batch []string, at *cursors) {
	l.pool.add(1, func(ctx context.Context) func() error {
		page, err := l.searcher.Search(ctx, batch, at.next)
		return func() error {
			if err == nil {
				err = at.advance(page.Next)
			}
			if err != nil {
				for _, reference := range batch {
					l.failedSearches[reference] = err
				}
				return nil
			}
			return l.takeSearchPage(batch, at, page)
		}
	})
}

func (l *look) takeSearchPage(batch []string, at *cursors, page Page) error {
	l.searchWorks = true
	for _, effect := range page.Effects {
		if err := l.recordFound(effect); err != nil {
			return err
		}
	}
	if !at.done {
		l.searchPage(batch, at)
		return nil
	}
	for _, reference := range batch {
		l.entry(reference).searched = true
		delete(l.failedSearches, reference)
	}
	return nil
}

// recordFound keeps what a search alone has shown. Its index lags, so it never overrules a list or a read by id,
// and an object that may have moved on since is read again.
func (l *look) recordFound(effect dossier.Effect) error {
	e := l.entry(effect.Reference)
	if l.lookAlikes.Holds(effect.ID) || (e != nil && e.find(effect.ID) >= 0) {
		return nil
	}
	_, named := l.namedByID[effect.ID]
	if err := l.record(effect); err != nil {
		return err
	}
	delete(l.justRead, effect.ID)
	if named || (isChangeable(effect) && e != nil && effect.Placement == dossier.Kept) {
		l.markStale(effect)
	}
	return nil
}
