package doctor

import (
	"context"

	"github.com/reprise/reprise/internal/sqldb/catalog"
)

// triggers finds what the database itself adds to reprise's writes.
func (f *flowDoctor) triggers(ctx context.Context, c *check) error {
	if r := f.records; r != nil && r.table != nil && r.tableColumn["updated_at"] != "" && len(f.Intentions.Writes) > 0 {
		column := r.tableColumn["updated_at"]
		touching, err := catalog.Touching(ctx, f.db, r.table.Name, column)
		if err != nil {
			return err
		}
		if len(touching) > 0 {
			c.add(Warning, "%s sets %s.%s at every update, so a write by reprise looks like a new try: "+
				"the quiet period starts again, and plans and decisions lapse", firstFew(touching), r.table.Name, column).
				fix("map updated_at to a column that only the application's tries set, " +
					"or have the trigger leave the writes of reprise's role alone").
				at(r.at.At("columns"))
		}
	}
	for _, b := range f.Bindings {
		table := b.Description.FailedTable
		if _, read := f.messages[b]; !read || table == "" {
			continue
		}
		dependents, err := catalog.Cascades(ctx, b.DB, table)
		if err != nil {
			return err
		}
		if len(dependents) > 0 {
			c.add(Warning, "removing a message from %s also deletes rows of %s, which are not archived "+
				"and which rollback cannot restore", table, firstFew(dependents)).
				fix("if those rows matter, drop ON DELETE CASCADE from the foreign key, or make it SET NULL")
		}
	}
	return nil
}
