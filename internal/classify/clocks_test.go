package classify

import (
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

func TestEachRuleTakesTheCautiousClock(t *testing.T) {
	at := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	policy := Policy{
		HasIntentions: true, SendsKey: true, Replays: true, ViaHTTP: true, MaxReplays: 3,
		QuietPeriod: 5 * time.Minute, StaleAfter: 15 * time.Minute, ConvergeWithin: 24 * time.Hour, KeyLifetime: 2 * time.Hour,
	}
	listed := &dossier.Coverage{At: at, Period: dossier.Period{From: at.AddDate(0, 0, -1), To: at}}
	unproven := &dossier.Coverage{At: at, Gap: "it cannot list"}
	for _, c := range []struct {
		name     string
		age      time.Duration
		state    dossier.State
		coverage *dossier.Coverage
		skew     time.Duration
		want     dossier.Code
	}{
		{"quiet on every clock", 6 * time.Minute, dossier.Unknown, listed, 0, dossier.EffectAbsent},
		{"quiet only on ours", 6 * time.Minute, dossier.Unknown, listed, -2 * time.Minute, dossier.TooRecent},
		{"quiet only on theirs", 4 * time.Minute, dossier.Unknown, listed, 2 * time.Minute, dossier.TooRecent},
		{"a small difference", 5*time.Minute + time.Second, dossier.Unknown, listed, -4 * time.Second, dossier.EffectAbsent},
		{"stale only on ours", 16 * time.Minute, dossier.InProgress, listed, -2 * time.Minute, dossier.InFlight},
		{"the key is young on every clock", 59 * time.Minute, dossier.Unknown, unproven, -2 * time.Minute, dossier.KeyProtected},
		{"the key is old on theirs", 59 * time.Minute, dossier.Unknown, unproven, 2 * time.Minute, dossier.Unverifiable},
	} {
		tried := at.Add(-c.age)
		d := &dossier.Dossier{
			ID:        dossier.ID{Key: "k"},
			Intention: &dossier.Intention{State: c.state, CreatedAt: tried, TouchedAt: tried, HasUpdatedAt: true, HasCommand: true},
			Answer:    dossier.Answer{Coverage: c.coverage},
			FirstTry:  tried,
			LastTry:   tried,
			Clocks:    dossier.Clocks{}.With(c.skew),
		}
		verdict := Classify(d, Neighbours{}, &policy, at)
		if verdict.Code != c.want {
			t.Errorf("%s: got %s, want %s", c.name, verdict.Code, c.want)
		}
		if verdict.Waiting() && !verdict.RetryAt.After(at) {
			t.Errorf("%s: retry_at %s is not in the future", c.name, verdict.RetryAt)
		}
	}
}
