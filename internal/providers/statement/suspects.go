package statement

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/lookalike"
)

// suspect is a row that is no wanted reference's effect, and may be a look-alike.
type suspect struct {
	*row
	// label is the whole cell in which the reference was looked for.
	label     string
	placement dossier.Placement
}

// makeUpID names a row that has no id, so that a person can decide about it. The name comes from
// the row's content, and so is the same in the next export.
func (r *reading) makeUpID(c cells) string {
	sum := sha256.Sum256([]byte(strings.Join([]string{c.date, c.time, c.amount, c.currency, c.reference}, "\n")))
	id := fmt.Sprintf("row-%x", sum[:6])
	r.twins[id]++
	if r.twins[id] > 1 {
		return fmt.Sprintf("%s-%d", id, r.twins[id])
	}
	return id
}

// takeUnnamed weighs a row that has no reference. Exports also hold balances and notes, so a cell
// that cannot be read is only unknown here, and stops nothing.
func (r *reading) takeUnnamed(c cells, placement dossier.Placement) {
	parsed := r.newRow(c)
	if parsed.evidence == providers.Ignored {
		return
	}
	dateFault := r.parseDate(c, &parsed)
	amountFault := r.parseAmount(c, &parsed)
	movesNothing := r.Columns.hasAmount() && c.amount == "" && r.Columns.Status == ""
	if movesNothing || (dateFault != nil && amountFault != nil) {
		return
	}
	r.addSuspect(r.keep(parsed, c, ""), c, placement)
}

func (r *reading) addSuspect(kept *row, c cells, placement dossier.Placement) {
	if len(r.suspects) == lookalike.MaxObjects {
		r.fileGap = cmp.Or(r.fileGap, lookalike.ErrTooMany.Error())
		return
	}
	r.coarseDates = r.coarseDates || kept.wholeDay
	r.suspects = append(r.suspects, suspect{row: kept, label: strings.Clone(c.reference), placement: placement})
}

// indexLookAlikes folds the suspects into payments, once their dates and amounts are settled.
func (x *extract) indexLookAlikes() {
	slices.SortStableFunc(x.suspects, func(a, b suspect) int { return cmp.Compare(a.id, b.id) })
	for rest := x.suspects; len(rest) > 0; {
		var rows []*row
		for len(rows) < min(len(rest), maxRows) && rest[len(rows)].id == rest[0].id {
			rows = append(rows, rest[len(rows)].row)
		}
		x.indexPayment(rest[0], rows)
		rest = rest[len(rows):]
	}
	slices.SortStableFunc(x.unnamed, func(a, b *dossier.Effect) int { return a.CreatedAt.Compare(b.CreatedAt) })
	x.suspects = nil
	x.twins = nil
}

func (x *extract) indexPayment(first suspect, rows []*row) {
	payment := x.payments(rows, first.reference)[0]
	payment.Placement = first.placement
	if payment.Amount.Minor == fractional {
		payment.Amount = dossier.Money{}
	}
	if payment.Evidence == unlisted {
		payment.Evidence = dossier.Inconclusive
	}
	if !lookalike.IsReference(first.reference) {
		// Money that came the other way, with nothing to tie it to an order, is not an effect.
		if !slices.ContainsFunc(rows, func(r *row) bool { return !r.otherSign }) {
			return
		}
		if payment.HoldsMoney() && !payment.CreatedAt.IsZero() {
			x.unnamed = append(x.unnamed, &payment)
		}
	}
	// The index takes as many objects as there can be suspects.
	_ = x.lookAlikes.Add(lookalike.Object{Effect: payment, Label: first.label})
}

// query is a question as the look-alikes see it. A row that has only a day is dated at the end of that day.
func (x *extract) query(q providers.Question) *lookalike.Query {
	if x.coarseDates {
		q.LastTry = q.LastTry.Add(24 * time.Hour)
	}
	return &lookalike.Query{Question: q}
}
