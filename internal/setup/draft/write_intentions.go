package draft

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

func (w *writer) intentions() {
	st := w.store
	if st == nil {
		if len(w.bindings) == 0 {
			w.set("intentions", "", `Neither idempotency records nor a failure queue were found. Run init again with --table, or write {kit: true} and run "reprise migrate --kit".`)
		} else {
			w.comment("No idempotency table was found, so dossiers come from the failed messages alone. If there is one, run init again with --table.")
		}
		return
	}
	if len(w.others) > 0 {
		w.comment("These tables may hold other flows, and init drafts one with --table: %s.", listed(w.others))
	}
	w.under("intentions:", func() {
		if st.kit() {
			w.kit()
		} else {
			w.line("table: %s", scalar(st.table.Name))
			w.where()
			w.under("columns:", w.columns)
			w.states()
		}
		if w.provider == config.NoProvider {
			w.answer("retention", Question{Title: "How long does the application keep these rows?", Example: "90d", Check: checkRetention,
				Help: "How long the application keeps a row, such as 90d, or forever. An older row that is missing proves nothing."})
		}
		w.writes()
	})
}

func (w *writer) kit() {
	if len(w.store.operations) > 1 {
		w.comment("The kit's rows name these flows, which each need an entry like this one: %s.", listed(w.store.operations))
	}
	w.comment("With the kit, reconcile may write the state of its intentions.")
	w.line("kit: true")
}

func checkRetention(text string) error {
	if text == "forever" {
		return nil
	}
	_, err := config.ParseDuration(text)
	return err
}

var simpleName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

func (w *writer) where() {
	st := w.store
	d := w.db.Dialect()
	if len(st.operations) == 0 {
		return
	}
	column := st.operation
	value := st.chosenOperation()
	help := fmt.Sprintf("One flow is one kind of effect, and %s holds: %s.", column, listed(st.operations))
	if value == "" {
		value = w.ask(Question{Name: "where", Title: "Which " + printable(column) + " is this flow about?", Help: help, Options: st.operations})
	}
	if !simpleName.MatchString(column) {
		column = d.Quote(column)
	}
	if value == "" {
		w.set("where", "", fmt.Sprintf("%s Write a condition such as %s = %s", help, column, d.Literal(st.operations[0])))
		return
	}
	w.set("where", column+" = "+d.Literal(value), help)
}

func (w *writer) columns() {
	st := w.store
	for _, name := range config.IntentionColumns {
		column := st.columns[name]
		switch {
		case column == "" && slices.Contains([]string{"key", "state", "created_at"}, name):
			w.answer(name, Question{Name: "column", Title: "Which column holds the " + name + "?", Options: columnNames(st.table),
				Help: "The column that holds the " + name + ", among: " + listed(columnNames(st.table)) + "."})
		case column == "":
		case name == "amount_decimal" && st.columns["currency"] == "":
			w.comment(`A decimal amount needs a currency, which "query" can give as a constant:`)
			w.line("# %s: %s", name, scalar(column))
		case name == "amount_minor" && !is(names[name], column):
			w.set(name, column, "Taken to be in cents. If it is in whole units, write amount_decimal.")
		case name == "reference" && w.provider != config.NoProvider:
			w.set(name, column, "What the provider is asked for.")
		default:
			w.set(name, column, "")
		}
	}
}

func (w *writer) states() {
	st := w.store
	values := map[dossier.State][]string{}
	unplaced := []string{}
	own := true
	for _, value := range st.states {
		if state := meaning(value); state != "" {
			values[state] = append(values[state], value)
		} else {
			unplaced = append(unplaced, value)
		}
		own = own && slices.Contains(dossier.States, dossier.State(value))
	}
	column := st.columns["state"]
	switch flag := is(names["state"][2:], column); {
	case flag && st.kinds[column].Kind == sqldb.KindBool:
		values = map[dossier.State][]string{dossier.Succeeded: {"true"}, dossier.InProgress: {"false"}}
		unplaced = nil
	case flag && st.table.Type(column) == "tinyint(1)":
		values = map[dossier.State][]string{dossier.Succeeded: {"1"}, dossier.InProgress: {"0"}}
		unplaced = nil
	case own && len(st.states) > 0 && st.kinds[column].Kind == sqldb.KindText:
		w.comment("The table uses reprise's own words. So far it holds: %s.", listed(st.states))
		for _, state := range dossier.States {
			values[state] = []string{string(state)}
		}
	default:
		w.comment("Placed by their spelling: check each. A failure that must never be tried again belongs under failed_final.")
	}
	w.under("states:", func() {
		for _, state := range dossier.States {
			switch list := values[state]; {
			case len(list) > 1:
				w.line("%s: %s", state, sequence(list))
			case len(list) == 1:
				w.line("%s: %s", state, scalar(list[0]))
			case state == dossier.Succeeded:
				value := w.answer(string(state), Question{Title: "How does the application spell a success?",
					Help: strings.TrimSuffix("The value of "+column+" that means a success. None was recognised among: "+listed(st.states), " None was recognised among: ")})
				unplaced = slices.DeleteFunc(unplaced, func(other string) bool { return other == value })
			}
		}
		if len(unplaced) > 0 {
			w.comment("Not placed, so doctor fails until each is listed as in_progress, succeeded, failed_retryable, failed_final or unknown: %s", listed(unplaced))
		}
	})
}

func (w *writer) writes() {
	w.comment("To let reconcile and replay record what they find, list the states that reprise may write, each with " +
		"the statements that the application itself runs along with it. For example:")
	w.block(`# writes:
#   succeeded: ["UPDATE orders SET paid = true WHERE ref = @reference"]
#   failed_retryable: []`)
}
