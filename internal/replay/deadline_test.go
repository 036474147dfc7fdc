package replay

import (
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

func TestTheAuthorisationThatLapsesFirstGoesFirst(t *testing.T) {
	flow := &preview.Flow{Flow: &config.Flow{Provider: "stripe"}}
	now := time.Now()
	replayable := func(key string, age, left time.Duration) *preview.Case {
		c := &preview.Case{Flow: flow, Open: true, Verdict: dossier.Verdict{Class: dossier.Replayable}}
		c.Key = key
		c.Reference = key
		c.FirstTry = now.Add(-age)
		if left != 0 {
			c.Answer.Awaiting = &dossier.Effect{ExpiresAt: now.Add(left)}
		}
		return c
	}
	cases := []*preview.Case{
		replayable("recent", time.Hour, 0), replayable("old", 9*time.Hour, 0),
		replayable("lapses tomorrow", 8*time.Hour, 24*time.Hour), replayable("lapses soon", time.Hour, time.Hour),
	}
	var keys []string
	for _, c := range Choose(cases, Bounds{Limit: 3}).Cases {
		keys = append(keys, c.Key)
	}
	if want := []string{"lapses soon", "lapses tomorrow", "old"}; !slices.Equal(keys, want) {
		t.Errorf("%q, want %q", keys, want)
	}
}
