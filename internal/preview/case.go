package preview

import (
	"slices"
	"time"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
)

// Case is a dossier with its verdict.
type Case struct {
	dossier.Dossier
	Verdict dossier.Verdict
	// Flow shadows the name of the flow, which is ID.Flow.
	Flow *Flow
	// At is when the look-up started.
	At time.Time
	// Open means that something still has to be done.
	Open bool
	// order is nil for a dossier that has no aggregate.
	order *order
	// bundle is nil for a dossier that shares no failed message.
	bundle *bundle
}

// Filter returns the cases that keep accepts.
func Filter(cases []*Case, keep func(*Case) bool) []*Case {
	var kept []*Case
	for _, c := range cases {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// Unreachable reports whether the case's look-up failed.
func (c *Case) Unreachable() bool { return c.Verdict.Code == dossier.ProviderUnreachable }

// Is reports whether the case is open and of this class.
func (c *Case) Is(class dossier.Class) bool { return c.Open && c.Verdict.Class == class }

// OwesFinish reports whether the case's effect is done, and its flow's "finish" has yet to follow.
func (c *Case) OwesFinish() bool { return classify.OwesFinish(&c.Dossier, &c.Flow.Policy, c.Verdict) }

// NeedsPerson reports whether neither a command nor time will settle the case.
func (c *Case) NeedsPerson() bool {
	return c.Is(dossier.ToFix) || (c.Is(dossier.ToArbitrate) && !c.Verdict.Waiting())
}

// mayBeOpen is true of an open dossier, and of one that a person closed lately: an effect that
// has appeared since would open it again.
func (c *Case) mayBeOpen() bool {
	if decision := c.Standing(); decision != nil && decision.Ruling.Closes() {
		return c.At.Sub(decision.At) < time.Duration(c.Flow.Lookback)
	}
	return classify.Open(&c.Dossier, &c.Flow.Policy, c.At)
}

func flowsOf(cases []*Case) []*Flow {
	var flows []*Flow
	for _, c := range cases {
		if !slices.Contains(flows, c.Flow) {
			flows = append(flows, c.Flow)
		}
	}
	return flows
}
