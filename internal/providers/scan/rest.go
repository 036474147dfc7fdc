package scan

import (
	"context"
	"slices"
)

// need is time that a reference lacks: from a date up to the entry's listedFrom.
type need struct {
	reference string
	from      int64
}

// accountStart is the from of a need that has no bound.
const accountStart = 0

// coverTheRest covers the time outside the windows and the newest period, by list or by search.
func (l *look) coverTheRest(ctx context.Context) error {
	searchable, unsearchable, someUnpaid := l.needs()
	if someUnpaid {
		if err := l.checkTags(ctx); err != nil {
			return err
		}
	}
	if err := l.listNeeds(ctx, unsearchable); err != nil {
		return err
	}
	searchable, err := l.listInsteadOfSearching(ctx, searchable)
	if err != nil || len(searchable) == 0 {
		return err
	}
	if err := l.searchNeeds(ctx, searchable); err != nil {
		return err
	}
	if l.searcher == nil {
		// The provider has just said that it offers no search, which changes what is needed.
		return l.coverTheRest(ctx)
	}
	return l.refresh(ctx)
}

// needs lists what is still to be covered.
func (l *look) needs() (searchable, unsearchable []need, someUnpaid bool) {
	for q := range l.each {
		e := l.entry(q.Reference)
		paid := l.isPaid(q)
		someUnpaid = someUnpaid || !paid
		canSearch := l.canSearch(q.Reference)
		lacks := need{reference: q.Reference, from: l.ownFrom(q)}
		if canSearch && !paid {
			lacks.from = accountStart
		}
		switch {
		case e.searched || e.listedFrom <= lacks.from+seconds(clockSlack):
		case canSearch:
			searchable = append(searchable, lacks)
		default:
			unsearchable = append(unsearchable, lacks)
		}
	}
	return searchable, unsearchable, someUnpaid
}

// lacking is the time that the needs lack together, and that this look has not listed.
func (l *look) lacking(needs []need) []Span {
	spans := make([]Span, 0, len(needs))
	for _, n := range needs {
		if listedFrom := l.entry(n.reference).listedFrom; n.from < listedFrom {
			spans = append(spans, Span{From: n.from, To: listedFrom - 1})
		}
	}
	l.listed = merge(l.listed)
	return subtract(merge(spans), l.listed)
}

func (l *look) markListed(needs []need) {
	for _, n := range needs {
		e := l.entry(n.reference)
		e.listedFrom = min(e.listedFrom, n.from)
	}
}

func (l *look) listNeeds(ctx context.Context, needs []need) error {
	if err := l.list(ctx, l.lacking(needs)...); err != nil {
		return err
	}
	l.markListed(needs)
	return nil
}

// listInsteadOfSearching meets the needs that take fewer requests by list, and returns the others. It tries all of
// them, which lists back to the account's start, and then those of the paid dossiers alone.
func (l *look) listInsteadOfSearching(ctx context.Context, needs []need) ([]need, error) {
	var paid, unpaid []need
	for _, n := range needs {
		if n.from == accountStart {
			unpaid = append(unpaid, n)
		} else {
			paid = append(paid, n)
		}
	}
	// An account that has already shown more other objects than the searches would cost has a longer past still.
	busy := l.unasked > len(needs)/SearchBatch*l.provider.PageSize
	if len(unpaid) > 0 && !busy {
		if listed, err := l.listNeedsIfCheap(ctx, needs); listed || err != nil {
			return nil, err
		}
	}
	if listed, err := l.listNeedsIfCheap(ctx, paid); listed || err != nil {
		return unpaid, err
	}
	return needs, nil
}

func (l *look) listNeedsIfCheap(ctx context.Context, needs []need) (bool, error) {
	spans := l.lacking(needs)
	// Each span costs a request, even if it is empty.
	budget := len(needs)/SearchBatch - len(spans)
	if len(spans) > 0 && budget < 0 {
		return false, nil
	}
	listed, err := l.listIfCheap(ctx, spans, nil, budget)
	if listed {
		l.markListed(needs)
	}
	return listed, err
}

// searchNeeds searches for the references, and lists the time that a search may not show yet.
func (l *look) searchNeeds(ctx context.Context, needs []need) error {
	references := make([]string, len(needs))
	for i := range needs {
		references[i] = needs[i].reference
		needs[i].from = l.now() - searchLag
	}
	if err := l.listNeeds(ctx, needs); err != nil {
		return err
	}
	slices.Sort(references)
	return l.search(ctx, slices.Compact(references))
}
