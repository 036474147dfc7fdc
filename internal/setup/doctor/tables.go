package doctor

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

// use is a table that a flow reads, with the privileges that changing things takes.
type use struct {
	db    sqldb.Querier
	table string
	needs []string
}

// uses leaves out what could not be read, and the tables that only a user's statements name.
func (f *flowDoctor) uses() []use {
	var uses []use
	if r := f.records; r != nil && r.table != nil {
		uses = []use{{db: f.db, table: r.table.Name}}
		if len(f.Intentions.Writes) > 0 {
			uses[0].needs = []string{"UPDATE"}
		}
	}
	for _, b := range f.Bindings {
		described := b.Description
		if _, read := f.messages[b]; !read || described.FailedTable == "" {
			continue
		}
		needs := []string{"INSERT", "UPDATE", "DELETE"}
		uses = append(uses, use{db: b.DB, table: described.FailedTable, needs: needs})
		if live := described.LiveTable; live != "" && live != described.FailedTable && f.Policy.ViaQueue {
			uses = append(uses, use{db: b.DB, table: live, needs: needs})
		}
	}
	return uses
}

// tables finds what no privilege mends.
func (f *flowDoctor) tables(ctx context.Context, c *check) error {
	for _, u := range f.uses() {
		if err := sqldb.CheckEngine(ctx, u.db, u.table); err != nil {
			level := Warning
			if f.Replay != nil || (f.Intentions != nil && len(f.Intentions.Writes) > 0) {
				level = Failure
			}
			c.addError(level, err)
		}
		hidden, err := catalog.HidesRows(ctx, u.db, u.table)
		if err != nil {
			return err
		}
		if hidden {
			warnOfHiddenRows(c, u.table)
		}
	}
	for _, b := range f.Bindings {
		if _, read := f.messages[b]; !read {
			continue
		}
		if err := checkQueriesSeeAll(ctx, c, b); err != nil {
			return err
		}
	}
	return nil
}

// checkQueriesSeeAll warns once if row-level security filters any of a queue's queries. A live message that is
// hidden would pass for one that is not on its way.
func checkQueriesSeeAll(ctx context.Context, c *check, b *preview.Binding) error {
	for _, query := range b.Description.Queries {
		hidden, err := catalog.QueryHidesRows(ctx, b.DB, query)
		if err != nil {
			return err
		}
		if hidden {
			warnOfHiddenRows(c, "queue "+b.Name)
			break
		}
	}
	return nil
}

func warnOfHiddenRows(c *check, source string) {
	c.add(Warning, "row-level security may hide rows of %s from this role, and a hidden row proves nothing", source).
		fix("give the role a policy that shows every row, or BYPASSRLS")
}

func (f *flowDoctor) privileges(ctx context.Context, c *check) error {
	var allowed, refused, grants []string
	for _, u := range f.uses() {
		if len(u.needs) == 0 {
			continue
		}
		lacking, err := catalog.Lacks(ctx, u.db, u.table, u.needs...)
		if err != nil {
			return err
		}
		if len(lacking) == 0 {
			allowed = append(allowed, u.table)
			continue
		}
		role, err := catalog.Role(ctx, u.db)
		if err != nil {
			return err
		}
		refused = append(refused, u.table)
		grants = append(grants, "GRANT "+strings.Join(lacking, ", ")+" ON "+u.db.Dialect().Table(u.table)+" TO "+role)
	}
	if len(refused) > 0 {
		c.add(Warning, "this role may read %s, but not change what reconcile and replay change",
			firstFew(slices.Compact(refused))).
			fix("if it is meant to change things, let it").sql(slices.Compact(grants)...)
	} else if len(allowed) > 0 {
		c.add(OK, "this role may change %s", firstFew(slices.Compact(allowed)))
	}
	if in := f.Intentions; in != nil && !f.Local() && !f.Finish.Calls() {
		// A finish by command or by HTTP has the application record the success itself.
		if _, writes := in.Writes[dossier.Succeeded]; !writes {
			c.add(Warning, "reprise may not write succeeded, so reconcile cannot close a confirmed effect").
				fix(`when you want it to, add a "finish" that has the application record the success; ` +
					`or list the states under "writes", with the SQL that the application runs then`).at(f.Source.At("intentions", "writes"))
		}
	}
	return nil
}
