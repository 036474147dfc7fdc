package intentions

import (
	"context"
	"maps"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// ColumnNames lists the names that Values gives: every column's own, and ours for those that are mapped.
func (r *Reader) ColumnNames(ctx context.Context) ([]string, error) {
	s, err := r.describe(ctx)
	if err != nil {
		return nil, err
	}
	columns, err := r.db.Describe(ctx, "SELECT * FROM "+s.from)
	names := append([]string{}, s.names...)
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names, err
}

// Values reads every column of a dossier's intention as text. They are all empty if it has none.
func (r *Reader) Values(ctx context.Context, d *dossier.Dossier) (map[string]string, error) {
	s, err := r.describe(ctx)
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	if d.Intention == nil {
		names, err := r.ColumnNames(ctx)
		for _, name := range names {
			values[name] = ""
		}
		return values, err
	}
	condition, args := s.identify(d.Scope, d.Key)
	rows := 0
	err = r.db.Query(ctx, "SELECT * FROM "+s.from+" WHERE "+s.where+" AND "+condition, args, func(row sqldb.Row) error {
		rows++
		for i, column := range row.Columns {
			values[column.Name] = AsText(column, row.Values[i])
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if rows != 1 {
		return nil, ErrChanged
	}
	mapped := make(map[string]string, len(s.columns))
	for name, column := range s.columns {
		mapped[name] = values[column.Name]
	}
	maps.Copy(values, mapped)
	return values, nil
}
