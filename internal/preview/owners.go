package preview

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview/join"
	"github.com/reprise/reprise/internal/providers"
)

// This file decides when an object at the provider is accounted for, and so is nobody's look-alike: when a record
// has its exact reference, or holds its id. Every record of every flow that asks the provider counts, selected or not.

// Owners gives a provider, or a sweep, its way to ask which objects are accounted for.
func (v *View) Owners(provider providers.Provider) providers.Owners {
	return func(ctx context.Context, account string, objects []*dossier.Effect) (map[string]providers.Owner, error) {
		search := newOwnerSearch(account, objects)
		for _, flow := range v.Flows {
			if flow.Provider != provider {
				continue
			}
			// A flow that cannot be read accounts for nothing, which leaves more doubt and never less.
			if err := v.findOwners(ctx, flow, search); err != nil && !misconfigured(err) {
				return nil, err
			}
		}
		return search.owners, nil
	}
}

// ownerSearch is one question about some objects of an account.
type ownerSearch struct {
	account         string
	ids, references join.Names
	// carrying lists the ids of the objects that carry each reference.
	carrying map[string][]string
	owners   map[string]providers.Owner
}

func newOwnerSearch(account string, objects []*dossier.Effect) *ownerSearch {
	s := &ownerSearch{
		account:    account,
		ids:        join.Names{},
		references: join.Names{},
		carrying:   map[string][]string{},
		owners:     map[string]providers.Owner{},
	}
	for _, o := range objects {
		// What the database cannot hold, it does not have.
		if dossier.Storable(o.ID) {
			s.ids.Add(o.ID)
		}
		if o.Reference != "" && dossier.Storable(o.Reference) {
			s.references.Add(o.Reference)
			s.carrying[o.Reference] = append(s.carrying[o.Reference], o.ID)
		}
	}
	return s
}

func (v *View) findOwners(ctx context.Context, flow *Flow, s *ownerSearch) error {
	records, err := v.recordsThatMayOwn(ctx, flow, s)
	if err != nil {
		return err
	}
	known := slices.Clone(records)
	for _, name := range flow.Names() {
		keys, err := v.Journal.KeysThatName(ctx, name, s.ids.List())
		if err := v.tolerate(err); err != nil {
			return err
		}
		for _, key := range keys {
			known = append(known, &dossier.Dossier{ID: dossier.ID{Flow: flow.Name, Key: key}})
		}
	}
	histories, err := v.histories(ctx, flow, known, nil)
	if err != nil {
		return err
	}
	for id, history := range histories {
		s.takeIn(&dossier.Dossier{ID: id, History: history})
	}
	// These come last, since only an intention can say that it gave up.
	for _, d := range records {
		d.History = histories[d.ID]
		s.takeIn(d)
	}
	return nil
}

// recordsThatMayOwn reads the intentions that have one of the references or ids. Messages stand in where there is none.
func (v *View) recordsThatMayOwn(ctx context.Context, flow *Flow, s *ownerSearch) ([]*dossier.Dossier, error) {
	var records []*dossier.Dossier
	if flow.Records == nil {
		for _, m := range v.queues.named(flow, s.references) {
			id := dossier.ID{Flow: flow.Name, Scope: m.Scope, Key: m.Key}
			records = append(records, &dossier.Dossier{ID: id, Params: m.Params})
		}
		return records, nil
	}
	records, err := flow.IntentionsWith(ctx, s.references)
	if err != nil {
		return nil, err
	}
	add := func(in *dossier.Intention) {
		if dossier.Storable(in.Key) {
			id := dossier.ID{Flow: flow.Name, Scope: in.Scope, Key: in.Key}
			records = append(records, &dossier.Dossier{ID: id, Params: in.Params, Intention: in})
		}
	}
	if flow.Intentions.Kit {
		// The kit's reference is optional, and the key stands in for it.
		if err := flow.Records.By(ctx, "key", s.references.List(), intentions.All, add); err != nil {
			return nil, err
		}
	}
	err = flow.Records.By(ctx, "external_id", s.ids.List(), intentions.All, add)
	return records, err
}

// takeIn notes the objects that a dossier accounts for. The database may have matched loosely, so all is compared again.
func (s *ownerSearch) takeIn(d *dossier.Dossier) {
	if d.IsOrphan() {
		// To have been looked at accounts for nothing.
		if d.Past().Last(dossier.RulingProduced) != nil && s.ids[d.Key] {
			s.owners[d.Key] = providers.Owner{}
		}
		return
	}
	reference := cmp.Or(d.Reference, d.Past().Params.Reference, d.Key)
	var owner providers.Owner
	if d.State() == dossier.FailedFinal {
		owner.GaveUpOn = reference
	}
	ids := slices.Clone(d.Past().SeenIDs)
	if d.Intention != nil {
		ids = append(ids, d.Intention.ExternalID)
	}
	if d.Account == s.account {
		ids = append(ids, s.carrying[reference]...)
	}
	for _, id := range ids {
		if s.ids[id] && !slices.Contains(d.Past().Disowned, id) {
			s.owners[id] = owner
		}
	}
}
