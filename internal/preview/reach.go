package preview

import (
	"context"
	"math"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview/join"
)

// reach is how far a second look goes beyond its own cases, into their aggregates.
//
// A replay sends the dossiers of an aggregate one at a time. If each look read the whole aggregate, 10,000 dossiers would
// cost 100 times as much as 1,000. But a dossier waits only for those before it. So once an aggregate has been judged
// whole, a look under InWaves reads only the earlier dossiers, and the messages that have come since.
type reach struct {
	// flows are the cases' flows and, if the cases have aggregates, the flows that "after" ties to them.
	flows      []*Flow
	aggregates join.Names
	// neighbours are the dossiers within reach that were open at an earlier look.
	neighbours []*Case
	// upTo is nil when the aggregates are read whole.
	upTo *intentions.Bound
}

func (v *View) reachOf(ctx context.Context, cases []*Case) (reach, error) {
	r := reach{flows: flowsOf(cases), aggregates: join.Names{}}
	ordered := Filter(cases, func(c *Case) bool { return c.Aggregate != "" })
	if len(ordered) == 0 {
		return r, nil
	}
	for _, c := range ordered {
		r.aggregates.Add(c.Aggregate)
	}
	r.flows = v.related(r.flows)
	isNew := func(c *Case) bool { return !v.judgedWhole[flowAggregate{c.Flow.Name, c.Aggregate}] }
	if v.inWaves && len(r.flows) == 1 && !slices.ContainsFunc(ordered, isNew) {
		var err error
		r.upTo, err = boundAt(ctx, r.flows[0], ordered)
		if err != nil {
			return r, err
		}
	}
	last := slices.MaxFunc(ordered, inSequence)
	for _, flow := range r.flows {
		for name := range r.aggregates {
			for known := range v.judged.openIn(flowAggregate{flow.Name, name}) {
				if r.upTo != nil && inSequence(known, last) > 0 {
					break
				}
				r.neighbours = append(r.neighbours, known)
			}
		}
	}
	return r, nil
}

// boundAt gives the place of some cases of a flow in the order of its intentions, or nil when the database cannot tell it.
func boundAt(ctx context.Context, flow *Flow, cases []*Case) (*intentions.Bound, error) {
	bound := &intentions.Bound{Column: "created_at"}
	if flow.Records == nil {
		return bound, nil // there are no intentions to bound
	}
	bySequence := cases[0].HasSequence
	if bySequence {
		bound.Column = "sequence"
		bound.First = math.MaxInt64
		bound.Last = math.MinInt64
	}
	for _, c := range cases {
		if c.Intention == nil || c.Invalid != "" || c.HasSequence != bySequence || c.Intention.HasSequence != bySequence {
			return nil, nil
		}
		bound.Keys = append(bound.Keys, c.Intention.Key)
		bound.First = min(bound.First, c.Intention.Sequence)
		bound.Last = max(bound.Last, c.Intention.Sequence)
	}
	if canOrder, err := flow.Records.CanOrderBy(ctx, bound.Column); !canOrder {
		return nil, err
	}
	return bound, nil
}

// readIntentions files the unfinished intentions of the aggregates that are within reach.
func (r reach) readIntentions(ctx context.Context, flow *Flow, joined *join.Join) error {
	if r.upTo == nil || flow.Records == nil {
		return joined.Read(ctx, "aggregate", r.aggregates, intentions.Unfinished)
	}
	var earlier []*dossier.Intention
	err := flow.Records.UnfinishedUpTo(ctx, r.aggregates.List(), *r.upTo, func(in *dossier.Intention) {
		earlier = append(earlier, in)
	})
	joined.AddRead(slices.Values(earlier))
	return err
}

// newRowsIn lists the aggregates' rows in a queue, less those whose dossiers are known to be neighbours or too late.
func (r reach) newRowsIn(q *queueCache) []string {
	if r.upTo == nil {
		return q.index().find(r.aggregates)
	}
	var ids []string
	for name := range r.aggregates {
		ids = q.index().appendAfter(ids, name, q.judgedUpTo[flowAggregate{r.flows[0].Name, name}])
	}
	// A live message may have made no open dossier so far.
	for id, row := range q.live {
		if row.binding != nil {
			ids = append(ids, id)
		}
	}
	return distinct(ids)
}

// rowsIn lists the rows of a queue that a look at the cases would use. Some may be gone, or have come back.
func (r reach) rowsIn(q *queueCache, cases []*Case) []string {
	names := join.Names{}
	for _, c := range slices.Concat(cases, r.neighbours) {
		names.Add(c.Name())
		names.Add(c.Reference)
		if c.Intention != nil {
			names.Add(c.Intention.Match)
		}
	}
	bundles := map[*bundle]bool{}
	for _, c := range cases {
		if !bundles[c.bundle] {
			bundles[c.bundle] = true
			for _, item := range c.Bundle() {
				names.Add(item.Name())
			}
		}
	}
	return distinct(append(q.index().find(names), r.newRowsIn(q)...))
}

// noteJudged records that every message within reach now belongs to a dossier that the view remembers.
func (v *View) noteJudged(r reach) {
	if !v.inWaves || len(r.flows) != 1 {
		return
	}
	flow := r.flows[0]
	for name := range r.aggregates {
		aggregate := flowAggregate{flow.Name, name}
		v.judgedWhole[aggregate] = true
		for _, binding := range flow.Bindings {
			cache := v.queues.byReader[binding.Reader]
			cache.judgedUpTo[aggregate] = cache.index().mark()
		}
	}
}
