package preview

import (
	"context"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview/join"
)

// markSharedIDs sets IDSharedWith on the cases of a flow whose external id another intention stores too, at the same
// provider. A failed_final one does not count.
func (v *View) markSharedIDs(ctx context.Context, flow *Flow, cases []*Case) error {
	// The column seldom has an index, so it is not searched for a success that has nothing left to close.
	holders := Filter(cases, func(c *Case) bool {
		return c.ExternalID() != "" && (c.State() != dossier.Succeeded || len(c.Failed) > 0)
	})
	if len(holders) == 0 {
		return nil
	}
	ids := join.Names{}
	for _, c := range holders {
		ids.Add(c.ExternalID())
	}
	for _, other := range append(v.sameProvider(flow), flow) {
		if other.Records == nil {
			continue
		}
		storedBy := map[string][]*dossier.Intention{}
		err := other.Records.By(ctx, "external_id", ids.List(), intentions.All, func(in *dossier.Intention) {
			if in.State != dossier.FailedFinal {
				storedBy[in.ExternalID] = append(storedBy[in.ExternalID], in)
			}
		})
		if err != nil && !misconfigured(err) {
			return err
		}
		sameSource := flow.Records.SameSource(other.Records)
		for _, c := range holders {
			for _, in := range storedBy[c.ExternalID()] {
				if !sameSource || in.Key != c.Key || in.Scope != c.Scope {
					c.IDSharedWith = in.Key + " of flow " + other.Name
				}
			}
		}
	}
	return nil
}
