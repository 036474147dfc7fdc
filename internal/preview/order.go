package preview

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
)

// order is a dossier's place in its aggregate.
type order struct {
	before  []*Case // the nearest earlier dossiers that are open, and not converged or not finished
	after   []*Case
	blocker string // the earliest of those before it that cannot be replayed
}

// WaitsOn lists the nearest earlier dossiers of the aggregate that must be done first.
func (c *Case) WaitsOn() []*Case {
	if c.order == nil {
		return nil
	}
	return c.order.before
}

// Waiters lists up to limit dossiers that wait on this one, nearest first.
func (c *Case) Waiters(limit int) []*Case {
	if c.order == nil {
		return nil
	}
	found := []*Case{c}
	for i := 0; i < len(found) && len(found) <= limit; i++ {
		for _, next := range found[i].order.after {
			if !slices.Contains(found, next) {
				found = append(found, next)
			}
		}
	}
	return found[1:min(len(found), limit+1)]
}

// aggregate names an aggregate within a flow.
type aggregate struct{ scope, name string }

// lastOpen holds, for each aggregate of each flow, the latest dossier of each scope that others must wait for.
type lastOpen map[flowAggregate]map[string]*Case

type flowAggregate struct{ flow, name string }

// judgeInOrder classifies cases that have an aggregate. Each is a neighbour of the next.
func (v *View) judgeInOrder(ctx context.Context, cases []*Case) error {
	last := lastOpen{}
	for _, flow := range v.related(flowsOf(cases)) {
		chain := Filter(cases, func(c *Case) bool { return c.Flow == flow })
		progress, err := v.readProgress(ctx, flow, chain)
		if err != nil {
			return err
		}
		slices.SortFunc(chain, inSequence)
		for _, c := range chain {
			c.order = &order{}
			if classify.Open(&c.Dossier, &flow.Policy, c.At) {
				v.placeBehind(c, flow, last)
			}
			neighbours := progress.neighbours(c)
			neighbours.Blocker = c.order.blocker
			c.judge(neighbours)
			v.judged.put(c)
			if c.Open && (c.Verdict.Class != dossier.Converged || c.OwesFinish()) {
				last.add(c)
			}
		}
	}
	return nil
}

func (l lastOpen) add(c *Case) {
	for _, earlier := range c.order.before {
		earlier.order.after = append(earlier.order.after, c)
	}
	key := flowAggregate{c.Flow.Name, c.Aggregate}
	if l[key] == nil {
		l[key] = map[string]*Case{}
	}
	l[key][c.Scope] = c
}

// placeBehind makes c wait for its aggregate's last open dossier in a flow, and in the flows that come before that one.
func (v *View) placeBehind(c *Case, flow *Flow, last lastOpen) {
	for scope, earlier := range last[flowAggregate{flow.Name, c.Aggregate}] {
		// Flows need not scope their keys alike, so scopes part aggregates only within one flow.
		otherScope := flow == c.Flow && scope != c.Scope
		if otherScope || slices.Contains(c.order.before, earlier) {
			continue
		}
		c.order.before = append(c.order.before, earlier)
		c.order.blocker = cmp.Or(c.order.blocker, earlier.order.blocker)
		if earlier.Verdict.Class != dossier.Replayable {
			c.order.blocker = cmp.Or(c.order.blocker, earlier.Name())
		}
	}
	for _, name := range flow.After {
		v.placeBehind(c, v.Flow(name), last)
	}
}

// inSequence orders by sequence where there is one, then by age.
func inSequence(a, b *Case) int {
	return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), a.FirstTry.Compare(b.FirstTry), a.Compare(b.ID))
}
