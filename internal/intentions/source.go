// Package intentions reads and writes the application's idempotency records.
package intentions

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// source is a flow's mapping, checked against the database. Both forms, table and query, become
// "SELECT columns FROM from WHERE where".
type source struct {
	flow    *config.Flow
	zone    *time.Location
	dialect sqldb.Dialect
	from    string
	where   string
	// columns gives the real column for each of our names that is mapped.
	columns map[string]sqldb.Column
	// names lists the mapped names in the order in which they are selected, and place is its inverse.
	names   []string
	place   map[string]int
	states  map[string]dossier.State
	matters func(errorText string) bool
}

func describe(ctx context.Context, db sqldb.Querier, flow *config.Flow, zone *time.Location) (*source, error) {
	cfg := flow.Intentions
	at := flow.Source.At("intentions")
	s := &source{flow: flow, zone: zone, dialect: db.Dialect(), where: "TRUE",
		columns: map[string]sqldb.Column{}, place: map[string]int{}, states: map[string]dossier.State{}}
	s.from = s.dialect.Table(cfg.Table)
	if cfg.Table == "" {
		s.from = sqldb.Subquery(cfg.Query, "intentions")
	}
	if cfg.Where != "" {
		s.where = "(" + cfg.Where + "\n)"
	}
	found, err := db.Describe(ctx, "SELECT * FROM "+s.from+" WHERE "+s.where)
	switch {
	case sqldb.Rejected(err) && cfg.Kit:
		return nil, at.Errorf(`the kit's intentions cannot be read: %v; install them with "reprise migrate --kit"`, err)
	case sqldb.Rejected(err):
		return nil, at.Errorf(
			`the intentions of flow %s cannot be read: %v; correct "table", "where" or "query", or grant SELECT`, flow.Name, err)
	case err != nil:
		return nil, err
	}
	if err := s.mapColumns(found, at); err != nil {
		return nil, err
	}
	for _, state := range dossier.States {
		for _, value := range Spellings(cfg, state) {
			s.states[value] = state
		}
	}
	return s, nil
}

func (s *source) mapColumns(found []sqldb.Column, at config.Block) error {
	cfg := s.flow.Intentions
	real := make([]string, len(found))
	for i, column := range found {
		real[i] = column.Name
	}
	for _, name := range config.IntentionColumns {
		wanted := cfg.Columns[name]
		if cfg.Table == "" {
			wanted = name
		}
		i := slices.Index(real, wanted)
		if i < 0 {
			i = slices.IndexFunc(real, func(r string) bool { return strings.EqualFold(r, wanted) })
		}
		switch {
		case i >= 0:
			s.columns[name] = found[i]
		case cfg.Table != "" && wanted != "":
			return at.At("columns", name).Errorf("table %s: %s", cfg.Table, config.UnknownName("column", wanted, real))
		case name == "key" || name == "state" || name == "created_at":
			return at.At("query").Errorf("the query returns no column %[1]q; add one with \"AS %[1]s\"", name)
		}
	}
	for _, name := range []string{"created_at", "updated_at"} {
		if s.columns[name].Kind == sqldb.KindLocalTime && s.zone == nil {
			return at.At("columns", name).Errorf("column %s: %v", s.columns[name].Name, sqldb.ErrNoZone)
		}
	}
	s.names = slices.Sorted(maps.Keys(s.columns))
	for i, name := range s.names {
		s.place[name] = i
	}
	return nil
}

// Spellings lists how the application spells a state. With no "states", it uses our own words.
func Spellings(cfg *config.Intentions, state dossier.State) []string {
	if len(cfg.States) == 0 {
		return []string{string(state)}
	}
	return cfg.States[state]
}

func (s *source) has(name string) bool { return s.columns[name].Name != "" }

func (s *source) column(name string) string { return s.dialect.Quote(s.columns[name].Name) }

// selection reads the mapped columns, then extra. Of a command, it reads only whether there is one.
func (s *source) selection(extra, condition string) string {
	list := make([]string, len(s.names))
	for i, name := range s.names {
		list[i] = s.column(name)
		if name == "command" {
			list[i] = "CASE WHEN " + list[i] + " IS NOT NULL THEN 1 END"
		}
	}
	return "SELECT " + strings.Join(list, ", ") + extra + " FROM " + s.from + " WHERE " + s.where + " AND " + condition
}

// inStates is the condition on the state column, with literals so that a partial index can match it.
func (s *source) inStates(states ...dossier.State) string {
	var values []string
	for _, state := range states {
		for _, value := range Spellings(s.flow.Intentions, state) {
			values = append(values, s.dialect.Literal(value))
		}
	}
	if len(values) == 0 {
		return "FALSE"
	}
	return s.column("state") + " IN (" + strings.Join(values, ", ") + ")"
}

// unfinished takes in states that are not mapped, which must be seen to be fixed.
func (s *source) unfinished() string {
	return "(" + s.column("state") + " IS NULL OR NOT " + s.inStates(dossier.Succeeded, dossier.FailedFinal) + ")"
}

// ErrChanged means that an intention is no longer as it was read, so nothing was done to it.
var ErrChanged = errors.New("the intention has changed since it was read")
