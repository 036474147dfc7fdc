package draft

import (
	"context"
	"regexp"
	"slices"

	"github.com/reprise/reprise/internal/sqldb"
)

// paymentID matches the ids that Stripe and Mollie give to what can be refunded.
var paymentID = regexp.MustCompile(`^(pi|ch|py|tr)_`)

func (st *store) holdsRefunds() bool { return refundTables.Match(st.table.Name) }

// findParent maps "parent" to the column, here or in a neighbour, whose values are a provider's ids of payments.
func (st *store) findParent(ctx context.Context, db sqldb.Querier) error {
	var candidates []string
	for _, column := range st.table.ColumnNames() {
		if parentNames.Match(column) && st.kinds[column].Kind == sqldb.KindText {
			candidates = append(candidates, column)
		}
	}
	for _, n := range st.neighbours {
		if column := likeliestExternalID(n.table, n.table.ColumnNames()); n.owns() && column != "" {
			candidates = append(candidates, st.borrow(n, column))
		}
	}
	for _, column := range candidates {
		values, err := st.values(ctx, db, column, maxValues)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(values, func(value string) bool { return !paymentID.MatchString(value) }) {
			st.columns["parent"] = column
			// The refunds of one order would all share its reference.
			delete(st.columns, "reference")
			return nil
		}
	}
	return nil
}
