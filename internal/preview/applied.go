package preview

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview/join"
	"github.com/reprise/reprise/internal/sqldb"
)

// progress says how far each aggregate has got.
type progress struct {
	// succeeded and created come from the flow's succeeded intentions, applied from its "ordering.applied".
	succeeded map[aggregate]int64
	created   map[aggregate]time.Time
	applied   map[string]int64
}

func raise[K comparable](sequences map[K]int64, key K, sequence int64) {
	if known, ok := sequences[key]; !ok || sequence > known {
		sequences[key] = sequence
	}
}

func (p progress) neighbours(c *Case) classify.Neighbours {
	own := aggregate{c.Scope, c.Aggregate}
	if !c.HasSequence {
		return classify.Neighbours{LaterApplied: c.Intention != nil && p.created[own].After(c.Intention.CreatedAt)}
	}
	latest, known := p.succeeded[own]
	if applied, ok := p.applied[c.Aggregate]; ok && (!known || applied > latest) {
		latest = applied
		known = true
	}
	return classify.Neighbours{Applied: known && latest >= c.Sequence, LaterApplied: known && latest > c.Sequence}
}

func (v *View) readProgress(ctx context.Context, flow *Flow, cases []*Case) (progress, error) {
	p := progress{map[aggregate]int64{}, map[aggregate]time.Time{}, map[string]int64{}}
	names := join.Names{}
	for _, c := range cases {
		names.Add(c.Aggregate)
	}
	if len(names) == 0 {
		return p, nil
	}
	if flow.Records != nil {
		err := flow.Records.By(ctx, "aggregate", names.List(), intentions.Succeeded, func(in *dossier.Intention) {
			own := aggregate{in.Scope, in.Aggregate}
			if in.HasSequence {
				raise(p.succeeded, own, in.Sequence)
			}
			if in.CreatedAt.After(p.created[own]) {
				p.created[own] = in.CreatedAt
			}
		})
		if err != nil {
			return p, err
		}
	}
	if flow.Ordering.Applied == "" {
		return p, nil
	}
	err := v.queryApplied(ctx, flow.Ordering.Applied, names.List(), p.applied)
	if sqldb.Rejected(err) {
		err = flow.Source.At("ordering", "applied").Errorf(
			`the query failed: %v; it must return the columns "aggregate" and "sequence"`, err)
	}
	return p, err
}

func (v *View) queryApplied(ctx context.Context, query string, names []string, applied map[string]int64) error {
	dialect := v.DB.Dialect()
	selection := "SELECT " + dialect.Quote("aggregate") + ", " + dialect.Quote("sequence") +
		" FROM " + sqldb.Subquery(query, "applied")
	columns, err := v.DB.Describe(ctx, selection)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(names, sqldb.ListSize) {
		condition, list := dialect.Among(columns[0], "names", chunk)
		err := v.DB.Query(ctx, selection+" WHERE "+condition, sqldb.Args{"names": list}, func(row sqldb.Row) error {
			if row.Values[1] == nil {
				return nil
			}
			sequence, err := strconv.ParseInt(string(row.Values[1]), 10, 64)
			if err != nil {
				return fmt.Errorf(`"ordering.applied" gives the sequence %q, which is not a whole number; cast it to one`,
					row.Values[1])
			}
			raise(applied, string(row.Values[0]), sequence)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
