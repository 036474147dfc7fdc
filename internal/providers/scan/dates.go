package scan

import (
	"time"

	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/lookalike"
)

const (
	// marginBefore a first try allows for an application whose clock is ahead of the provider's.
	marginBefore = lookalike.Margin
	// marginAfter a last try allows for a slow request, and for a clock that is behind.
	marginAfter = 15 * time.Minute
	// triesBeforeShown is how long a message's tries may have gone on before the first date that it shows.
	triesBeforeShown = time.Hour
	// clockSlack is the error of a reading of another clock.
	clockSlack = 5 * time.Second
)

// clocks puts the application's dates on the provider's clock. The application may agree with this machine, with the
// database or with the provider, so a span starts by the earliest reading and ends by the latest.
type clocks struct {
	// at is the start of the look, on this machine's clock.
	at time.Time
	// provider and database are how far those clocks are ahead of this machine's.
	provider, database time.Duration
}

// now is the start of the look, on the provider's clock.
func (c clocks) now() int64 { return c.at.Add(c.provider).Unix() }

// latest is the start of the look, on the clock that is furthest ahead.
func (c clocks) latest() time.Time {
	if ahead := max(c.provider, c.database); ahead > clockSlack {
		return c.at.Add(ahead)
	}
	return c.at
}

func (c clocks) early(t time.Time) int64 {
	return max(t.Add(min(0, c.provider, c.provider-c.database)).Unix(), 0)
}

func (c clocks) late(t time.Time) int64 {
	return max(t.Add(max(0, c.provider, c.provider-c.database)).Unix(), 0)
}

// firstKnownTry is the first try or, where that is only a guess, a little before the first date that is shown.
func firstKnownTry(q providers.Question) time.Time {
	if shown := q.FirstShown.Add(-triesBeforeShown); !q.FirstShown.IsZero() && shown.After(q.FirstTry) {
		return shown
	}
	return q.FirstTry
}

// window holds every moment at which a try that is known could have landed.
func (c clocks) window(q providers.Question) Span {
	first := firstKnownTry(q)
	end := c.late(q.LastTry.Add(max(marginAfter, q.QuietPeriod+marginBefore)))
	return Span{From: c.early(first.Add(-marginBefore)), To: max(end, c.late(first.Add(marginAfter)))}
}

// ownFrom is the start of a dossier's own time. It is before the window's if the first try is a guess.
func (c clocks) ownFrom(q providers.Question) int64 { return c.early(q.FirstTry.Add(-marginBefore)) }

func seconds(d time.Duration) int64 { return int64(d / time.Second) }
