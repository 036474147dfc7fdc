package preview

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/join"
)

// This file decides which attempts of the journal are a dossier's history. The journal files them under a flow's name
// and a key, but a flow can be renamed, two flows can read one row, and a key can be used again.

// histories reads the history of each of the dossiers, which are of one flow. readers may be nil.
func (v *View) histories(
	ctx context.Context, flow *Flow, dossiers []*dossier.Dossier, readers rowReaders,
) (map[dossier.ID]*dossier.History, error) {
	query := audit.HistoryQuery{Flow: flow.Name, Own: v.own, Ignored: slices.Clone(v.UnrelatedFlows)}
	sameSource := v.sameSource(flow)
	for _, other := range v.Flows {
		if other != flow && !slices.Contains(sameSource, other) {
			query.Ignored = append(query.Ignored, other.Names()...)
		}
	}
	for _, d := range dossiers {
		query.Keys = append(query.Keys, d.Key) // "" finds the dossiers that are named by their row
	}
	slices.Sort(query.Keys)
	query.Keys = slices.Compact(query.Keys)

	var byID map[dossier.ID]*dossier.Dossier // made at the first attempt, since most dossiers have none
	query.Relate = func(a *audit.Attempt) audit.Relation {
		if byID == nil {
			byID = indexByID(dossiers)
		}
		id := a.ID
		id.Flow = flow.Name
		return relation(a, byID[id], v.Flow(a.Flow), flow, readers[id])
	}
	histories, err := v.Journal.RelatedHistories(ctx, query)
	return histories, v.tolerate(err)
}

func indexByID(dossiers []*dossier.Dossier) map[dossier.ID]*dossier.Dossier {
	byID := make(map[dossier.ID]*dossier.Dossier, len(dossiers))
	for _, d := range dossiers {
		byID[d.ID] = d
	}
	return byID
}

// relation says what an attempt, made in the flow madeIn, has to do with a dossier of flow. madeIn is nil when the
// configuration does not name it. readers are the other flows that read the dossier's row.
// d is nil for another scope of one of the keys.
func relation(a *audit.Attempt, d *dossier.Dossier, madeIn, flow *Flow, readers []*Flow) audit.Relation {
	switch {
	case d != nil && forEarlierOrder(a, d.Intention):
		return audit.Unrelated
	case madeIn == flow:
		return audit.SameFlow
	case madeIn == nil && a.Key != "":
		return audit.UnknownFlow
	case slices.Contains(readers, madeIn):
		return audit.SameRow
	}
	return audit.Unrelated
}

// forEarlierOrder reports whether an attempt ended before the row was made, and was about another reference.
// The key's first row was purged, and the key was then used again.
func forEarlierOrder(a *audit.Attempt, in *dossier.Intention) bool {
	if in == nil || a.SettledAt == nil || !a.SettledAt.Before(in.CreatedAt) {
		return false
	}
	// An attempt that knew no reference recorded the key in its place.
	recorded := a.Intent.Params.Reference
	return in.Reference != "" && recorded != a.Key && recorded != in.Reference
}

// includeEarlierUsers adds to a join the dossiers that the journal has seen with these references.
// Their rows may be gone, and their effects still there.
func (v *View) includeEarlierUsers(ctx context.Context, flow *Flow, joined *join.Join, references join.Names) error {
	ids, err := v.Journal.KeysUsing(ctx, flow.Names(), references.List())
	if err != nil {
		return v.tolerate(err)
	}
	return joined.IncludeAndRead(ctx, ids)
}

// journalled lists the dossiers that the journal keeps open or watches, and its closed ones that the selection asks for.
func (v *View) journalled(ctx context.Context, flow *Flow, s Selection) ([]dossier.ID, error) {
	var all []dossier.ID
	for _, name := range flow.Names() {
		ids, err := v.Journal.Unfinished(ctx, name)
		all = append(all, ids...)
		if err == nil && !flow.Local() {
			// An effect can still appear after a person has closed its dossier.
			ids, err = v.Journal.ClosedWithin(ctx, name, time.Duration(flow.Lookback))
			all = append(all, ids...)
		}
		if err == nil && flow.Policy.Finish == classify.FinishByCall {
			ids, err = v.Journal.UnfinishedOrphans(ctx, name)
			all = append(all, ids...)
		}
		if err == nil && s.wantsClosed(flow) {
			ids, err = v.Journal.Find(ctx, name, s.ID)
			all = append(all, ids...)
		}
		if err != nil {
			return nil, v.tolerate(err)
		}
	}
	for i := range all {
		all[i].Flow = flow.Name
	}
	return all, nil
}

// AttemptsOn lists the attempts on a case, under its flow's name and former names, oldest first.
func (s *Sources) AttemptsOn(ctx context.Context, c *Case) ([]*audit.Attempt, error) {
	var all []*audit.Attempt
	for _, name := range c.Flow.Names() {
		id := c.ID
		id.Flow = name
		attempts, err := s.Journal.AttemptsOn(ctx, id)
		if err != nil {
			return nil, err
		}
		all = append(all, attempts...)
	}
	slices.SortFunc(all, func(a, b *audit.Attempt) int { return cmp.Compare(a.Number, b.Number) })
	return all, nil
}
