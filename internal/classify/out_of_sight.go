package classify

import (
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// unseenUntil is when a message with this key can no longer be waiting, or running, in a broker that cannot be
// looked into. It is zero where there is no such broker.
func (f *facts) unseenUntil() time.Time {
	unsettled := len(f.Failed) > 0 || f.past.Unfinished || (f.Intention != nil && !f.State().Final())
	// The run that follows its own send must see the result. To any other run, the dossier is held.
	beingFollowed := slices.ContainsFunc(f.past.Sends, func(send dossier.Period) bool { return send.To.IsZero() })
	if !unsettled || beingFollowed {
		return time.Time{}
	}
	latest := f.past.CopyExpires
	if f.policy.LiveOutOfSight && f.LastTry.After(latest) {
		latest = f.LastTry
	}
	if latest.IsZero() {
		return latest
	}
	return f.Clocks.Everywhere(latest.Add(f.policy.RetryWindow))
}

// mayBeOutOfSight is the part of in-flight for such a broker.
func mayBeOutOfSight(f *facts) string {
	until := f.unseenUntil()
	if !f.at.Before(until) {
		return ""
	}
	return "A retry or a hand-back may be in the broker, out of sight, until its retry_window ends at " +
		until.UTC().Format("2006-01-02 15:04:05Z") + "."
}
