package scan

import (
	"context"
	"maps"
	"slices"
)

// All in seconds.
const (
	// searchLag is how far back a search is not believed to be complete.
	searchLag = 2 * 3600
	// appearsWithin is how long after its creation date an object may first show in a list.
	appearsWithin = 30
	// A repeated look reaches back at least minOverlap, and up to maxOverlap while that is free.
	minOverlap, maxOverlap = 1, 300
	// clockSlack is the error of a reading of the provider's clock.
	clockSlack = 5
)

// cheapSearches is how many requests are spent on searches that are not needed, because they may
// show an effect from before the first try. A large preview does without, and a replay's waves make up for it.
const cheapSearches = 5

// cover reads all that the look needs, and moves the account's marks if nothing failed.
func (l *look) cover(ctx context.Context) error {
	slices.Sort(l.fresh)
	l.fresh = slices.Compact(l.fresh)
	now := l.now()
	spans := make([]Span, 0, len(l.fresh)+3)
	oldest := now - maxOverlap
	for _, reference := range l.fresh {
		window := l.entry(reference).window
		spans = append(spans, window)
		oldest = min(oldest, window.From)
	}
	if len(l.fresh) > 0 {
		if l.provider.Ranged {
			oldest = max(oldest, now-searchLag)
		}
		spans = append(spans, Span{oldest, Open})
	}
	if l.began != 0 {
		spans = append(spans, Span{l.resume(), Open})
	}
	spans = merge(spans)
	recent := spans[len(spans)-1]
	older := spans[:len(spans)-1]

	if len(older) > 0 {
		if err := l.coverOlder(ctx, older, recent.From-1); err != nil {
			return err
		}
	}
	if len(l.unsearched) <= cheapSearches*SearchBatch {
		slices.Sort(l.unsearched)
		l.search(ctx, slices.DeleteFunc(slices.Compact(l.unsearched), func(reference string) bool { return l.entry(reference).searched }))
	}
	if err := l.coverRecent(ctx, recent); err != nil {
		return err
	}
	for _, reference := range l.fresh {
		l.entry(reference).covered = true
	}
	if l.began == 0 {
		l.began = now
	}
	l.through = now
	return nil
}

// resume is where a repeated look starts.
func (l *look) resume() int64 {
	from := min(l.through, l.now(), max(l.tried, l.settled)) - minOverlap
	for room := l.provider.PageSize/2 - l.traffic[from]; from > l.through-maxOverlap; from-- {
		room -= l.traffic[from-1]
		if room < 0 {
			break
		}
	}
	return from
}

// coverRecent lists through to now. In a busy account the overlap between looks is too short for an
// object that appears late, so each stretch of time is listed once more when it has settled.
func (l *look) coverRecent(ctx context.Context, recent Span) error {
	settled := l.now() - appearsWithin
	counts := map[int64]int{}
	err := l.list(ctx, recent, func(created int64) {
		if created >= l.now()-maxOverlap {
			counts[created]++
		}
	})
	if err != nil {
		return err
	}
	maps.DeleteFunc(l.traffic, func(second int64, _ int) bool { return second >= recent.From || second < l.now()-maxOverlap })
	maps.Copy(l.traffic, counts)
	if l.began != 0 && recent.From > l.settled {
		if settled-l.settled < appearsWithin {
			return nil
		}
		if err := l.list(ctx, Span{l.settled, settled}, nil); err != nil {
			return err
		}
	}
	l.settled = settled
	return nil
}

// coverOlder reads from the oldest window up to until. It lists all of that time, unless the gaps
// between the windows prove to cost more than searching and listing each window apart.
func (l *look) coverOlder(ctx context.Context, windows []Span, until int64) error {
	gaps := until - windows[0].From + 1
	for _, window := range windows {
		gaps -= window.To - window.From + 1
	}
	// Later references fall wholly in what is listed anyway.
	references := slices.DeleteFunc(slices.Clone(l.fresh), func(reference string) bool { return l.entry(reference).window.From > until })
	budget := int64((len(references)/SearchBatch + len(windows)) * l.provider.PageSize)

	var wasted int64
	sample := Span{Open, 0}
	whole := &walk{span: Span{windows[0].From, until}, seen: func(created int64) {
		if !within(windows, created) {
			wasted++
			sample = Span{min(sample.From, created), max(sample.To, created)}
		}
	}}
	// A tenth of the budget is spent before a forecast is believed: one burst says little about a month.
	worthIt := func() bool {
		return wasted <= budget/10 || (wasted <= budget && wasted*gaps/(sample.To-sample.From+1)-wasted <= budget)
	}
	if err := l.walk(ctx, whole, worthIt); err != nil || whole.done {
		return err
	}
	if !l.search(ctx, references) {
		return l.walk(ctx, whole, nil)
	}
	for _, window := range windows {
		if err := l.list(ctx, window, nil); err != nil {
			return err
		}
	}
	return nil
}

// relist reads stale objects by listing, for as long as that takes fewer requests than asking for each.
func (l *look) relist(ctx context.Context) error {
	before := len(l.stale)
	if before < 3 {
		return nil
	}
	w := &walk{span: Span{Open, 0}}
	for _, last := range l.stale {
		w.span = Span{min(w.span.From, last.created), max(w.span.To, last.created)}
	}
	return l.walk(ctx, w, func() bool { return len(l.stale) > 0 && w.pages <= before-len(l.stale) })
}
