package preview

import (
	"cmp"
	"context"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview/join"
)

// This file decides when a reference is shared: when two keys use it in one account of one provider, so that an
// effect could be either's. The keys may be of one flow or of two.

// usesReference reports whether an effect with the dossier's reference could be its own.
// closed says that a person has closed the dossier.
func usesReference(d *dossier.Dossier, closed bool) bool {
	if closed || d.State() == dossier.FailedFinal || (!d.Past().SupersededAt.IsZero() && len(d.Failed) == 0) {
		return false
	}
	if d.Key == "" {
		return d.Intention != nil && d.Reference != ""
	}
	return d.Intention != nil || len(d.Failed) > 0 || len(d.Live) > 0 || d.Past().Replays > 0
}

// markShared sets SharedWith on the cases, of one flow, whose reference another of them uses.
func markShared(cases []*Case) {
	// Two users are enough, since one of them is not the case itself.
	users := make(map[effectName][2]*Case, len(cases))
	for _, c := range cases {
		if usesReference(&c.Dossier, c.Ruling().Closes()) {
			name := effectName{c.Account, c.Reference}
			users[name] = [2]*Case{c, users[name][0]}
		}
	}
	for _, c := range cases {
		for _, other := range users[effectName{c.Account, c.Reference}] {
			if other == nil || other == c {
				continue
			}
			c.SharedWith = other.Name()
			if other.Scope != c.Scope {
				c.SharedWith += " of scope " + other.Scope
			}
		}
	}
	linkSiblings(cases)
}

// markSharedFrom is markShared for the dossiers of one flow, from start onwards, that were assembled on different pages.
func (b *batch) markSharedFrom(start int) {
	places := b.dossiers.RepeatedReferences(start)
	cases := make([]*Case, len(places))
	for n, i := range places {
		cases[n] = b.unpack(i)
	}
	markShared(cases)
	spanOtherTries(cases)
	for n, i := range places {
		b.dossiers.Set(i, &cases[n].Dossier)
	}
}

// markSharedWithOtherFlows sets SharedWith on the cases of a flow whose reference another flow uses at their provider.
func (v *View) markSharedWithOtherFlows(ctx context.Context, flow *Flow, cases []*Case, references join.Names) error {
	lists := siblingLists{}
	for _, other := range v.sameProvider(flow) {
		users, err := v.usersIn(ctx, other, references)
		if err != nil && !misconfigured(err) {
			return err
		}
		sameTable := flow.readsSameTable(other)
		for _, c := range cases {
			for _, user := range users[c.Reference] {
				sameRow := sameTable && user.Key == c.Key
				if sameRow || user.Account != c.Account {
					continue
				}
				includeTries(&c.Dossier, triesThatMayHavePaid(user.Dossier))
				if user.stillUses {
					c.SharedWith = cmp.Or(c.SharedWith, user.Name()+" of flow "+other.Name)
					lists.of(c).add(other.asSibling(user.Dossier))
					lists.of(c).giveTo(c)
				}
			}
		}
	}
	return nil
}

// referenceUser is a dossier of another flow that has a reference. One that was given up no longer uses it.
type referenceUser struct {
	*dossier.Dossier
	stillUses bool
}

// usersIn finds, by reference, the dossiers of another flow that have these references. It reads only their
// intentions, or their messages in a flow that has none, and the decisions on them.
func (v *View) usersIn(ctx context.Context, flow *Flow, references join.Names) (map[string][]referenceUser, error) {
	users := map[string][]referenceUser{}
	add := func(d *dossier.Dossier, stillUses bool) {
		reference := cmp.Or(d.Reference, d.Key)
		users[reference] = append(users[reference], referenceUser{Dossier: d, stillUses: stillUses})
	}
	if flow.Records == nil {
		for _, m := range v.queues.named(flow, references) {
			add(&dossier.Dossier{ID: dossier.ID{Flow: flow.Name, Key: m.Key, Row: m.Row()}, Params: m.Params}, true)
		}
		return users, nil
	}
	found, err := flow.IntentionsWith(ctx, references)
	if err != nil {
		return nil, err
	}
	histories, err := v.histories(ctx, flow, found, nil)
	for _, d := range found {
		d.History = histories[d.ID]
		// Without its messages, there is no telling whether the decision still stands.
		add(d, usesReference(d, d.Past().Closing() != nil))
	}
	return users, err
}

// IntentionsWith reads the intentions that have these references, each as a dossier with nothing else in it.
func (f *Flow) IntentionsWith(ctx context.Context, references join.Names) ([]*dossier.Dossier, error) {
	mapping, err := f.Records.Mapping(ctx)
	if err != nil {
		return nil, err
	}
	column := "key"
	if _, mapped := mapping.Columns["reference"]; mapped {
		column = "reference"
	}
	var found []*dossier.Dossier
	err = f.Records.By(ctx, column, references.List(), intentions.All, func(in *dossier.Intention) {
		if dossier.Storable(in.Key) {
			id := dossier.ID{Flow: f.Name, Scope: in.Scope, Key: in.Key}
			found = append(found, &dossier.Dossier{ID: id, Params: in.Params, Intention: in})
		}
	})
	return found, err
}

func (f *Flow) readsSameTable(other *Flow) bool {
	if f.Intentions == nil || other.Intentions == nil {
		return false
	}
	sameText := f.Intentions.Table == other.Intentions.Table && f.Intentions.Query == other.Intentions.Query
	return sameText || f.Records.SameSource(other.Records)
}

// sameProvider lists the other flows that ask a flow's provider.
func (s *Sources) sameProvider(flow *Flow) []*Flow {
	var others []*Flow
	for _, other := range s.Flows {
		if other != flow && !flow.Local() && other.Provider == flow.Provider {
			others = append(others, other)
		}
	}
	return others
}
