package preview

import (
	"cmp"
	"context"
	"errors"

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
		if !present || c.Key == "" || c.State() == dossier.FailedFinal || c.Ruling().Closes() {
			continue
		}
		pair := users[name{c.Account, c.Reference}]
		users[name{c.Account, c.Reference}] = [2]*Case{c, pair[0]}
	}
	for _, c := range cases {
		for _, other := range users[name{c.Account, c.Reference}] {
			if other != nil && other != c {
				c.SharedWith = other.Key
				if other.Scope != c.Scope {
					c.SharedWith += " of scope " + other.Scope
				}
			}
		}
	}
}

// markSharedAcross does the same with the intentions of the other flows that ask this provider.
func (j *join) markSharedAcross(ctx context.Context, cases []*Case, references set) error {
	for _, other := range j.view.Flows {
		if other == j.flow || other.Asked != j.flow.Asked || other.Records == nil {
			continue
		}
		users, err := j.view.usersOf(ctx, other, references)
		if _, broken := errors.AsType[*config.Error](err); err != nil && !broken { // one broken flow stops no other
			return err
		}
		for _, c := range cases {
			for _, in := range users[c.Reference] {
				if in.Key != c.Key && in.Account == c.Account {
					c.SharedWith = cmp.Or(c.SharedWith, in.Key+" of flow "+other.Name)
				}
			}
		}
	}
	return nil
}

// usersOf finds, by reference, a flow's intentions that are neither failed_final nor closed by a person.
func (v *View) usersOf(ctx context.Context, flow *Flow, references set) (map[string][]*dossier.Intention, error) {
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
	users := map[string][]*dossier.Intention{}
	for _, in := range found {
		if h := histories[dossier.ID{Flow: flow.Name, Scope: in.Scope, Key: in.Key}]; h == nil || h.Decision == nil || !h.Decision.Ruling.Closes() {
			reference := cmp.Or(in.Reference, in.Key)
			users[reference] = append(users[reference], in)
		}
	}
	return users, v.tolerate(err)
}
