package draft

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/sqldb"
)

func (w *writer) intentions() {
	st := w.store
	if st == nil {
		if len(w.bindings) == 0 {
			w.Set("intentions", "", `Neither idempotency records nor a failure queue were found. `+
				`Run init again with --table, or write {kit: true} and run "reprise migrate --kit".`)
		} else {
			w.Comment("No idempotency table was found, " +
				"so dossiers come from the failed messages alone. If there is one, run init again with --table.")
		}
		return
	}
	if w.guessedTable {
		w.Comment("A guess: %s has the columns of payments. It is right only if the application writes a row there "+
			"before it calls the provider.", st.table.Name)
	}
	if others := w.otherTables(); len(others) > 0 {
		w.Comment("These tables may hold other flows, and init drafts one with --table: %s.", form.Listed(others))
	}
	w.Under("intentions:", func() {
		if st.isKit() {
			w.kit()
		} else {
			w.source()
			w.states()
		}
		if w.provider == config.NoProvider {
			w.Answer("retention", form.Question{Title: "How long does the application keep these rows?", Example: "90d",
				Check: checkRetention,
				Help: "How long the application keeps a row, such as 90d, " +
					"or forever. An older row that is missing proves nothing."})
		}
		w.writes()
	})
}

func (w *writer) kit() {
	if len(w.store.operations) > 1 {
		w.Comment("The kit's rows name these flows, which each need an entry like this one: %s.",
			form.Listed(w.store.operations))
	}
	w.Comment("With the kit, reconcile may write the state of its intentions.")
	w.Line("kit: true")
}

func checkRetention(text string) error {
	if text == "forever" {
		return nil
	}
	_, err := config.ParseDuration(text)
	return err
}

var simpleName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// source writes where the intentions are, and which column holds what.
func (w *writer) source() {
	w.Comment("The columns are guessed from their names: check each.")
	if w.store.needsQuery() {
		w.query()
		return
	}
	w.Line("table: %s", form.Scalar(w.store.table.Name))
	w.where()
	w.Under("columns:", w.columns)
}

func (st *store) operationHelp() string {
	return fmt.Sprintf("One flow is one kind of effect, and %s holds: %s.", st.operation, form.Listed(st.operations))
}

// askOperation returns the flow's value of the column that tells effects apart, or "".
func (w *writer) askOperation() string {
	st := w.store
	if value := st.chosenOperation(); value != "" {
		return value
	}
	return w.Ask(form.Question{Name: "where", Title: "Which " + form.Printable(st.operation) + " is this flow about?",
		Help: st.operationHelp(), Options: st.operations})
}

func (w *writer) where() {
	st := w.store
	d := w.db.Dialect()
	if len(st.operations) == 0 {
		return
	}
	column := sqlName(d, st.operation)
	help := st.operationHelp()
	value := w.askOperation()
	if value == "" {
		w.Set("where", "", fmt.Sprintf("%s Write a condition such as %s = %s", help, column, d.Literal(st.operations[0])))
		return
	}
	w.Set("where", column+" = "+d.Literal(value), help)
}

func (w *writer) columns() {
	st := w.store
	for _, name := range config.IntentionColumns {
		column := st.columns[name]
		switch {
		case st.isDerived(column):
			w.Set(name, "", "It seems to be "+column+`, which needs "query" instead of "table".`)
		case column == "" && slices.Contains(config.RequiredColumns, name):
			w.Answer(name, form.Question{Name: "column", Title: "Which column holds the " + name + "?",
				Options: st.table.ColumnNames(),
				Help:    "The column that holds the " + name + ", among: " + form.Listed(st.table.ColumnNames()) + "."})
		case column == "":
		case name == "amount_decimal" && st.columns["currency"] == "":
			w.Comment(`A decimal amount needs a currency, which "query" can give as a constant:`)
			w.Line("# %s: %s", name, form.Scalar(column))
		default:
			w.Set(name, column, w.columnHelp(name))
		}
	}
}

// columnHelp says what a mapping assumes, or is "".
func (w *writer) columnHelp(name string) string {
	st := w.store
	column := st.columns[name]
	switch {
	case name == "key" && column == st.primaryKey && !usualNames[name].Match(column):
		return "No column looks like an idempotency key, so a row is known by its primary key."
	case name == "amount_minor" && !usualNames[name].Match(column):
		return "Taken to be in cents. If it is in whole units, write amount_decimal."
	case name == "reference" && st.referenceCompared:
		return "The provider's payments were seen to carry it."
	case name == "reference" && w.provider != config.NoProvider:
		return "What the provider is asked for."
	case name == "parent":
		return "The payment that is refunded. Its refunds are listed, so they need no reference."
	}
	return ""
}

// placeStates guesses which of the table's values mean each state, and says in a comment how it guessed.
func (w *writer) placeStates() (values map[dossier.State][]string, unplaced []string) {
	st := w.store
	column := st.columns["state"]
	if flagNames.Match(column) {
		switch {
		case st.kinds[column].Kind == sqldb.KindBool:
			return map[dossier.State][]string{dossier.Succeeded: {"true"}, dossier.InProgress: {"false"}}, nil
		case st.table.Type(column) == "tinyint(1)":
			return map[dossier.State][]string{dossier.Succeeded: {"1"}, dossier.InProgress: {"0"}}, nil
		}
	}
	values = map[dossier.State][]string{}
	isForeign := func(value string) bool { return !slices.Contains(dossier.States, dossier.State(value)) }
	if len(st.states) > 0 && !slices.ContainsFunc(st.states, isForeign) && st.kinds[column].Kind == sqldb.KindText {
		w.Comment("The table uses reprise's own words. So far it holds: %s.", form.Listed(st.states))
		for _, state := range dossier.States {
			values[state] = []string{string(state)}
		}
		return values, nil
	}
	w.Comment("Placed by their spelling: check each. A failure that must never be tried again belongs under failed_final.")
	for _, value := range st.states {
		if state := meaning(value); state != "" {
			values[state] = append(values[state], value)
		} else {
			unplaced = append(unplaced, value)
		}
	}
	return values, unplaced
}

func (w *writer) states() {
	st := w.store
	column := st.columns["state"]
	values, unplaced := w.placeStates()
	w.Under("states:", func() {
		for _, state := range dossier.States {
			switch list := values[state]; {
			case len(list) > 1:
				w.Line("%s: %s", state, form.Sequence(list))
			case len(list) == 1:
				w.Line("%s: %s", state, form.Scalar(list[0]))
			case state == dossier.Succeeded:
				help := "The value of " + column + " that means a success."
				if len(st.states) > 0 {
					help += " None was recognised among: " + form.Listed(st.states)
				}
				value := w.Answer(string(state),
					form.Question{Title: "How does the application spell a success?", Help: help})
				unplaced = slices.DeleteFunc(unplaced, func(other string) bool { return other == value })
			}
		}
		if len(unplaced) > 0 {
			w.Comment("Not placed, so doctor fails until each is listed as in_progress, succeeded, "+
				"failed_retryable, failed_final or unknown: %s", form.Listed(unplaced))
		}
	})
}

func (w *writer) writes() {
	w.Comment("To let reconcile and replay record what they find, list the states that reprise may write, each with " +
		"the statements that the application itself runs along with it. For example:")
	w.Lines(`# writes:
#   succeeded: ["UPDATE orders SET paid = true WHERE ref = @reference"]
#   failed_retryable: []`)
	if w.store.needsQuery() {
		w.Comment(`With a query, those statements must set the state too, and "lock" must lock the row.`)
	}
}
