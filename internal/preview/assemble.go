package preview

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview/join"
)

// newJoin starts a join of about size dossiers.
func (f *Flow) newJoin(size int) *join.Join {
	if f.Records == nil {
		return join.New(f.Name, nil, size)
	}
	return join.New(f.Name, f.Records, size)
}

// assemble turns joined rows into cases, oldest first. It adds what the journal knows, and who shares a reference.
// unread says among which intentions the reference of a case may have a user that the caller has not seen.
func (v *View) assemble(ctx context.Context, flow *Flow, joined *join.Join, unread intentions.Among) ([]*Case, error) {
	references := make(join.Names, joined.Len())
	if !flow.Local() {
		for d := range joined.Dossiers() {
			references.Add(cmp.Or(join.Expected(d).Reference, d.Key))
		}
	}
	if err := joined.Read(ctx, "reference", references, unread); err != nil {
		return nil, err
	}
	if err := v.includeEarlierUsers(ctx, flow, joined, references); err != nil {
		return nil, err
	}
	shared, err := v.readSharedRows(ctx, flow, joined)
	if err != nil {
		return nil, err
	}
	histories, err := v.histories(ctx, flow, slices.Collect(joined.Dossiers()), shared.readers)
	if err != nil {
		return nil, err
	}
	rules, err := flow.joinRules(ctx)
	if err != nil {
		return nil, err
	}
	if err := v.readDatabaseClock(ctx); err != nil {
		return nil, err
	}
	needsMessage, err := flow.ReplayNeedsMessage(ctx)
	if err != nil {
		return nil, err
	}
	now := v.Clock.Now()
	cases := make([]*Case, 0, joined.Len())
	for d := range joined.Dossiers() {
		d.History = histories[d.ID]
		d.NeedsNoMessage = !needsMessage
		d.SharedRow = shared.describe(v.Sources, flow, d)
		join.Complete(d, rules, now)
		d.FirstShown = firstShown(d, rules.Lookback)
		cases = append(cases, &Case{Dossier: *d, Flow: flow})
	}
	slices.SortFunc(cases, oldestFirst)
	if flow.Local() {
		return cases, nil
	}
	if err := v.markSharedIDs(ctx, flow, cases); err != nil {
		return nil, err
	}
	markShared(cases)
	spanOtherTries(cases)
	return cases, v.markSharedWithOtherFlows(ctx, flow, cases, references)
}

func oldestFirst(a, b *Case) int {
	if byAge := a.FirstTry.Compare(b.FirstTry); byAge != 0 {
		return byAge
	}
	return a.Compare(b.ID)
}

func (f *Flow) joinRules(ctx context.Context) (join.Rules, error) {
	mapsReference, err := f.mapsReference(ctx)
	return join.Rules{Local: f.Local(), MapsReference: mapsReference, Lookback: time.Duration(f.Lookback)}, err
}

// mapsReference reports whether the provider knows the flow's effects by another name than their key.
func (f *Flow) mapsReference(ctx context.Context) (bool, error) {
	if f.Local() {
		return false, nil
	}
	inMessages := slices.ContainsFunc(f.Bindings, func(b *Binding) bool {
		return b.Fields["reference"] != "" && b.Fields["reference"] != b.Fields["key"]
	})
	if inMessages || f.Records == nil {
		return inMessages, nil
	}
	mapping, err := f.Records.Mapping(ctx)
	column, mapped := mapping.Columns["reference"]
	return mapped && column != mapping.Columns["key"], err
}
