package preview

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/join"
)

// This file decides what flows that read the same row share. Each has a dossier for the row. They share its history
// (history.go), the dates and the doubts of their messages, and only one of them, the lead, acts on it.

// sameSource lists the other flows that may read rows of this one.
func (s *Sources) sameSource(flow *Flow) []*Flow {
	var others []*Flow
	for _, other := range s.Flows {
		// The kit gives each of its rows to one flow.
		if other != flow && flow.Records.SameSource(other.Records) && !flow.Intentions.Kit && !flow.Relay {
			others = append(others, other)
		}
	}
	return others
}

// rowReaders lists, for each dossier of a flow, the other flows that read its row.
type rowReaders map[dossier.ID][]*Flow

// otherSide is what another flow has on the rows of some dossiers.
type otherSide struct {
	// dossiers has that flow's row and messages, under the id of our dossier.
	dossiers map[dossier.ID]*dossier.Dossier
	// blind means that its queues cannot be read.
	blind bool
}

// sharedRows is what the other flows have on the rows of some dossiers.
type sharedRows struct {
	readers rowReaders
	sides   map[*Flow]*otherSide
}

// readSharedRows finds the rows of a join that other flows read too, and those flows' messages for them.
func (v *View) readSharedRows(ctx context.Context, flow *Flow, joined *join.Join) (sharedRows, error) {
	shared := sharedRows{readers: rowReaders{}, sides: map[*Flow]*otherSide{}}
	for _, other := range v.sameSource(flow) {
		side, err := v.readOtherSide(ctx, flow, other, joined.Keys())
		if misconfigured(err) {
			continue
		}
		if err != nil {
			return shared, err
		}
		shared.sides[other] = side
		for id := range side.dossiers {
			shared.readers[id] = append(shared.readers[id], other)
		}
	}
	return shared, nil
}

func (v *View) readOtherSide(ctx context.Context, flow, other *Flow, keys join.Names) (*otherSide, error) {
	side := &otherSide{dossiers: map[dossier.ID]*dossier.Dossier{}, blind: !v.queues.has(other)}
	var rows []*dossier.Intention
	isShared := map[dossier.ID]bool{}
	err := other.Records.AlsoReadBy(ctx, flow.Records, keys.List(), func(in *dossier.Intention) {
		rows = append(rows, in)
		isShared[dossier.ID{Flow: flow.Name, Scope: in.Scope, Key: in.Key}] = true
	})
	if err != nil || len(rows) == 0 {
		return side, err
	}
	theirs := other.newJoin(len(rows))
	theirs.AddRead(slices.Values(rows))
	search := messageSearch{keys: theirs.Keys(), matches: theirs.Matches()}
	if err := theirs.AddMessages(ctx, search.in(v.queues, other), nil); err != nil {
		return nil, err
	}
	for d := range theirs.Dossiers() {
		id := d.ID
		id.Flow = flow.Name
		if isShared[id] {
			side.dossiers[id] = d
		}
	}
	return side, nil
}

// describe says what the other flows show of a dossier's row. The dossier must have its history.
func (s sharedRows) describe(sources *Sources, flow *Flow, d *dossier.Dossier) dossier.SharedRow {
	var row dossier.SharedRow
	readers := s.readers[d.ID]
	if len(readers) == 0 {
		return row
	}
	triedHere := hasMessages(d) || d.Past().Replays > 0
	for _, other := range readers {
		theirs := s.sides[other].dossiers[d.ID]
		for _, m := range theirs.Failed {
			row.Tries = row.Tries.Including(m.FailedAt)
		}
		if len(theirs.Live) > 0 {
			row.Live = theirs.Live[0].Row() + " of flow " + other.Name
		}
		if slices.ContainsFunc(theirs.Errors(), other.Policy.IsIndeterminate) {
			row.Indeterminate = true
		}
		if other.Provider != flow.Provider && (hasMessages(theirs) || !triedHere) {
			row.OtherProvider = other.Name
		}
	}
	if lead := s.lead(sources, flow, d); lead != flow {
		row.Lead = lead.Name
	}
	return row
}

func hasMessages(d *dossier.Dossier) bool { return len(d.Failed) > 0 || len(d.Live) > 0 }

// lead picks the flow that acts on a row. Every flow that reads the row comes to the same choice.
func (s sharedRows) lead(sources *Sources, flow *Flow, d *dossier.Dossier) *Flow {
	past := d.Past()
	reasons := []func(*Flow) bool{
		func(f *Flow) bool { return f == sources.Flow(past.ClaimedIn) },
		func(f *Flow) bool { return f != flow && s.sides[f].blind }, // it may have a message
		func(f *Flow) bool {
			if f == flow {
				return hasMessages(d)
			}
			return hasMessages(s.sides[f].dossiers[d.ID])
		},
		func(f *Flow) bool { return f == sources.Flow(past.LatestIn) },
		func(f *Flow) bool { return f.Replay != nil },
	}
	candidates := slices.DeleteFunc(slices.Clone(sources.Flows), func(f *Flow) bool {
		return f != flow && !slices.Contains(s.readers[d.ID], f)
	})
	for _, reason := range reasons {
		if i := slices.IndexFunc(candidates, reason); i >= 0 {
			return candidates[i]
		}
	}
	return candidates[0]
}

// repeatsLead reports whether the case is only a second sight of a row that its lead flow, also selected, will show.
func (s Selection) repeatsLead(c *Case) bool {
	lead := c.SharedRow.Lead
	return lead != "" && among(s.Flows, lead) && !hasMessages(&c.Dossier) && !c.Past().Unfinished
}
