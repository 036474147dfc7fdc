package preview

import (
	"context"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/providers"
)

// siblings gives a provider its way to read every intention that refunds some payments, selected or not.
func (v *View) siblings(provider providers.Provider) providers.Siblings {
	return func(ctx context.Context, account string, parents []string) ([]providers.Sibling, error) {
		var found []providers.Sibling
		// Two flows may read one row.
		places := map[dossier.ID]int{}
		for _, flow := range v.Flows {
			if flow.Provider != provider || flow.Records == nil {
				continue
			}
			refunding, err := v.refunding(ctx, flow, account, parents)
			if err != nil && !misconfigured(err) {
				return nil, err
			}
			for _, d := range refunding {
				sibling := flow.sibling(d)
				if place, known := places[sibling.Name]; known {
					found[place].GaveUp = found[place].GaveUp || sibling.GaveUp
					continue
				}
				places[sibling.Name] = len(found)
				found = append(found, sibling)
			}
		}
		return found, nil
	}
}

// refunding reads a flow's intentions that name these payments, each as a dossier with only its history beside it.
func (v *View) refunding(ctx context.Context, flow *Flow, account string, parents []string) ([]*dossier.Dossier, error) {
	var found, unfinished []*dossier.Dossier
	err := flow.Records.By(ctx, "parent", parents, intentions.All, func(in *dossier.Intention) {
		// A row with no account may get one from its message.
		if in.Account != account && in.Account != "" {
			return
		}
		d := &dossier.Dossier{ID: dossier.ID{Flow: flow.Name, Scope: in.Scope, Key: in.Key}, Intention: in}
		found = append(found, d)
		if !in.State.Final() && dossier.Storable(in.Key) {
			unfinished = append(unfinished, d)
		}
	})
	if err != nil {
		return found, err
	}
	// A person may have closed one whose row reprise may not write.
	histories, err := v.histories(ctx, flow, unfinished, nil)
	for _, d := range unfinished {
		d.History = histories[d.ID]
	}
	return found, err
}

func (f *Flow) sibling(d *dossier.Dossier) providers.Sibling {
	in := d.Intention
	sibling := providers.Sibling{
		Name:        dossier.ID{Scope: in.Scope, Key: in.Key},
		Parent:      in.Parent,
		State:       in.State,
		GaveUp:      d.GaveUp(),
		Amount:      in.Amount,
		ExternalID:  in.ExternalID,
		FirstTry:    in.CreatedAt,
		QuietPeriod: f.Policy.QuietPeriod,
	}
	if in.HasUpdatedAt {
		sibling.LastTry = in.TouchedAt
	}
	if f.Policy.SendsKey {
		sibling.Key = in.Key
	}
	return sibling
}
