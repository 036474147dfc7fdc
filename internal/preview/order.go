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
	before  []*Case // the nearest earlier dossiers that are open and not converged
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

// related adds the flows that "after" ties to these, either way, and puts earlier flows first.
func (s *Sources) related(flows []*Flow) []*Flow {
	tied := slices.Clone(flows)
	for i := 0; i < len(tied); i++ {
		for _, other := range s.Flows {
			linked := slices.Contains(tied[i].After, other.Name) || slices.Contains(other.After, tied[i].Name)
			if linked && !slices.Contains(tied, other) {
				tied = append(tied, other)
			}
		}
	}
	var sorted []*Flow
	var add func(*Flow)
	add = func(flow *Flow) {
		if !slices.Contains(sorted, flow) {
			for _, name := range flow.After {
				add(s.Flow(name))
			}
			sorted = append(sorted, flow)
		}
	}
	for _, flow := range tied {
		add(flow)
	}
	return sorted
}

func (c *Case) classifyAlone() {
	c.Open = classify.Open(&c.Dossier, &c.Flow.Policy, c.At)
	c.Verdict = classify.Classify(&c.Dossier, classify.Neighbours{}, &c.Flow.Policy, c.At)
}

type aggregate struct{ scope, name string }

// classify judges the cases. Those of an aggregate go in order, since each is a neighbour of the next.
func (v *View) classify(ctx context.Context, cases []*Case) error {
	chains := map[*Flow][]*Case{}
	for _, c := range cases {
		if c.Aggregate == "" {
			c.classifyAlone()
		} else {
			c.Open = classify.Open(&c.Dossier, &c.Flow.Policy, c.At)
			chains[c.Flow] = append(chains[c.Flow], c)
		}
	}
	// tails holds, by flow and aggregate's name, the last dossier of each scope that others must wait for.
	tails := map[string]map[string]map[string]*Case{}
	for _, flow := range v.related(flowsOf(cases)) {
		applied, err := v.applied(ctx, flow, chains[flow])
		if err != nil {
			return err
		}
		tails[flow.Name] = map[string]map[string]*Case{}
		slices.SortFunc(chains[flow], inSequence)
		for _, c := range chains[flow] {
			c.order = &order{}
			if c.Open {
				v.queueBehind(c, flow, tails)
			}
			neighbours := applied.neighbours(c)
			neighbours.Blocker = c.order.blocker
			c.Verdict = classify.Classify(&c.Dossier, neighbours, &flow.Policy, c.At)
			v.ordered[c.ID] = c
			if !c.Open || c.Verdict.Class == dossier.Converged {
				continue
			}
			for _, earlier := range c.order.before {
				earlier.order.after = append(earlier.order.after, c)
			}
			if tails[flow.Name][c.Aggregate] == nil {
				tails[flow.Name][c.Aggregate] = map[string]*Case{}
			}
			tails[flow.Name][c.Aggregate][c.Scope] = c
		}
	}
	return nil
}

// queueBehind puts c behind the tail of its aggregate in a flow, and in the flows that come before that one.
func (v *View) queueBehind(c *Case, flow *Flow, tails map[string]map[string]map[string]*Case) {
	for scope, tail := range tails[flow.Name][c.Aggregate] {
		// Flows need not scope their keys alike, so scopes part aggregates only within one flow.
		if (flow == c.Flow && scope != c.Scope) || slices.Contains(c.order.before, tail) {
			continue
		}
		c.order.before = append(c.order.before, tail)
		c.order.blocker = cmp.Or(c.order.blocker, tail.order.blocker)
		if tail.Verdict.Class != dossier.Replayable {
			c.order.blocker = cmp.Or(c.order.blocker, tail.Name())
		}
	}
	for _, name := range flow.After {
		v.queueBehind(c, v.Flow(name), tails)
	}
}

// inSequence orders by sequence where there is one, then by age.
func inSequence(a, b *Case) int {
	return cmp.Or(cmp.Compare(a.Sequence, b.Sequence), a.FirstTry.Compare(b.FirstTry), a.Compare(b.ID))
}
