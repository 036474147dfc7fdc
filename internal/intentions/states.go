package intentions

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Unicode can write "é" as one character (NFC) or as two (NFD). The two look alike in an editor, and differ in a
// database. A state is the same in either form, and reprise writes it in the form that the table holds.

// Spellings lists a state's values as the configuration gives them. With no "states", it uses our own words.
func Spellings(cfg *config.Intentions, state dossier.State) []string {
	if len(cfg.States) == 0 {
		return []string{string(state)}
	}
	return cfg.States[state]
}

// Meaning is the state that a value of the state column stands for, or "".
func (m Mapping) Meaning(stored string) dossier.State {
	return m.States[norm.NFC.String(spelling(stored, m.Columns["state"], m.States))]
}

// spelling is a value of the state column as "states" would list it.
func spelling(stored string, column sqldb.Column, states map[string]dossier.State) string {
	if column.Kind == sqldb.KindBool && states[stored] == "" {
		return map[string]string{"t": "true", "f": "false"}[stored]
	}
	return strings.TrimRight(stored, " ") // a CHAR column pads its values
}

// mapStates fills in what each value means, and how the table spells each state.
func (s *source) mapStates(ctx context.Context, db sqldb.Querier) error {
	held, err := s.sampleStates(ctx, db)
	if err != nil {
		return err
	}
	for _, state := range dossier.States {
		for _, typed := range Spellings(s.flow.Intentions, state) {
			s.states[norm.NFC.String(typed)] = state
			s.spellings[state] = append(s.spellings[state], inFormOf(held, typed))
		}
	}
	return nil
}

func hasTwoForms(text string) bool { return norm.NFC.String(text) != norm.NFD.String(text) }

// sampleStates lists the values that some of the rows hold. It reads nothing unless a state has two forms.
func (s *source) sampleStates(ctx context.Context, db sqldb.Querier) ([]string, error) {
	matters := slices.ContainsFunc(dossier.States, func(state dossier.State) bool {
		return slices.ContainsFunc(s.flow.Intentions.States[state], hasTwoForms)
	})
	if !matters {
		return nil, nil
	}
	some := "SELECT " + s.column("state") + " AS held FROM " + s.from + " LIMIT 1000"
	var held []string
	err := db.Query(ctx, "SELECT DISTINCT held FROM "+sqldb.Subquery(some, "sample"), nil, func(row sqldb.Row) error {
		held = append(held, strings.TrimRight(string(row.Values[0]), " "))
		return nil
	})
	return held, s.explain(err)
}

// inFormOf spells a value as the held ones are spelt. Where they do not tell, it takes NFC, as keyboards do.
func inFormOf(held []string, typed string) string {
	composed := norm.NFC.String(typed)
	decomposed := norm.NFD.String(typed)
	switch {
	case slices.Contains(held, typed):
		return typed
	case slices.Contains(held, composed):
		return composed
	case slices.ContainsFunc(held, func(value string) bool { return !norm.NFC.IsNormalString(value) }):
		return decomposed
	}
	return composed
}

// inStates is the condition on the state column, with literals so that a partial index can match it.
func (s *source) inStates(states ...dossier.State) string {
	var values []string
	for _, state := range states {
		for _, value := range s.spellings[state] {
			values = append(values, s.dialect.Literal(value))
		}
	}
	if len(values) == 0 {
		return "FALSE"
	}
	return s.column("state") + " IN (" + strings.Join(values, ", ") + ")"
}

// meaning is the state that a spelling stands for, or "".
func (s *source) meaning(stored string) dossier.State { return s.states[norm.NFC.String(stored)] }
