package sweep

import (
	"cmp"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// pairRefunds gives each refund that has no tag a row of its own, and returns the objects that are left.
//
// A row accounts for one refund only. Otherwise it would hide a refund that was made twice, and one refund would hide
// that a second row has none. Dates only choose between equal refunds: a webhook may write its row much later.
func (s *sieve) pairRefunds(rows *rowIndex, objects []*dossier.Effect) (left []*dossier.Effect) {
	type pair struct {
		row    row
		refund *dossier.Effect
		apart  time.Duration
	}
	var pairs []pair
	for _, object := range objects {
		if object.Reference != "" && object.Placement == dossier.Kept {
			continue
		}
		for _, r := range rows.resembling(*object) {
			if !s.endedBeforeList(r) {
				pairs = append(pairs, pair{row: r, refund: object, apart: r.distanceFrom(object.CreatedAt)})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(a.apart, b.apart), a.refund.CreatedAt.Compare(b.refund.CreatedAt),
			cmp.Compare(a.refund.ID, b.refund.ID))
	})
	paired := map[*dossier.Effect]bool{}
	for _, p := range pairs {
		if _, answered := s.paid[s.hash(p.row)]; answered || paired[p.refund] {
			continue
		}
		paired[p.refund] = true
		if !s.agrees(p.row, *p.refund, nil) {
			s.suspect(p.row)
		}
	}
	return slices.DeleteFunc(objects, func(object *dossier.Effect) bool { return paired[object] })
}

// endedBeforeList reports whether a row had succeeded before the period began, so that its own refund is not listed.
func (s *sieve) endedBeforeList(r row) bool {
	landed := r.TouchedAt.Add(r.flow.Policy.QuietPeriod)
	return r.State == dossier.Succeeded && r.HasUpdatedAt && landed.Before(s.listed.Period.From)
}

// distanceFrom is how far a moment is from a row's tries. It is 0 during them.
func (r row) distanceFrom(moment time.Time) time.Duration {
	return max(0, r.CreatedAt.Sub(moment), moment.Sub(r.TouchedAt))
}
