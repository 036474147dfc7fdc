package preview

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
)

// assembleOpen builds every dossier of a flow that may be open, and the closed ones that the selection asks for.
// The queues were read first: a worker that finished in between then shows in the intention.
func (v *View) assembleOpen(ctx context.Context, flow *Flow, s Selection) ([]*Case, error) {
	j := v.join(flow)
	if err := j.fetch(func(r *intentions.Reader) error { return r.Scan(ctx, intentions.Unfinished, j.take) }); err != nil {
		return nil, err
	}
	journalled, err := v.Journal.Unfinished(ctx, flow.Name)
	if err := v.tolerate(err); err != nil {
		return nil, err
	}
	keys := set{}
	if s.wantsClosed(flow) {
		closed, err := j.addClosed(ctx, s)
		if err != nil {
			return nil, err
		}
		journalled = append(journalled, closed...)
	}
	for _, id := range journalled {
		keys.add(j.at(id).Key)
	}
	if err := j.link(ctx, slices.Collect(v.records(flow)), keys); err != nil {
		return nil, err
	}
	return j.finish(ctx, intentions.Succeeded)
}

// addClosed reads the closed intentions that the selection asks for, and returns what the journal knows of it.
func (j *join) addClosed(ctx context.Context, s Selection) ([]dossier.ID, error) {
	err := j.fetch(func(r *intentions.Reader) error {
		switch {
		case s.ID != "":
			return r.Find(ctx, s.ID, j.take)
		case len(s.Keys) > 0:
			return r.By(ctx, "key", s.Keys, intentions.All, j.take)
		}
		return r.Scan(ctx, intentions.All, func(in *dossier.Intention) {
			if !in.TouchedAt.Before(s.Since) && (s.Until.IsZero() || !in.TouchedAt.After(s.Until)) {
				j.take(in)
			}
		})
	})
	if err != nil {
		return nil, err
	}
	ids, err := j.view.Journal.Find(ctx, j.flow.Name, s.ID)
	return ids, j.view.tolerate(err)
}

// assembleSome builds the dossiers that seeds name, those that share their references, and those of these aggregates.
func (v *View) assembleSome(ctx context.Context, flow *Flow, seeds []*Case, aggregates set) ([]*Case, error) {
	j := v.join(flow)
	keys, rows, references, matches := set{}, set{}, set{}, set{}
	for _, seed := range seeds {
		if seed.Of == flow {
			keys.add(j.at(seed.ID).Key)
			rows.add(seed.Row)
			references.add(seed.Reference)
		}
	}
	if err := j.fetchBy(ctx, "aggregate", aggregates, intentions.Unfinished); err != nil {
		return nil, err
	}
	for id, known := range v.ordered {
		if known.Of == flow && known.Open && aggregates[known.Aggregate] {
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
	var records []*record
	for r := range v.records(flow) {
		if keys[r.key] || r.key == "" && matches[r.match] || references[r.Reference] || references[r.key] ||
			aggregates[r.Aggregate] || len(rows) > 0 && rows[r.Row()] {
			records = append(records, r)
		}
	}
	if err := j.link(ctx, records, set{}); err != nil {
		return nil, err
	}
	return j.finish(ctx, intentions.All)
}
