package preview

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
)

// markShared finds keys whose effects the provider could not tell apart.
func markShared(cases []*Case) {
	type name struct{ account, reference string }
	users := make(map[name][2]*Case, len(cases))
	for _, c := range cases {
		present := c.Intention != nil || len(c.Failed) > 0 || len(c.Live) > 0 || c.Past().Replays > 0
		if !present || (c.Key == "" && (c.Intention == nil || c.Reference == "")) || c.State() == dossier.FailedFinal || c.Ruling().Closes() {
			continue
		}
		pair := users[name{c.Account, c.Reference}]
		users[name{c.Account, c.Reference}] = [2]*Case{c, pair[0]}
	}
	for _, c := range cases {
		for _, other := range users[name{c.Account, c.Reference}] {
			if other != nil && other != c {
				c.SharedWith = other.Name()
				if other.Scope != c.Scope {
					c.SharedWith += " of scope " + other.Scope
				}
			}
		}
	}
}

// rivals lists the other flows that ask a flow's provider.
func (s *Sources) rivals(flow *Flow) []*Flow {
	return slices.DeleteFunc(slices.Clone(s.Flows), func(other *Flow) bool { return other == flow || flow.Local() || other.Provider != flow.Provider })
}

// readWithRivals reads the flows' queues, and those of rivals that have nothing but messages to show their references.
func (v *View) readWithRivals(ctx context.Context, flows []*Flow) error {
	for _, other := range v.Flows {
		rival := slices.ContainsFunc(v.rivals(other), func(flow *Flow) bool { return slices.Contains(flows, flow) })
		if rival && other.Records == nil && !slices.Contains(flows, other) {
			if err := v.readQueues(ctx, []*Flow{other}, everything); err != nil && !misconfigured(err) {
				return err
			}
		}
	}
	return v.readQueues(ctx, flows, everything)
}

// misconfigured is true of the error of one broken flow, which stops no other.
func misconfigured(err error) bool {
	_, broken := errors.AsType[*config.Error](err)
	return broken
}

// markSharedAcross is markShared against the flow's rivals.
func (j *join) markSharedAcross(ctx context.Context, cases []*Case, references set) error {
	for _, other := range j.view.rivals(j.flow) {
		users, err := j.view.usersOf(ctx, other, references)
		if err != nil && !misconfigured(err) {
			return err
		}
		for _, c := range cases {
			for _, in := range users[c.Reference] {
				sameRow := in.Key == c.Key && other.Intentions != nil && j.flow.Intentions != nil &&
					other.Intentions.Table == j.flow.Intentions.Table && other.Intentions.Query == j.flow.Intentions.Query
				if !sameRow && in.Account == c.Account {
					c.SharedWith = cmp.Or(c.SharedWith, in.Key+" of flow "+other.Name)
				}
			}
		}
	}
	return nil
}

// usersOf finds, by reference, a flow's intentions that are neither failed_final nor closed by a person.
// In a flow that has none, its messages stand in.
func (v *View) usersOf(ctx context.Context, flow *Flow, references set) (map[string][]*dossier.Intention, error) {
	users := map[string][]*dossier.Intention{}
	if flow.Records == nil {
		for _, r := range v.named(flow, references) {
			reference := cmp.Or(r.Reference, r.key)
			users[reference] = append(users[reference], &dossier.Intention{Key: cmp.Or(r.key, r.Row()), Params: r.Params})
		}
		return users, nil
	}
	mapping, err := flow.Records.Mapping(ctx)
	if err != nil {
		return nil, err
	}
	column := "key"
	if _, mapped := mapping.Columns["reference"]; mapped {
		column = "reference"
	}
	var found []*dossier.Intention
	keys := set{}
	err = flow.Records.By(ctx, column, references.list(), intentions.All, func(in *dossier.Intention) {
		if in.State != dossier.FailedFinal && dossier.Storable(in.Key) {
			found = append(found, in)
			keys.add(in.Key)
		}
	})
	if err != nil {
		return nil, err
	}
	histories, err := v.Journal.Histories(ctx, flow.Name, keys.list(), v.Own)
	for _, in := range found {
		if h := histories[dossier.ID{Flow: flow.Name, Scope: in.Scope, Key: in.Key}]; h == nil || h.Decision == nil || !h.Decision.Ruling.Closes() {
			reference := cmp.Or(in.Reference, in.Key)
			users[reference] = append(users[reference], in)
		}
	}
	return users, v.tolerate(err)
}
