package intentions

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Details are personal data. They are read here, when somebody wants to see them, and are no part of an Intention,
// so nothing that is logged or journalled can hold one.

// mapDetails finds the column of each detail.
func (s *source) mapDetails(found []sqldb.Column, at config.Block) error {
	names := columnNames(found)
	details := s.flow.Intentions.Details
	for _, name := range slices.Sorted(maps.Keys(details)) {
		i := indexOfName(names, details[name])
		if i < 0 {
			return at.At("details", name).Errorf("%s", config.UnknownName("column", details[name], names))
		}
		s.details = append(s.details, detailColumn{name: name, column: found[i]})
	}
	return nil
}

type detailColumn struct {
	name   string
	column sqldb.Column
}

// Details visits the intentions that have one of these keys, each with its details that are not empty.
func (r *Reader) Details(ctx context.Context, keys []string, visit func(*dossier.Intention, []dossier.Detail)) error {
	s, err := r.describe(ctx)
	if err != nil || len(s.details) == 0 {
		return err
	}
	extra := ""
	for _, detail := range s.details {
		extra += ", " + s.dialect.Quote(detail.column.Name)
	}
	for chunk := range slices.Chunk(keys, sqldb.ListSize) {
		among, list := s.among("key", "wanted", chunk)
		err := r.db.Query(ctx, s.selection(extra, among), sqldb.Args{"wanted": list}, func(row sqldb.Row) error {
			var details []dossier.Detail
			for i, detail := range s.details {
				if value := AsText(detail.column, row.Values[len(s.names)+i]); value != "" {
					details = append(details, dossier.Detail{Name: detail.name, Value: dossier.CleanError(value)})
				}
			}
			visit(s.parse(row), details)
			return nil
		})
		if err != nil {
			return s.explain(err)
		}
	}
	return nil
}

// ByDetail reads the newest intentions, up to limit, one of whose details is text in any letter case.
func (r *Reader) ByDetail(ctx context.Context, text string, limit int, visit Visit) error {
	s, err := r.describe(ctx)
	if err != nil || len(s.details) == 0 {
		return err
	}
	var conditions []string
	for _, detail := range s.details {
		conditions = append(conditions, s.lower(s.dialect.Quote(detail.column.Name))+" = "+s.lower("@text"))
	}
	return r.readNewest(ctx, s, strings.Join(conditions, " OR "), text, limit, visit)
}

// ByPartOfReference reads the newest intentions, up to limit, whose reference holds text in any letter case.
func (r *Reader) ByPartOfReference(ctx context.Context, text string, limit int, visit Visit) error {
	s, err := r.describe(ctx)
	if err != nil || !s.has("reference") {
		return err
	}
	// POSITION, unlike LIKE, gives no character of the text a meaning.
	condition := "POSITION(" + s.lower("@text") + " IN " + s.lower(s.column("reference")) + ") > 0"
	return r.readNewest(ctx, s, condition, text, limit, visit)
}

func (s *source) lower(expression string) string {
	return "LOWER(" + s.dialect.AsText(expression) + ")"
}

func (r *Reader) readNewest(ctx context.Context, s *source, condition, text string, limit int, visit Visit) error {
	newest := " ORDER BY " + s.column("created_at") + " DESC LIMIT " + strconv.Itoa(limit)
	return r.read(ctx, s, "("+condition+")"+newest, sqldb.Args{"text": sqldb.Text(text)}, visit)
}
