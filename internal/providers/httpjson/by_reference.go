package httpjson

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/direct"
	"github.com/reprise/reprise/internal/providers/lookalike"
)

const (
	// smallestPage is the fewest matches that an API is assumed to put on a page.
	smallestPage = 10
	// maxPages bounds the list of one reference.
	maxPages = 100
)

// byReference is the direct.Source of an address with {reference}.
type byReference struct{ *caller }

func (s byReference) Begin(ctx context.Context) (gap string, err error) {
	s.begin()
	return "", s.checkAccount(ctx)
}

func (s byReference) Find(ctx context.Context, reference, account string) (direct.Matches, error) {
	list := s.newPages(values{"reference": textValue(reference), "account": textValue(account)})
	var matches direct.Matches
	var objects providers.Objects
	var chains chains
	var err error
	for !list.done && err == nil && matches.Gap == "" {
		if list.count == maxPages {
			err = fmt.Errorf("more than %d pages come for this reference; it does not name one effect", maxPages)
			break
		}
		var items []item
		items, err = list.read(ctx)
		for _, found := range items {
			if s.Fields.Reference == "" {
				found.Reference = reference
			}
			// Whose it is cannot be told, so it may be this dossier's.
			err = cmp.Or(err, found.noReference)
			if found.Evidence != providers.Ignored && s.showsALooseFilter(found, reference, len(items)) {
				matches.Gap = `the provider answers with other references, so the list may be partial; check the filter in "url"`
			}
			chains.note(found)
			objects.Add(found.Effect)
		}
	}
	matches.Objects = chains.fold(objects.List())
	matches.Until = list.until
	return matches, err
}

// showsALooseFilter reports whether an item shows that the provider ignores the filter or, where pages are not
// followed, applies it loosely enough to fill a page and push the match off it.
func (s byReference) showsALooseFilter(found item, reference string, onPage int) bool {
	if found.Reference == reference || found.Reference == "" {
		return false
	}
	isRelated := strings.Contains(strings.ToLower(found.Reference), strings.ToLower(reference)) ||
		lookalike.Rules{}.Near(reference, found.Reference)
	return !isRelated || (s.Next == "" && onPage >= smallestPage)
}

func (s byReference) Get(ctx context.Context, id, account string) (dossier.Effect, bool, error) {
	if s.byID == nil {
		return dossier.Effect{}, false, nil
	}
	return s.get(ctx, id, values{"account": textValue(account)})
}
