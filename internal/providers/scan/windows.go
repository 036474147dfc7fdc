package scan

import (
	"context"
	"maps"
)

// All in seconds.
const (
	// searchLag is how far back a search is not believed to be complete.
	searchLag = 2 * 3600
	// appearsWithin is how long after its creation date an object may first show in a list.
	appearsWithin = 30
	// A repeated look reaches back at least minOverlap, and up to maxOverlap while that is free.
	minOverlap = 1
	maxOverlap = 300
)

// listWindows lists the newest period and the windows of the fresh references, and moves the account's marks.
func (l *look) listWindows(ctx context.Context) error {
	for _, reference := range l.fresh {
		l.windows = append(l.windows, l.entry(reference).window)
	}
	l.windows = merge(l.windows)
	spans := merge(append([]Span{{From: l.newestFrom(), To: Open}}, l.windows...))
	newest := spans[len(spans)-1]
	older := spans[:len(spans)-1]

	traffic := map[int64]int{}
	l.startList(newest, &listing{each: func(page Page, first bool) {
		l.countTraffic(page, traffic)
		if first {
			l.tags.noteNewest(page)
		}
	}})
	if err := l.listOlder(ctx, older); err != nil {
		return err
	}
	maps.DeleteFunc(l.traffic, func(second int64, _ int) bool { return second >= newest.From || second < l.now()-maxOverlap })
	maps.Copy(l.traffic, traffic)
	if err := l.listSettled(ctx, newest); err != nil {
		return err
	}

	l.listed = merge(l.listed)
	for _, reference := range l.fresh {
		e := l.entry(reference)
		e.covered = true
		e.searched = false
		e.listedFrom = l.listed[len(l.listed)-1].From
	}
	l.fresh = nil
	if l.began == 0 {
		l.began = l.now()
	}
	l.through = l.now()
	l.shownUntil = l.until
	return nil
}

// newestFrom is the start of the period that is listed through to now.
func (l *look) newestFrom() int64 {
	from := int64(Open)
	if len(l.fresh) > 0 {
		from = min(l.earliest, l.now()-maxOverlap)
		if l.searcher != nil && l.provider.Ranged {
			from = max(from, l.now()-searchLag)
		}
	}
	if l.began != 0 {
		from = min(from, l.resume(), l.shownUntil)
	}
	return from
}

// resume is where a repeated look starts. It overlaps the last look for as long as that fits on half a page.
func (l *look) resume() int64 {
	from := min(l.through, l.now(), max(l.tried, l.settled)) - minOverlap
	room := l.provider.PageSize/2 - l.traffic[from]
	for from > l.through-maxOverlap {
		room -= l.traffic[from-1]
		if room < 0 {
			break
		}
		from--
	}
	return from
}

func (l *look) countTraffic(page Page, traffic map[int64]int) {
	for _, effect := range page.Effects {
		if created := effect.CreatedAt.Unix(); created >= l.now()-maxOverlap {
			traffic[created]++
		}
	}
}

// listOlder lists the windows, and finishes the lists that are under way. Each window costs a request at least, so
// in a quiet account it is cheaper to list straight through the time between them.
func (l *look) listOlder(ctx context.Context, windows []Span) error {
	if len(windows) > 1 {
		whole := hull(windows[0], windows[len(windows)-1])
		if _, err := l.listIfCheap(ctx, []Span{whole}, windows, len(windows)); err != nil {
			return err
		}
	}
	return l.list(ctx, windows...)
}

// listSettled lists a stretch of time once more when it has settled. In a busy account, the overlap between looks
// is too short for an object that appears late.
func (l *look) listSettled(ctx context.Context, newest Span) error {
	settled := l.now() - appearsWithin
	if l.began != 0 && newest.From > l.settled {
		if settled-l.settled < appearsWithin {
			return nil
		}
		if err := l.list(ctx, Span{From: l.settled, To: settled}); err != nil {
			return err
		}
	}
	l.settled = settled
	return nil
}
