package classify

import (
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// Finish is how a flow has the application do what follows a confirmed effect.
type Finish int

// The ways of finishing.
const (
	// FinishByWrites is a flow whose "writes" are all there is to do.
	FinishByWrites Finish = iota
	// FinishByCall is a command or a request of its own.
	FinishByCall
	// FinishByReplay is the handler itself, run again once the intention says succeeded.
	FinishByReplay
)

// OwesFinish reports whether a dossier that has this verdict still needs its flow's "finish".
func OwesFinish(d *dossier.Dossier, p *Policy, verdict dossier.Verdict) bool {
	isDone := verdict.Code == dossier.EffectConfirmed || verdict.Code == dossier.AlreadySucceeded
	return isDone && leftUnfinished(d, p)
}

// leftUnfinished reports, of a dossier whose effect is done, whether nothing shows that its handler got to the end.
func leftUnfinished(d *dossier.Dossier, p *Policy) bool {
	if p.Finish == FinishByWrites {
		return false
	}
	return d.State() != dossier.Succeeded || len(d.Failed) > 0 || d.Past().FinishOwed
}

// FinishWait is how much longer a call to "finish" has to wait, or 0. Until the effect and the last try
// are older than the quiet period, the application's own webhook may be on its way to do the same work.
func FinishWait(d *dossier.Dossier, p *Policy, at time.Time) time.Duration {
	if p.QuietPeriod == 0 {
		return 0
	}
	latest := d.LastTry
	for _, effect := range Effects(d) {
		if effect.CreatedAt.After(latest) {
			latest = effect.CreatedAt
		}
	}
	return max(0, latest.Add(p.QuietPeriod).Sub(d.Clocks.Earliest(at)))
}

func (f *facts) needsFinishing() bool {
	return f.done() && leftUnfinished(f.Dossier, f.policy)
}

func finishFailed(f *facts) string {
	if !f.needsFinishing() {
		return ""
	}
	if f.past.FinishTries >= f.policy.MaxFinishes {
		return fmt.Sprintf("The effect is done, but finishing failed %d times, and max_replays is %d.", f.past.FinishTries, f.policy.MaxFinishes)
	}
	if f.policy.Finish != FinishByReplay {
		return ""
	}
	why := noCommand(f)
	if why == "" {
		why = cannotRequeue(f)
	}
	return because(why != "", "The effect is done, but the handler cannot be run again to finish. "+why)
}

// workLeft waits for reconcile to write succeeded, which is what makes the handler skip the effect.
func workLeft(f *facts) string {
	return because(f.policy.Finish == FinishByReplay && f.needsFinishing() && f.State() == dossier.Succeeded,
		"The effect is done and recorded. The handler will skip it, and do the rest.")
}

// finishCovers reports whether the flow's "finish" will do the work that a message shows to be left.
// A replay runs the whole message. A call does only what its author had in mind.
func (f *facts) finishCovers() bool {
	return f.policy.Finish == FinishByReplay && f.done()
}
