package draft

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

const (
	// convincing is the score of a table that messages point to, or whose name or key says what it is.
	// A table that scores less is offered as a guess.
	convincing = 4
	// maxOffers bounds those guesses.
	maxOffers = 5
)

// NoTable is the choice of a user whose application keeps no intentions.
const NoTable = "none"

// nameScore says how much a table's name and its key's name suggest intentions. 0 is not at all.
func nameScore(t *catalog.Table) int {
	score := 0
	if certainKey.Likeliest(t.ColumnNames()) != "" {
		score += convincing
	}
	if certainTable.Match(t.Name) || isKitTable(t) {
		score += convincing
	}
	if likelyTable.Match(t.Name) {
		score += 2
	}
	if usualNames["key"].Likeliest(t.ColumnNames()) != "" {
		score += 2
	}
	return score
}

// shapeScore says how much a table's other columns look like those of payments. It ranks, and never convinces.
func shapeScore(t *catalog.Table) int {
	names := t.ColumnNames()
	has := func(field string) bool { return usualNames[field].Likeliest(names) != "" }
	score := 0
	if !has("created_at") {
		return score
	}
	if likeliestExternalID(t, names) != "" {
		score += 3
	}
	if (has("amount_minor") || has("amount_decimal")) && (has("state") || paidAtNames.Likeliest(names) != "") {
		score++
	}
	return score
}

// promise says how much a table is worth reading. 0 is not at all.
func promise(t *catalog.Table) int { return nameScore(t) + shapeScore(t) }

// score puts what the messages show above any name, and a table in use above an empty one.
func (st *store) score() int {
	score := nameScore(st.table) + min(len(st.states), 1)
	for _, fields := range st.links {
		if fields["key"] != "" && usualNames["key"].Match(st.columns["key"]) {
			return score + 4*convincing
		}
	}
	if len(st.links) > 0 && likelyTable.Match(st.table.Name) {
		return score + convincing
	}
	return score
}

// rank orders the tables of equal standing. Payments come before their refunds.
func (st *store) rank() int {
	rank := st.score() + shapeScore(st.table) + 2*min(len(st.links), 1)
	if st.holdsRefunds() {
		return rank - 1
	}
	return rank
}

// canBeOffered reports whether a table has what a flow of payments needs.
func (st *store) canBeOffered() bool {
	has := func(field string) bool { return st.columns[field] != "" }
	aboutMoney := has("amount_minor") || has("amount_decimal") || has("external_id")
	return has("state") && has("created_at") && aboutMoney
}

// sortStores keeps the likeliest table if it is convincing, and the others as offers.
func (s *Survey) sortStores(stores []*store) {
	slices.SortStableFunc(stores, func(a, b *store) int { return b.rank() - a.rank() })
	for _, st := range stores {
		convinces := st.score() >= convincing && st.columns["state"] != ""
		switch {
		case convinces && s.store == nil:
			s.store = st
		case (convinces || st.canBeOffered()) && len(s.offers) < maxOffers:
			s.offers = append(s.offers, st)
		}
	}
}

// otherTables names the offers that the draft does not take.
func (s *Survey) otherTables() []string {
	var names []string
	for _, st := range s.offers {
		if st != s.store {
			names = append(names, st.table.Name)
		}
	}
	return names
}

// offerTables lets the user choose when no table is convincing. With no answer, the likeliest is taken as a guess.
func (w *writer) offerTables() {
	if w.store != nil || len(w.offers) == 0 {
		return
	}
	names := w.otherTables()
	answer := w.Ask(form.Question{
		Name:    "table",
		Title:   "Which table gets a row before each call to the provider?",
		Help:    "These are guesses from the tables' columns, the likeliest first: " + strings.Join(names, ", ") + ".",
		Options: append(slices.Clone(names), NoTable),
	})
	if answer != NoTable {
		w.store = w.offers[max(slices.Index(names, answer), 0)]
		w.guessedTable = answer == ""
	}
}
