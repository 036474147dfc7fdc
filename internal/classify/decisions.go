package classify

import (
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// This file says what a person's decisions do to a verdict. When one stands is in dossier/standing.go.

// said holds the decisions that stand on a dossier. They add up.
type said struct {
	closing, produced *dossier.Decision
	absent, resume    bool
}

func decisionsOn(d *dossier.Dossier, p *Policy) said {
	if len(d.Past().Decisions) == 0 {
		return said{}
	}
	s := said{produced: d.Said(dossier.RulingProduced), resume: d.Said(dossier.RulingResume) != nil}
	if closing := d.Past().Closing(); d.Stands(closing) {
		s.closing = closing
	}
	if absent := d.Said(dossier.RulingAbsent); absent != nil {
		// An earlier release took "absent" while the try could still land.
		premature := absent.Version < 2 && absent.At.Before(d.LastTry.Add(p.QuietPeriod))
		s.absent = !premature && len(d.LostEffects()) == 0
	}
	return s
}

// weighDecisions lets a person's word fill a gap in the evidence. It never stands in for a provider that is away,
// whose last answer may have overruled it.
func (f *facts) weighDecisions() {
	unproven := f.evidence == "" || f.evidence == dossier.Inconclusive
	switch {
	case unproven && f.said.produced != nil:
		f.evidence = dossier.Produced
	case unproven && f.said.absent && len(LookAlikes(f.Dossier)) == 0:
		f.evidence = dossier.Absent
	case f.evidence == dossier.Reversed && len(f.effects) == 1 && f.overruled():
		f.evidence = dossier.Produced // as after a dispute that was won
	}
}

// vouchedFor reports whether a person has said that this very effect is the dossier's.
func (f *facts) vouchedFor(effect dossier.Effect) bool {
	return f.said.produced != nil && f.said.produced.ExternalID == effect.ID
}

// overruled reports whether a person has seen the effect as the provider shows it now, and said that it counts.
func (f *facts) overruled() bool { return f.said.produced != nil && f.said.produced.Vouches() }

func closedByDecision(f *facts) string {
	if isDisownedOrphan(f.Dossier) {
		return f.past.Last(dossier.RulingNotOurs).Author + " said that it is not ours."
	}
	// Only the provider can say that nothing has happened since.
	if f.said.closing == nil || f.Answer.Failed() {
		return ""
	}
	return fmt.Sprintf("%s closed it with the decision %q.", f.said.closing.Author, f.said.closing.Ruling)
}

// decisionLapsed keeps the lapse of a decision from making a dossier replayable, or from recording as paid an order
// that a person had given up.
func decisionLapsed(f *facts) string {
	if closing := f.past.Closing(); closing != nil && !f.recordedSuccess() {
		return fmt.Sprintf("%s closed it with the decision %q, and its facts have changed since.", closing.Author, closing.Ruling)
	}
	if produced := f.past.Last(dossier.RulingProduced); produced != nil && !f.done() && len(f.effects) == 0 {
		return produced.Author + " checked that the effect exists, and its facts have changed since."
	}
	return ""
}

// recordedSuccess reports whether the application has finished the dossier by itself.
func (f *facts) recordedSuccess() bool { return f.State() == dossier.Succeeded && len(f.Failed) == 0 }

// lostEffect is the conflict between the journal, which has seen an effect, and a provider that does not show it.
func lostEffect(f *facts) string {
	lost := f.LostEffects()
	// A provider that proves nothing contradicts nobody.
	if len(lost) == 0 || f.policy.Local || (len(f.effects) == 0 && f.done()) {
		return ""
	}
	return "The journal knows of effect " + strings.Join(lost, ", ") + ", which the provider does not show now."
}

// mayBeRunning is a doubt that neither time nor a decision lifts: only the row can.
func mayBeRunning(f *facts) string {
	return because(!f.policy.Local && f.State() == dossier.InProgress && !f.Intention.HasUpdatedAt,
		"It is in progress with no updated_at, so a try may be running now.")
}

// MayStillLand says why a try can still have an effect, so that nobody can know yet that it had none, or returns "".
func MayStillLand(d *dossier.Dossier, p *Policy, at time.Time) string {
	f := gather(d, Neighbours{}, p, at)
	for _, doubt := range []func(*facts) string{inFlight, tooRecent, mayBeRunning} {
		if why := doubt(f); why != "" {
			return why
		}
	}
	return ""
}

// openAfterClosing is Open for a dossier that a person has closed and not reopened.
func openAfterClosing(d *dossier.Dossier, p *Policy, at time.Time) bool {
	verdict := Classify(d, Neighbours{}, p, at)
	if verdict.Code == dossier.ClosedByDecision {
		return false
	}
	finishedSince := d.State() == dossier.Succeeded && len(d.Failed) == 0 && !d.Past().Unfinished
	return !finishedSince || verdict.Class != dossier.Converged
}

// EffectIsGuarded reports whether the row will say succeeded when a send for the rest of the work commits.
// Only that makes the application's handler skip the effect.
func EffectIsGuarded(d *dossier.Dossier, p *Policy) bool {
	return d.State() == dossier.Succeeded || (d.Intention != nil && p.WritesSucceeded)
}
