// Package classify gives a dossier its verdict. It does no I/O and reads no clock.
package classify

import (
	"regexp"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// Policy is what classification needs to know about a flow.
type Policy struct {
	Local, HasIntentions, SendsKey          bool
	QuietPeriod, StaleAfter, ConvergeWithin time.Duration
	KeyLifetime                             time.Duration // the provider's
	Retention                               time.Duration // the intentions'
	// LiveOutOfSight says that a live queue cannot be looked into. A message may then be there for RetryWindow after a try.
	LiveOutOfSight bool
	RetryWindow    time.Duration
	// WritesSucceeded says that the flow may move an intention to succeeded.
	WritesSucceeded      bool
	Final, Indeterminate []*regexp.Regexp
	// ByParent says that the provider finds a refund only through the payment that it gives back.
	ByParent bool
	// ProviderIndeterminate adds the errors that the provider itself knows to be so. It may be nil.
	ProviderIndeterminate func(text string) bool
	// Replays says that the flow has a "replay". With neither ViaQueue nor ViaHTTP, it is by command.
	Replays, ViaQueue, ViaHTTP bool
	Finish                     Finish
	// MaxFinishes is max_replays, which has a default even where nothing is replayed.
	MaxFinishes int
	// Unsendable says why a dossier's own values cannot go into the replay's call, or returns "". It may be nil.
	Unsendable func(*dossier.Dossier) string
	MaxReplays int
}

// IsIndeterminate reports whether an effect can still appear after this error.
func (p *Policy) IsIndeterminate(text string) bool {
	return Matches(p.Indeterminate, text) || (p.ProviderIndeterminate != nil && p.ProviderIndeterminate(text))
}

// Neighbours is what the rest of a dossier's aggregate shows.
type Neighbours struct {
	// Blocker names an earlier open dossier that is neither replayable nor converged.
	Blocker string
	// Applied means that the aggregate has applied this sequence or a later one.
	Applied bool
	// LaterApplied means that something that comes after this dossier has been applied.
	LaterApplied bool
	// MaybeOvertaken means that a later sequence has been applied, but perhaps in another scope.
	MaybeOvertaken bool
}

// askAgainAfter is the retry_at of a verdict that has no date of its own.
const askAgainAfter = time.Minute

// Classify returns the verdict of the first row of the table that matches, for a look-up that started at at.
func Classify(d *dossier.Dossier, n Neighbours, p *Policy, at time.Time) dossier.Verdict {
	f := gather(d, n, p, at)
	for _, row := range table {
		why := row.when(f)
		if why == "" {
			continue
		}
		verdict := dossier.Verdict{Class: row.Class, Code: row.Code, Evidence: f.evidence, Why: why}
		if row.Waits && f.mayWait() {
			verdict.RetryAt = f.retryAt(row.Code)
		}
		return verdict
	}
	// Doubt is never replayable.
	return dossier.Verdict{Class: dossier.ToArbitrate, Code: dossier.Unverifiable, Evidence: f.evidence,
		Why: "The facts fit no rule."}
}

// mayWait reports whether time still gets its chance, before a person is needed.
func (f *facts) mayWait() bool {
	// However old it is, a closed dossier that cannot be watched just now needs no person. Nor does a young effect.
	return f.at.Sub(f.LastTry) < f.policy.ConvergeWithin || f.said.closing != nil || aboutToBeRecorded(f) != ""
}

func (f *facts) retryAt(code dossier.Code) time.Time {
	switch {
	case code == dossier.TooRecent:
		return f.Clocks.Everywhere(f.quietUntil())
	case code != dossier.InFlight || len(f.Live) > 0 || f.past.HeldBy != "" || inOtherFlow(f) != "":
		break
	case mayBeOutOfSight(f) != "":
		return f.unseenUntil()
	case aboutToBeRecorded(f) != "":
		return f.recordingUntil()
	default:
		return f.Clocks.Everywhere(f.Intention.TouchedAt.Add(f.policy.StaleAfter))
	}
	return f.at.Add(askAgainAfter)
}

// Open reports whether a dossier still needs something done.
func Open(d *dossier.Dossier, p *Policy, at time.Time) bool {
	switch {
	case d.Past().Closing() != nil:
		return openAfterClosing(d, p, at)
	case len(d.Failed) > 0 || (d.History != nil && (d.History.Unfinished || d.History.HeldBy != "")):
		return true
	case d.IsOrphan():
		return orphanIsOpen(d, p)
	case d.Intention == nil:
		return false
	case d.LooksAbandoned() && d.Answer.Reached() && len(Effects(d)) == 0:
		return false
	case d.Past().SupersededAt.After(d.Intention.TouchedAt):
		return false // reconcile has done all that it may: it leaves such a row's state alone
	case d.State() == dossier.InProgress:
		return d.Invalid != "" || !fresh(d, p, at)
	}
	return !d.State().Final()
}

func fresh(d *dossier.Dossier, p *Policy, at time.Time) bool {
	return d.State() == dossier.InProgress && d.Clocks.Earliest(at).Before(d.Intention.TouchedAt.Add(p.StaleAfter))
}
