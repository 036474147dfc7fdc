package preview

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview/join"
)

// Stub returns a case that holds only its id, for Refresh to fill in.
func (f *Flow) Stub(id dossier.ID) *Case {
	id.Flow = f.Name // the journal may have it under a former name
	return &Case{Dossier: dossier.Dossier{ID: id}, Flow: f}
}

// Refresh is the second look. It reads the cases' rows afresh, and returns their new judgement, in the same order.
// Those for which ask is true are put to the provider again; the others keep their answer. ask may be nil.
func (v *View) Refresh(ctx context.Context, cases []*Case, ask func(*Case) bool) ([]*Case, error) {
	b := v.newBatch()
	reach, err := v.reachOf(ctx, cases)
	if err != nil {
		return nil, err
	}
	fresh, err := v.reread(ctx, cases, reach)
	if err != nil {
		return nil, err
	}
	for _, old := range cases {
		if old.Flow.Local() || (ask != nil && ask(old)) {
			b.add(fresh[old.ID], wanted)
		} else {
			b.addAnswered(fresh[old.ID], wanted, old)
		}
		delete(fresh, old.ID)
	}
	for _, c := range fresh {
		b.addIfNeighbour(c)
	}
	b.ask(ctx)
	judged := make([]*Case, 0, len(cases))
	if err := b.judge(ctx, func(c *Case) { judged = append(judged, c) }); err != nil {
		return nil, err
	}
	v.noteJudged(reach)
	return judged, nil
}

// addIfNeighbour adds a case that may hold up others. It keeps its last answer while its rows stay the same.
func (b *batch) addIfNeighbour(c *Case) {
	c.At = b.started
	if c.roleIfUnwanted() != neighbour {
		return
	}
	known := b.view.judged.byID[c.ID]
	if known != nil && known.Answer.Reached() && known.Facts().Local == c.Facts().Local {
		b.addAnswered(c, neighbour, known)
	} else {
		b.add(c, neighbour)
	}
}

// reread assembles the cases anew, with their neighbours.
func (v *View) reread(ctx context.Context, cases []*Case, reach reach) (map[dossier.ID]*Case, error) {
	list := (*queueCache).listAll
	if v.inWaves {
		list = func(q *queueCache, ctx context.Context) ([]string, error) {
			return q.listTail(ctx, reach.rowsIn(q, cases))
		}
	}
	if err := v.updateQueues(ctx, reach.flows, list); err != nil {
		return nil, err
	}
	fresh := make(map[dossier.ID]*Case, len(cases))
	for _, flow := range reach.flows {
		own := Filter(cases, func(c *Case) bool { return c.Flow == flow })
		assembled, err := v.rereadFlow(ctx, flow, own, reach)
		if err != nil {
			return nil, err
		}
		for _, c := range assembled {
			fresh[c.ID] = c
		}
	}
	return fresh, nil
}

// rereadFlow assembles some cases of a flow, the dossiers that share their references, and those of the aggregates.
func (v *View) rereadFlow(ctx context.Context, flow *Flow, cases []*Case, reach reach) ([]*Case, error) {
	joined := flow.newJoin(len(cases))
	search := messageSearch{rows: join.Names{}, references: join.Names{}}
	for _, c := range cases {
		joined.Include(c.ID)
		search.rows.Add(c.Row)
		search.references.Add(c.Reference)
	}
	for _, known := range reach.neighbours {
		if known.Flow == flow {
			joined.Include(known.ID)
			search.rows.Add(known.Row)
		}
	}
	for _, m := range v.queues.found(flow, reach.newRowsIn) {
		if reach.aggregates[m.Aggregate] {
			search.rows.Add(m.Row())
		}
	}
	if err := reach.readIntentions(ctx, flow, joined); err != nil {
		return nil, err
	}
	search.keys = joined.Keys()
	v.queues.addBundledKeys(flow, search.keys)
	if err := joined.ReadKeys(ctx, search.keys); err != nil {
		return nil, err
	}
	search.matches = joined.Matches()
	if err := joined.AddMessages(ctx, search.in(v.queues, flow), nil); err != nil {
		return nil, err
	}
	return v.assemble(ctx, flow, joined, intentions.All)
}

// messageSearch names the messages that a second look needs.
type messageSearch struct{ keys, matches, references, aggregates, rows join.Names }

func (s messageSearch) in(caches *queueCaches, flow *Flow) []*join.Message {
	foldedKeys := make(join.Names, len(s.keys))
	for key := range s.keys {
		foldedKeys.Add(join.Fold(key))
	}
	// The cache finds a name in any field, so that one message's key may be found as another's reference.
	candidates := caches.named(flow, s.keys, s.matches, s.references, s.aggregates, s.rows)
	return slices.DeleteFunc(candidates, func(m *join.Message) bool {
		switch {
		case foldedKeys[join.Fold(m.Key)], m.Key == "" && s.matches[m.Match]:
			return false
		case s.references[m.Reference], s.references[m.Key], s.aggregates[m.Aggregate]:
			return false
		}
		return len(s.rows) == 0 || !s.rows[m.Row()]
	})
}
