package httpjson

import (
	"context"
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/direct"
	"github.com/reprise/reprise/internal/providers/scan"
)

const (
	// usualPageSize only guides how far scan overlaps its lists.
	usualPageSize = 100
	// canaryPages bounds the search for a canary in a list.
	canaryPages = 100
)

// listing is the session of an address with {from}. scan decides what to list. This adds what the settings
// say of how far its answers can be trusted.
type listing struct {
	*caller
	scan    *scan.Session
	sources []*byDate
	chains  chains
	// canaries holds the date of each account's canary.
	canaries map[string]time.Time
}

func newListing(c *caller) *listing {
	l := &listing{caller: c, canaries: map[string]time.Time{}}
	scanned := scan.Provider{
		Open: l.open, Field: "the reference", Filtered: !c.Filter.IsZero(), PageSize: usualPageSize,
		Ranged: c.list.holds("to") || c.list.holds("to_unix"),
	}
	if !isJQ(c.Fields.Reference) {
		scanned.Field = c.Fields.Reference
	}
	if c.Absence != nil {
		scanned.Lag = time.Duration(c.Absence.Lag)
	}
	l.scan = scan.NewSession(scanned, c.link)
	return l
}

func (l *listing) open(account string) (scan.Source, error) {
	source := &byDate{listing: l, account: account, walks: map[string]*walk{}, dates: map[string]int64{}}
	l.sources = append(l.sources, source)
	if l.byID != nil {
		return byDateAndID{source}, nil
	}
	return source, nil
}

func (l *listing) LookUp(ctx context.Context, questions providers.Questions) providers.Answers {
	l.begin()
	answerTo := l.scan.LookUp(ctx, questions)
	for _, source := range l.sources {
		source.forgetWalks()
	}
	now := dossier.Clocks{}.With(l.Skew()).With(questions.DatabaseSkew).Latest(l.link.Now())
	gaps := map[string]*dossier.Coverage{}
	return func(i int) dossier.Answer {
		q := questions.At(i)
		answer := answerTo(i)
		answer.Effects = l.chains.fold(answer.Effects)
		if !answer.Reached() {
			return answer
		}
		// An object that is too young to show is not unknown.
		if to := answer.Coverage.Period.To; !to.IsZero() && q.LastTry.After(to) {
			answer.UnknownID = false
		}
		if gap := l.gap(q, now); gap != "" {
			if gaps[gap] == nil {
				gaps[gap] = &dossier.Coverage{At: answer.Coverage.At, Gap: gap}
			}
			answer.Coverage = gaps[gap]
		}
		return answer
	}
}

// gap says why even a whole list proves no absence for a question, or "".
func (l *listing) gap(q providers.Question, now time.Time) string {
	if l.Absence == nil {
		return direct.NoAbsence
	}
	start := q.FirstTry.Add(-time.Duration(l.Absence.ReachBack))
	canary := l.canaries[q.Account]
	switch horizon := l.Absence.Horizon(now); {
	case start.Before(horizon):
		return direct.BeyondRetention(horizon)
	case l.Absence.Retention == 0 && start.Before(canary):
		return direct.BeforeCanary(canary)
	}
	return ""
}

// findCanary returns the canary's date. A list cannot be asked for it, so it is tried as an id, and then
// looked for as a reference, from the newest object back.
func (s *byDate) findCanary(ctx context.Context) (time.Time, error) {
	canary := s.Absence.Canary
	if s.byID != nil {
		// An API may turn down what does not look like an id.
		object, known, err := s.byItsID(ctx, canary)
		if err == nil && known && object.Placement == dossier.Kept && object.Evidence != dossier.Unreachable {
			return object.CreatedAt, nil
		}
	}
	cursor := ""
	for range canaryPages {
		page, err := s.List(ctx, scan.Span{From: 0, To: scan.Open}, cursor)
		if err != nil {
			return time.Time{}, fmt.Errorf("the canary could not be looked up: %w", err)
		}
		for _, object := range page.Effects {
			if (object.Reference == canary || object.ID == canary) && object.Placement == dossier.Kept {
				return object.CreatedAt, nil
			}
		}
		cursor = page.Next
		if cursor == "" || len(page.Effects) == 0 {
			break
		}
	}
	return time.Time{}, fmt.Errorf("%w, which can also be an object's id", direct.MissingCanary(canary))
}
