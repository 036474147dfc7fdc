package daemon

import (
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/replicas"
)

// lookUps gives the minutes at which a dossier is asked about, with a pass every minute.
func lookUps(minutes int, verdict func(start, now time.Time) dossier.Verdict) (asked []int) {
	start := time.Unix(1_700_000_000, 0)
	r := &round{stored: map[dossier.ID]*replicas.LookUp{}}
	for minute := range minutes {
		c := &preview.Case{At: start.Add(time.Duration(minute) * time.Minute)}
		c.Verdict = verdict(start, c.At)
		if r.due(c) {
			asked = append(asked, minute)
			r.stored[c.ID] = nextLookUp(r.stored[c.ID], c)
		}
	}
	return asked
}

func TestLookUpsThinOutToHourlyThenDaily(t *testing.T) {
	asked := lookUps(4*24*60, func(_, _ time.Time) dossier.Verdict { return dossier.Verdict{Code: dossier.ProviderPending} })
	if !slices.Equal(asked[:8], []int{0, 1, 3, 9, 27, 81, 141, 201}) || !slices.Equal(asked[27:], []int{1401, 1461, 2901, 4341}) {
		t.Errorf("asked at %v", asked)
	}
}

func TestEndOfTheQuietPeriodEndsARest(t *testing.T) {
	asked := lookUps(14, func(start, now time.Time) dossier.Verdict {
		if quiet := start.Add(12 * time.Minute); now.Before(quiet) {
			return dossier.Verdict{Code: dossier.TooRecent, RetryAt: quiet}
		}
		return dossier.Verdict{Code: dossier.EffectAbsent}
	})
	if !slices.Equal(asked, []int{0, 1, 3, 9, 12, 13}) {
		t.Errorf("asked at %v", asked)
	}
}

func TestAbsentProviderIsAskedEveryFiveMinutes(t *testing.T) {
	asked := lookUps(3*24*60, func(_, _ time.Time) dossier.Verdict { return dossier.Verdict{Code: dossier.ProviderUnreachable} })
	if last := len(asked) - 1; asked[last]-asked[last-1] != 5 {
		t.Errorf("asked last at %v", asked[last-1:])
	}
}

func TestSilenceKeepsADoubleEffect(t *testing.T) {
	last := &replicas.LookUp{Answer: dossier.Answer{Effects: make([]dossier.Effect, 2)}}
	next := nextLookUp(last, &preview.Case{Verdict: dossier.Verdict{Code: dossier.ProviderUnreachable}})
	if len(next.Answer.Effects) != 2 || next.Answer.Reached() {
		t.Errorf("got %+v", next.Answer)
	}
}
