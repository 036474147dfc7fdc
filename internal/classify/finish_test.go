package classify

import (
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

func TestWhatIsLeftOfAConfirmedEffect(t *testing.T) {
	at := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	tried := at.Add(-time.Hour)
	plain := []*dossier.Message{{FailedAt: tried.Add(-time.Minute)}}
	chained := []*dossier.Message{{FailedAt: tried.Add(-time.Minute), WorkLeft: "it has a chain"}}
	for _, c := range []struct {
		name    string
		finish  Finish
		state   dossier.State
		failed  []*dossier.Message
		history dossier.History
		want    dossier.Code
		owes    bool
	}{
		{"no finish", FinishByWrites, dossier.Unknown, plain, dossier.History{}, dossier.EffectConfirmed, false},
		{"not recorded", FinishByCall, dossier.Unknown, nil, dossier.History{}, dossier.EffectConfirmed, true},
		{"its message waits", FinishByCall, dossier.Succeeded, plain, dossier.History{}, dossier.EffectConfirmed, true},
		{"all done", FinishByCall, dossier.Succeeded, nil, dossier.History{}, dossier.EffectConfirmed, false},
		{"a call failed, whatever the row", FinishByCall, dossier.Succeeded, nil, dossier.History{FinishOwed: true, FinishTries: 2}, dossier.EffectConfirmed, true},
		{"too many calls failed", FinishByCall, dossier.Succeeded, nil, dossier.History{FinishOwed: true, FinishTries: 3}, dossier.FinishFailed, false},
		{"a call does not cover a chain", FinishByCall, dossier.Unknown, chained, dossier.History{}, dossier.PartlyHandled, false},
		{"a replay waits for succeeded", FinishByReplay, dossier.Unknown, chained, dossier.History{}, dossier.EffectConfirmed, true},
		{"a replay covers a chain", FinishByReplay, dossier.Succeeded, chained, dossier.History{}, dossier.WorkLeft, false},
		{"earlier replays do not count", FinishByReplay, dossier.Succeeded, plain, dossier.History{Replays: 3}, dossier.WorkLeft, false},
		{"nothing to replay", FinishByReplay, dossier.Unknown, nil, dossier.History{}, dossier.FinishFailed, false},
	} {
		policy := &Policy{HasIntentions: true, Replays: true, ViaQueue: true, MaxReplays: 3, MaxFinishes: 3, Finish: c.finish}
		d := &dossier.Dossier{
			ID:        dossier.ID{Key: "k"},
			Intention: &dossier.Intention{State: c.state, CreatedAt: tried, TouchedAt: tried, HasUpdatedAt: true},
			Failed:    c.failed,
			History:   &c.history,
			Answer:    dossier.Answer{Coverage: &dossier.Coverage{At: at}, Effects: []dossier.Effect{{ID: "pi_1", Evidence: dossier.Produced}}},
			FirstTry:  tried,
			LastTry:   tried,
		}
		verdict := Classify(d, Neighbours{}, policy, at)
		if owes := OwesFinish(d, policy, verdict); verdict.Code != c.want || owes != c.owes {
			t.Errorf("%s: got %s, owes %v", c.name, verdict.Code, owes)
		}
	}
}

func TestAFinishWaitsForTheLaterOfTheEffectAndTheLastTry(t *testing.T) {
	at := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	policy := &Policy{QuietPeriod: 5 * time.Minute}
	for _, c := range []struct{ tryAge, effectAge, want time.Duration }{
		{time.Hour, time.Hour, 0},
		{time.Minute, time.Hour, 4 * time.Minute},
		{time.Hour, 2 * time.Minute, 3 * time.Minute},
	} {
		d := &dossier.Dossier{LastTry: at.Add(-c.tryAge)}
		d.Answer.Effects = []dossier.Effect{{Evidence: dossier.Produced, CreatedAt: at.Add(-c.effectAge)}}
		if got := FinishWait(d, policy, at); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
