// Package intentions reads and writes the application's idempotency records.
package intentions

import (
	"context"
	"fmt"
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
	// abandoned is the flow's condition of that name, never NULL, or "".
	abandoned string
	// columns gives the real column for each of our names that is mapped.
	columns map[string]sqldb.Column
	// names lists the mapped names in the order in which they are selected, and place is its inverse.
	names []string
	place map[string]int
	// details are in the order of their names. No ordinary read selects them.
	details []detailColumn
	// states gives the meaning of each value, in Unicode's NFC, and spellings each state's values as the table has them.
	states    map[string]dossier.State
	spellings map[dossier.State][]string
	// binary means that some mapped column is.
	binary  bool
	matters func(errorText string) bool
}

func describe(ctx context.Context, db sqldb.Querier, flow *config.Flow, zone *time.Location) (*source, error) {
	cfg := flow.Intentions
	at := flow.Source.At("intentions")
	s := &source{flow: flow, zone: zone, dialect: db.Dialect(), where: "TRUE",
		columns: map[string]sqldb.Column{}, place: map[string]int{}, states: map[string]dossier.State{},
		spellings: map[dossier.State][]string{}}
	s.from = s.dialect.Table(cfg.Table)
	if cfg.Table == "" {
		s.from = sqldb.Subquery(cfg.Query, "intentions")
	}
	if cfg.Where != "" {
		s.where = "(" + cfg.Where + "\n)"
	}
	found, err := db.Describe(ctx, "SELECT * FROM "+s.from+" WHERE "+s.where)
	if err == nil && cfg.Abandoned != "" {
		s.abandoned = "COALESCE((" + cfg.Abandoned + "\n), FALSE)"
		if _, err := db.Describe(ctx, "SELECT 1 FROM "+s.from+" WHERE "+s.abandoned); sqldb.Rejected(err) {
			return nil, at.At("abandoned").Fault("the condition cannot be run: "+err.Error(), "write it as after WHERE")
		}
	}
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
	if err := s.mapDetails(found, at); err != nil {
		return nil, err
	}
	if err := s.recogniseCitext(ctx, db); err != nil {
		return nil, err
	}
	return s, s.mapStates(ctx, db)
}

// recogniseCitext treats a key of type citext as the text that it is. A column of an unknown type is compared after
// a cast, which would make it heed letter case, and would not use its index.
func (s *source) recogniseCitext(ctx context.Context, db sqldb.Querier) error {
	key := s.columns["key"]
	if s.dialect != sqldb.Postgres || key.Kind != sqldb.KindOther {
		return nil
	}
	name, err := sqldb.Value(ctx, db, "SELECT typname FROM pg_type WHERE oid = pg_typeof("+
		"(SELECT COALESCE("+s.column("key")+", NULL) FROM "+s.from+" LIMIT 0))", nil) // COALESCE sees through a domain
	if name == "citext" {
		key.Kind = sqldb.KindText
		s.columns["key"] = key
	}
	return s.explain(err)
}

// explain says what to do about the error of a read, which may be nil.
func (s *source) explain(err error) error {
	switch {
	case sqldb.Rejected(err):
		return s.flow.Source.At("intentions").Errorf(
			`the intentions of flow %s cannot be read: %v; check "states", and the role's SELECT privilege`, s.flow.Name, err)
	case err != nil:
		return fmt.Errorf("reading the intentions of flow %s: %w", s.flow.Name, err)
	}
	return nil
}

func (s *source) mapColumns(found []sqldb.Column, at config.Block) error {
	cfg := s.flow.Intentions
	names := columnNames(found)
	for _, name := range config.IntentionColumns {
		wanted := cfg.Columns[name]
		if cfg.Table == "" {
			wanted = name
		}
		i := indexOfName(names, wanted)
		switch {
		case i >= 0:
			s.columns[name] = found[i]
		case cfg.Table != "" && wanted != "":
			return at.At("columns", name).Errorf("table %s: %s", cfg.Table, config.UnknownName("column", wanted, names))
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
	if s.abandoned != "" {
		s.names = append(s.names, "abandoned")
	}
	for i, name := range s.names {
		s.place[name] = i
		s.binary = s.binary || s.columns[name].Kind == sqldb.KindBytes
	}
	return nil
}

func columnNames(columns []sqldb.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// indexOfName prefers the exact spelling, since PostgreSQL allows two columns that differ only by case.
func indexOfName(names []string, wanted string) int {
	if i := slices.Index(names, wanted); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
}

func (s *source) has(name string) bool { return s.columns[name].Name != "" }

func (s *source) column(name string) string { return s.dialect.Quote(s.columns[name].Name) }

// selection reads the mapped columns, then extra. Of a command, it reads only whether there is one.
func (s *source) selection(extra, condition string) string {
	list := make([]string, len(s.names))
	for i, name := range s.names {
		list[i] = s.column(name)
		switch name {
		case "command":
			list[i] = "CASE WHEN " + list[i] + " IS NOT NULL THEN 1 END"
		case "abandoned":
			list[i] = "CASE WHEN " + s.abandoned + " THEN 1 END"
		}
	}
	return "SELECT " + strings.Join(list, ", ") + extra + " FROM " + s.from + " WHERE " + s.where + " AND " + condition
}

// unfinished takes in states that are not mapped, which must be seen to be fixed.
func (s *source) unfinished() string {
	return "(" + s.column("state") + " IS NULL OR NOT " + s.inStates(dossier.Succeeded, dossier.FailedFinal) + ")"
}
