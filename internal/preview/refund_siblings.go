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
		seen := map[dossier.ID]bool{}
		for _, flow := range v.Flows {
			if flow.Provider != provider || flow.Records == nil {
				continue
			}
			err := flow.Records.By(ctx, "parent", parents, intentions.All, func(in *dossier.Intention) {
				sibling := flow.sibling(in)
				// A row with no account may get one from its message.
				if !seen[sibling.Name] && (in.Account == account || in.Account == "") {
					seen[sibling.Name] = true
					found = append(found, sibling)
				}
			})
			if err != nil && !misconfigured(err) {
				return nil, err
			}
		}
		return found, nil
	}
}

func (f *Flow) sibling(in *dossier.Intention) providers.Sibling {
	sibling := providers.Sibling{
		Name:        dossier.ID{Scope: in.Scope, Key: in.Key},
		Parent:      in.Parent,
		State:       in.State,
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
