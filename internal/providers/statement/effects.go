package statement

import (
	"cmp"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// stage orders the rows of one payment that have the same date.
var stage = map[dossier.Evidence]int{dossier.Pending: 0, dossier.Produced: 1, dossier.Refused: 2, dossier.Reversed: 3}

// effects folds rows into payments, whatever their order in the file.
func effects(rows []*row, reference string) []dossier.Effect {
	rows = slices.SortedStableFunc(slices.Values(rows), func(a, b *row) int {
		return cmp.Or(cmp.Compare(a.created[0], b.created[0]), cmp.Compare(stage[a.evidence], stage[b.evidence]))
	})
	var found []dossier.Effect
	for _, r := range rows {
		i := slices.IndexFunc(found, func(e dossier.Effect) bool { return r.id != "" && e.ID == r.id })
		if i < 0 && r.evidence == dossier.Reversed {
			// A refund often has an id of its own. It is no second payment.
			i = slices.IndexFunc(found, done)
		}
		if i < 0 {
			i = len(found)
			found = append(found, dossier.Effect{ID: r.id, Reference: reference})
			if r.created[0] != 0 {
				found[i].CreatedAt = time.Unix(r.created[0], 0).UTC()
			}
		}
		advance(&found[i], r)
	}
	return found
}

func done(e dossier.Effect) bool {
	return e.Evidence == dossier.Produced || e.Evidence == dossier.Reversed
}

// advance applies a later row. Once money has moved, the amount stands, and a refusal takes the money back.
func advance(e *dossier.Effect, r *row) {
	if done(*e) {
		if r.evidence == dossier.Reversed || r.evidence == dossier.Refused {
			e.Evidence = dossier.Reversed
			e.Status = r.status.Value()
		}
		return
	}
	e.Evidence = r.evidence
	e.Status = r.status.Value()
	e.Final = r.evidence == dossier.Refused
	if (r.hasAmount && (r.evidence != dossier.Reversed || !e.Amount.Known)) || e.Amount == (dossier.Money{}) {
		e.Amount = dossier.Money{Minor: r.minor[0], Currency: r.currency.Value(), Known: r.hasAmount}
	}
}
