package preview

import (
	"context"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// Background is what a person wants to know about a dossier, and no verdict needs. It is read on request and kept
// apart from the Case, so that it cannot reach the journal.
type Background struct {
	Details   []dossier.Detail
	Reversals []dossier.Reversal
	// Unread says why the reversals could not be read, or is "".
	Unread string
}

// Background reads a case's details. If an effect was reversed, it also asks the provider how.
func (v *View) Background(ctx context.Context, c *Case) (Background, error) {
	details, err := DetailsOf(ctx, []*Case{c})
	if err != nil {
		return Background{}, err
	}
	background := Background{Details: details[c.ID]}
	if !v.recalls(c) {
		background.Reversals, background.Unread = c.ReadReversals(ctx)
	}
	return background, nil
}

// DetailsOf reads what "intentions.details" maps for each case.
func DetailsOf(ctx context.Context, cases []*Case) (map[dossier.ID][]dossier.Detail, error) {
	all := map[dossier.ID][]dossier.Detail{}
	for _, flow := range flowsOf(cases) {
		if flow.Records == nil || len(flow.Intentions.Details) == 0 {
			continue
		}
		// An intention can spell its key in another way than its dossier does.
		type row struct{ scope, key string }
		ids := map[row]dossier.ID{}
		var keys []string
		for _, c := range cases {
			if c.Flow == flow && c.Intention != nil && c.Key != "" {
				ids[row{c.Intention.Scope, c.Intention.Key}] = c.ID
				keys = append(keys, c.Intention.Key)
			}
		}
		err := flow.Records.Details(ctx, keys, func(in *dossier.Intention, details []dossier.Detail) {
			if id, wanted := ids[row{in.Scope, in.Key}]; wanted {
				all[id] = details
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// ReadReversals asks the provider about each effect that was refunded or disputed. A failure does not stop a person
// from seeing the rest, so it comes as a sentence.
func (c *Case) ReadReversals(ctx context.Context) (reversals []dossier.Reversal, failure string) {
	tracer, traces := c.Flow.Provider.(providers.Tracer)
	if !traces {
		return nil, ""
	}
	for _, effect := range c.Answer.Effects {
		if effect.Evidence != dossier.Reversed {
			continue
		}
		found, err := tracer.Reversals(ctx, c.Account, effect.ID)
		if err != nil {
			return reversals, "the refunds of " + effect.ID + " could not be read: " + dossier.CleanError(err.Error())
		}
		reversals = append(reversals, found...)
	}
	return reversals, ""
}
