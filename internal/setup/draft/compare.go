package draft

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
	"github.com/reprise/reprise/internal/words"
)

// minAgreeing is how many different values a place must share with a column. One could be chance.
const minAgreeing = 2

// pairing is a place at the provider, and the column whose values it holds in so many payments.
type pairing struct {
	place, column string
	agreeing      int
}

// locateReference compares the provider's latest objects with the rows, and maps "reference" to what agrees.
// It returns the place at the provider, or "", and a sentence that gives the evidence or the reason.
func (w *writer) locateReference(ctx context.Context, read providers.ReadSpecimens) (place, note string) {
	st := w.store
	specimens, err := read(ctx)
	var best pairing
	if err == nil {
		best, err = st.bestPairing(ctx, w.db, specimens)
	}
	if err != nil {
		return "", fmt.Sprintf("The comparison failed: %v.", err)
	}
	if best.agreeing < minAgreeing {
		return "", fmt.Sprintf("Nothing on the provider's latest %d payments agrees with %s.", len(specimens), st.table.Name)
	}
	if best.column != st.columns["reference"] {
		st.columns["reference"] = best.column
		// What the messages hold was compared with the former column.
		for _, fields := range st.links {
			delete(fields, "reference")
		}
	}
	st.referenceCompared = true
	return best.place, fmt.Sprintf("Found by comparison: %d of the provider's latest %d payments hold %s here.",
		best.agreeing, len(specimens), st.describeColumn(best.column))
}

func (st *store) bestPairing(ctx context.Context, db sqldb.Querier, specimens []providers.Specimen) (pairing, error) {
	places := map[string]bool{}
	values := map[string]bool{}
	for _, specimen := range specimens {
		for place, value := range specimen.Places {
			places[place] = true
			if value != "" && dossier.Storable(value) {
				values[value] = true
			}
		}
	}
	columns, err := st.possibleReferences(ctx, db)
	if err != nil {
		return pairing{}, err
	}
	// Of two places that agree as well, metadata wins: it can be searched, and people do not edit it.
	isField := func(place string) bool { return !strings.HasPrefix(place, "metadata.") }
	sorted := slices.Sorted(maps.Keys(places))
	ordered := slices.DeleteFunc(slices.Clone(sorted), isField)
	ordered = append(ordered, slices.DeleteFunc(sorted, func(place string) bool { return !isField(place) })...)
	var best pairing
	for _, column := range columns {
		rows, err := st.rowsWith(ctx, db, column, slices.Collect(maps.Keys(values)))
		if err != nil {
			return pairing{}, err
		}
		for _, place := range ordered {
			p := pairing{place: place, column: column}
			p.agreeing = st.countAgreeing(p, specimens, rows)
			betterNamed := st.namesAgree(p) && !st.namesAgree(best)
			if p.agreeing > best.agreeing || (p.agreeing == best.agreeing && betterNamed) {
				best = p
			}
		}
	}
	return best, nil
}

// possibleReferences lists the columns that name a payment or its order, here and in the neighbours.
func (st *store) possibleReferences(ctx context.Context, db sqldb.Querier) ([]string, error) {
	columns := append([]string{st.columns["reference"], st.columns["key"]}, st.uniqueColumns()...)
	for _, n := range st.neighbours {
		if !n.owns() {
			continue
		}
		columns = append(columns, n.Column, st.borrow(n, numberNames.Likeliest(n.table.ColumnNames())))
		indexes, err := catalog.Indexes(ctx, db, n.Table)
		if err != nil {
			return nil, err
		}
		for _, index := range indexes {
			if index.Unique && len(index.Parts) == 1 && index.Parts[0] != n.Target && n.table.Has(index.Parts[0]) {
				columns = append(columns, st.borrow(n, index.Parts[0]))
			}
		}
	}
	var distinct []string
	for _, column := range columns {
		if column != "" && column != st.columns["external_id"] && !slices.Contains(distinct, column) {
			distinct = append(distinct, column)
		}
	}
	return distinct, st.describe(ctx, db)
}

// countAgreeing counts the values at a place that lead to a row of the same payment.
func (st *store) countAgreeing(p pairing, specimens []providers.Specimen, rows map[string]row) int {
	agreeing := map[string]bool{}
	for _, specimen := range specimens {
		value := specimen.Places[p.place]
		found := rows[value]
		storedID := found[st.columns["external_id"]]
		switch {
		case found == nil || (storedID != "" && storedID != specimen.ID):
		case storedID != "":
			agreeing[value] = true
		case st.amountDiffers(found, specimen.Amount):
		// Any small number is some row's id, and in a shop with one price the amount proves nothing.
		case st.kinds[p.column].Kind != sqldb.KindInteger || st.namesAgree(p):
			agreeing[value] = true
		}
	}
	return len(agreeing)
}

func (st *store) amountDiffers(found row, amount dossier.Money) bool {
	if minor := found[st.columns["amount_minor"]]; minor != "" {
		return amount.Known && minor != strconv.FormatInt(amount.Minor, 10)
	}
	ours, err := dossier.ParseDecimal(found[st.columns["amount_decimal"]], amount.Currency)
	return err == nil && amount.Known && ours.Minor != amount.Minor
}

// namesAgree reports whether a place is named after a column, as metadata.order is after order_id.
func (st *store) namesAgree(p pairing) bool {
	if p.column == "id" {
		return st.namesRow(p.place)
	}
	return slices.ContainsFunc(spellings(p.place), func(name string) bool {
		return slices.Contains([]string{words.Plain(name), words.Plain(name) + "id"}, words.Plain(p.column))
	})
}
