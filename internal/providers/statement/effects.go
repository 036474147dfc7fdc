package statement

import (
	"cmp"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// stage orders the rows of one payment that have the same date.
var stage = map[dossier.Evidence]int{dossier.Pending: 0, dossier.Produced: 1, dossier.Refused: 2, dossier.Reversed: 3}

// payments folds rows into payments, whatever their order in the files.
func (p *provider) payments(rows []*row, reference string) []dossier.Effect {
	rows = slices.SortedStableFunc(slices.Values(rows), p.inOrderOfEvents)
	var found []dossier.Effect
	for n, r := range rows {
		if r.id != "" && slices.ContainsFunc(rows[:n], r.isRepeatedBy) {
			continue
		}
		i := slices.IndexFunc(found, func(e dossier.Effect) bool { return r.id != "" && e.ID == r.id })
		if i < 0 && r.evidence == dossier.Reversed {
			// A refund often has an id of its own. It is no second payment.
			i = slices.IndexFunc(found, dossier.Effect.WentThrough)
		}
		if i < 0 {
			i = len(found)
			found = append(found, r.newPayment(reference))
		}
		advance(&found[i], r)
	}
	return found
}

// inOrderOfEvents sorts by date, then by stage. Among successes, the word that is listed first comes first.
func (p *provider) inOrderOfEvents(a, b *row) int {
	order := cmp.Or(cmp.Compare(a.created[0], b.created[0]), cmp.Compare(stage[a.evidence], stage[b.evidence]))
	if order != 0 {
		return order
	}
	rank := func(r *row) int { return slices.IndexFunc(p.Statuses.Produced, r.hasStatus) }
	return cmp.Compare(rank(a), rank(b))
}

func (r *row) hasStatus(word string) bool {
	return providers.Fold(r.status.Value()) == providers.Fold(word)
}

// isRepeatedBy reports whether two rows are one, as exports that overlap write it twice.
func (r *row) isRepeatedBy(other *row) bool {
	return r.id == other.id && r.created[0] == other.created[0] && r.minor[0] == other.minor[0] &&
		r.evidence == other.evidence && r.hasStatus(other.status.Value())
}

func (r *row) newPayment(reference string) dossier.Effect {
	payment := dossier.Effect{ID: r.id, Reference: reference, Customer: r.customer.Value(), Parent: r.parent.Value()}
	if len(r.named) > 0 {
		others := slices.DeleteFunc(slices.Clone(r.named), func(named string) bool { return named == reference })
		payment.Joint = &dossier.Joint{References: others}
	}
	if r.created[0] != 0 {
		payment.CreatedAt = time.Unix(r.created[0], 0).UTC()
	}
	return payment
}

// advance applies a later row to its payment.
func advance(e *dossier.Effect, r *row) {
	amount := dossier.Money{Minor: r.minor[0], Currency: r.currency.Value(), Known: r.hasAmount}
	switch {
	case !e.WentThrough():
		e.Evidence = r.evidence
		e.Status = r.status.Value()
		e.Final = r.evidence == dossier.Refused
		// A refund's amount may be a part, or in another currency, so it only stands in for a missing one.
		isBetter := r.hasAmount && (r.evidence != dossier.Reversed || !e.Amount.Known)
		if isBetter || e.Amount == (dossier.Money{}) {
			e.Amount = amount
		}
	case r.evidence == dossier.Reversed || r.evidence == dossier.Refused:
		// Once money has moved, a refusal takes it back.
		e.Evidence = dossier.Reversed
		e.Status = r.status.Value()
	case r.evidence == dossier.Produced && r.hasStatus(e.Status) && amount.Currency == e.Amount.Currency:
		// Two captures of one payment add up. Another word, such as Settled, tells of the same money again.
		e.Amount.Minor = addCapped(e.Amount.Minor, amount.Minor)
	}
}

// addCapped adds two amounts without overflow.
func addCapped(a, b int64) int64 {
	const most = 1 << 61
	return min(min(a, most)+min(b, most), most)
}
