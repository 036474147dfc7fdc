package classify

import (
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

func TestALiveQueueOutOfSight(t *testing.T) {
	failed := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	const window = 10 * time.Minute
	expires := failed.Add(time.Hour)
	for name, c := range map[string]struct {
		history *dossier.History
		after   time.Duration
		until   time.Time
	}{
		"within the window of its last failure": {after: window - time.Second, until: failed.Add(window)},
		"at the end of that window":             {after: window},
		"until a hand-back has expired, and its retries are over": {
			history: &dossier.History{CopyExpires: expires},
			after:   time.Hour + window - time.Second,
			until:   expires.Add(window),
		},
		"after those": {history: &dossier.History{CopyExpires: expires}, after: time.Hour + window},
		"for the run that follows its own send": {
			history: &dossier.History{Sends: []dossier.Period{{From: failed}}},
			after:   time.Second,
		},
	} {
		d := &dossier.Dossier{
			ID:       dossier.ID{Flow: "payments", Key: "pay-1"},
			Failed:   []*dossier.Message{{FailedAt: failed}},
			History:  c.history,
			FirstTry: failed,
			LastTry:  failed,
		}
		policy := &Policy{Local: true, ConvergeWithin: 72 * time.Hour, LiveOutOfSight: true, RetryWindow: window}
		verdict := Classify(d, Neighbours{}, policy, failed.Add(c.after))
		inFlight := verdict.Code == dossier.InFlight
		if inFlight == c.until.IsZero() || (inFlight && !verdict.RetryAt.Equal(c.until)) {
			t.Errorf("%s: got %s until %v, want in-flight until %v", name, verdict.Code, verdict.RetryAt, c.until)
		}
	}
}
