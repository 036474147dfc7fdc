package classify

import (
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

const (
	// refusalSlack allows for providers that date in whole seconds, and for clocks slightly apart.
	refusalSlack = 5 * time.Second
	// predateSlack is how much older than the first try an effect must be to clearly predate it.
	predateSlack = 5 * time.Minute
)

// facts is a dossier with what the rows of the table share.
type facts struct {
	*dossier.Dossier
	Neighbours
	policy   *Policy
	past     *dossier.History
	at       time.Time
	said     said
	evidence dossier.Evidence
	effects  []dossier.Effect // those that are not refused
}

func gather(d *dossier.Dossier, n Neighbours, p *Policy, at time.Time) *facts {
	f := &facts{Dossier: d, Neighbours: n, policy: p, past: d.Past(), at: at, said: decisionsOn(d, p), effects: Effects(d)}
	f.evidence = Evidence(d, p)
	f.weighDecisions()
	return f
}

// Evidence concludes what the provider's answer shows. It is "" in a local flow.
func Evidence(d *dossier.Dossier, p *Policy) dossier.Evidence {
	switch {
	case p.Local:
		return ""
	case !d.Answer.Reached():
		return dossier.Unreachable
	}
	if effects := Effects(d); len(effects) > 0 {
		weightiestFirst := []dossier.Evidence{dossier.Reversed, dossier.Pending, dossier.Produced}
		if duplicated(d, effects) {
			// These are no parts of a whole, which would wait for its last.
			weightiestFirst = []dossier.Evidence{dossier.Reversed, dossier.Produced, dossier.Pending}
		} else if slices.ContainsFunc(effects, notUnderstood) {
			return dossier.Unreachable
		}
		for _, evidence := range weightiestFirst {
			if slices.ContainsFunc(effects, func(e dossier.Effect) bool { return e.Evidence == evidence }) {
				return evidence
			}
		}
		return dossier.Unreachable
	}
	switch {
	case len(LookAlikes(d)) > 0:
		return dossier.Inconclusive
	case len(d.LostEffects()) > 0:
		return dossier.Inconclusive // an effect that was seen once is never absent
	case len(refusals(d)) > 0:
		return dossier.Refused
	case covered(d, p) && !rowWasDeleted(d):
		return dossier.Absent
	}
	return dossier.Inconclusive
}

func notUnderstood(e dossier.Effect) bool {
	return e.Evidence != dossier.Reversed && e.Evidence != dossier.Pending && e.Evidence != dossier.Produced
}

// refusals lists the refusals that can belong to this dossier's tries, or that can still turn into a success.
func refusals(d *dossier.Dossier) []dossier.Effect {
	return slices.DeleteFunc(slices.Clone(d.OwnEffects()), func(e dossier.Effect) bool {
		return e.Evidence != dossier.Refused || (e.Final && predates(e, d, refusalSlack))
	})
}

// predates reports whether an object is too old to be the dossier's. One that the intention names never is.
func predates(e dossier.Effect, d *dossier.Dossier, slack time.Duration) bool {
	return !d.Stores(e) && !e.CreatedAt.IsZero() && e.CreatedAt.Before(d.FirstTry.Add(-slack))
}

// covered reports whether the look-up would have seen the effect of any try.
func covered(d *dossier.Dossier, p *Policy) bool {
	coverage := d.Answer.Coverage
	until := d.LastTry
	if coverage.Fixed {
		until = until.Add(p.QuietPeriod)
	}
	return coverage.Gap == "" && !d.NoReference && !coverage.Period.To.IsZero() &&
		!coverage.Period.From.After(d.FirstTry) && !coverage.Period.To.Before(until)
}

// FinallyRefused reports whether the provider has refused every try for good, and can hide no success.
func FinallyRefused(d *dossier.Dossier, p *Policy) bool {
	return Evidence(d, p) == dossier.Refused && covered(d, p) &&
		!slices.ContainsFunc(refusals(d), func(e dossier.Effect) bool { return !e.Final })
}

// quietUntil is when the last try can no longer land, or be hidden by the provider's lag.
func (f *facts) quietUntil() time.Time {
	until := f.LastTry.Add(f.policy.QuietPeriod)
	if c := f.Answer.Coverage; c != nil && !c.Fixed && !c.Period.To.IsZero() {
		until = until.Add(max(0, c.At.Sub(c.Period.To)))
	}
	return until
}

// keyProtected reports whether the provider is certain to recognise the key. A queued message
// may wait past the key's life, and without a creation date the key counts as forgotten.
func (f *facts) keyProtected() bool {
	if coverage := f.Answer.Coverage; coverage != nil && coverage.Suspect {
		return false
	}
	if slices.ContainsFunc(f.Failed, func(m *dossier.Message) bool { return m.KeyAsSpelt != "" }) {
		return false // the provider knows the message's spelling, and a replay would send the row's
	}
	return f.policy.SendsKey && f.policy.ViaHTTP && f.Intention != nil && f.age() < f.policy.KeyLifetime/2
}

// age is the time since the first try, on the clock that makes it longest.
func (f *facts) age() time.Duration { return f.Clocks.Latest(f.at).Sub(f.FirstTry) }

// done reports whether the effect is known to have happened.
func (f *facts) done() bool { return f.evidence == dossier.Produced || f.succeededLocally() }

func (f *facts) succeededLocally() bool {
	return f.State() == dossier.Succeeded && (f.policy.Local || f.evidence == dossier.Inconclusive)
}
