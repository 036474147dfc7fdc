package preview

import (
	"cmp"
	"context"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview/join"
	"github.com/reprise/reprise/internal/providers"
)

// intended gives a provider its way to ask what the application tried in a period, in every flow that asks it.
// It reads the whole table, since few tables have an index on their dates. Only a statement that may hold a batch asks.
func (v *View) intended(provider providers.Provider) providers.Intended {
	return func(ctx context.Context, period dossier.Period) ([]providers.Intention, bool, error) {
		var found []providers.Intention
		now := v.Clock.Now()
		keep := func(in *dossier.Intention) {
			tried := providers.Intention{
				Reference: cmp.Or(in.Reference, in.Key), ExternalID: in.ExternalID, Amount: in.Amount,
				FirstTry: in.CreatedAt, LastTry: in.TouchedAt,
			}
			// A worker or a replay can try an unfinished one again without touching its row.
			if !in.State.Final() && now.After(tried.LastTry) {
				tried.LastTry = now
			}
			if !tried.FirstTry.After(period.To) && !tried.LastTry.Before(period.From) {
				found = append(found, tried)
			}
		}
		for _, flow := range v.Flows {
			if flow.Provider != provider {
				continue
			}
			if flow.Records == nil {
				return nil, false, nil
			}
			err := flow.Records.Scan(ctx, intentions.All, keep)
			if misconfigured(err) {
				return nil, false, nil
			}
			if err != nil {
				return nil, false, err
			}
		}
		return found, true, nil
	}
}

// due gives a provider its way to ask what some references should have paid, in every flow that asks it.
func (v *View) due(provider providers.Provider) providers.Due {
	return func(ctx context.Context, references []string) (map[string][]dossier.Money, bool, error) {
		wanted := join.Names{}
		for _, reference := range references {
			if dossier.Storable(reference) {
				wanted.Add(reference)
			}
		}
		amounts := map[string][]dossier.Money{}
		// Two flows may read one row.
		counted := map[dossier.ID]bool{}
		for _, flow := range v.Flows {
			if flow.Provider != provider {
				continue
			}
			if flow.Records == nil {
				return nil, false, nil
			}
			found, err := flow.IntentionsWith(ctx, wanted)
			if misconfigured(err) {
				return nil, false, nil
			}
			if err != nil {
				return nil, false, err
			}
			for _, d := range found {
				row := dossier.ID{Scope: d.Scope, Key: d.Key}
				if d.State() != dossier.FailedFinal && !counted[row] {
					counted[row] = true
					reference := cmp.Or(d.Reference, d.Key)
					amounts[reference] = append(amounts[reference], d.Amount)
				}
			}
		}
		return amounts, true, nil
	}
}
