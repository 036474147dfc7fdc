package preview

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
)

// Stub returns a case that holds only its id, for Refresh to fill in.
func (f *Flow) Stub(id dossier.ID) *Case { return &Case{Dossier: dossier.Dossier{ID: id}, Flow: f} }

// Refresh reads the cases' rows afresh and judges them, in order. Those for which ask is true are
// put to the provider again; the others keep their answer.
func (v *View) Refresh(ctx context.Context, cases []*Case, ask func(*Case) bool) ([]*Case, error) {
	started := time.Now()
	fresh, err := v.reassemble(ctx, cases)
	if err != nil {
		return nil, err
	}
	again := make([]*Case, len(cases))
	var asked, all []*Case
	for i, old := range cases {
		c := fresh[old.ID]
		again[i] = c
		c.Answer = old.Answer
		c.At = old.At
		if (ask != nil && ask(old)) || c.Flow.Local() {
			c.At, asked = started, append(asked, c)
		}
		all = append(all, c)
		delete(fresh, old.ID)
	}
	for id, c := range fresh {
		c.At = started
		if c.Aggregate == "" || !mayBeOpen(c) {
			continue
		}
		if known := v.ordered[id]; known != nil && known.Facts().Local == c.Facts().Local && known.Answer.Reached() {
			c.Answer = known.Answer
			c.At = known.At
		} else {
			asked = append(asked, c)
		}
		all = append(all, c)
	}
	v.ask(ctx, asked)
	return again, v.classify(ctx, all)
}

// reassemble rebuilds the cases with their neighbours.
func (v *View) reassemble(ctx context.Context, cases []*Case) (map[dossier.ID]*Case, error) {
	aggregates := set{}
	for _, c := range cases {
		aggregates.add(c.Aggregate)
	}
	flows := flowsOf(cases)
	if len(aggregates) > 0 {
		flows = v.related(flows)
	}
	if err := v.readWithRivals(ctx, flows); err != nil {
		return nil, err
	}
	fresh := map[dossier.ID]*Case{}
	for _, flow := range flows {
		assembled, err := v.assembleSome(ctx, flow, cases, aggregates)
		if err != nil {
			return nil, err
		}
		for _, c := range assembled {
			fresh[c.ID] = c
		}
	}
	return fresh, nil
}

// assembleSome builds the dossiers that seeds name, those that share their references, and those of these aggregates.
func (v *View) assembleSome(ctx context.Context, flow *Flow, seeds []*Case, aggregates set) ([]*Case, error) {
	j := v.join(flow, len(seeds))
	keys := set{}
	rows := set{}
	references := set{}
	matches := set{}
	for _, seed := range seeds {
		if seed.Flow == flow {
			keys.add(j.at(seed.ID).Key)
			rows.add(seed.Row)
			references.add(seed.Reference)
		}
	}
	if err := j.fetchBy(ctx, "aggregate", aggregates, intentions.Unfinished); err != nil {
		return nil, err
	}
	for id, known := range v.ordered {
		if known.Flow == flow && known.Open && aggregates[known.Aggregate] {
			j.at(id)
		}
	}
	for id := range j.cases {
		keys.add(id.Key)
	}
	if err := j.fetchBy(ctx, "key", keys, intentions.All); err != nil {
		return nil, err
	}
	for match := range j.byMatch {
		matches.add(match)
	}
	folded := make(set, len(keys))
	for key := range keys {
		folded.add(fold(key))
	}
	records := slices.DeleteFunc(v.named(flow, keys, matches, references, aggregates, rows), func(r *record) bool {
		wanted := folded[fold(r.key)] || (r.key == "" && matches[r.match]) || references[r.Reference] || references[r.key] ||
			aggregates[r.Aggregate] || (len(rows) > 0 && rows[r.Row()])
		return !wanted
	})
	if err := j.link(ctx, records, set{}); err != nil {
		return nil, err
	}
	return j.finish(ctx, intentions.All)
}
