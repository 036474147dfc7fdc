package doctor

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/sqldb"
)

// inPostgres runs work in a read-only transaction on the application's database, for what sqldb does not offer.
func (d *doctor) inPostgres(ctx context.Context, work func(pgx.Tx) error) error {
	pool, err := sqldb.OpenPool(d.app.Config.Database)
	if err != nil {
		return err
	}
	defer sqldb.ClosePool(pool)
	return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: "BEGIN READ ONLY; " + sqldb.TxLimits()}, work)
}

// trace asks PostgreSQL from which table a query's key comes, and fills in the columns that come from it unchanged.
func (f *flowDoctor) trace(ctx context.Context, r *records) (table string, err error) {
	err = f.inPostgres(ctx, func(tx pgx.Tx) error {
		described, err := tx.Conn().PgConn().Prepare(ctx, "", "SELECT * FROM "+r.From, nil)
		if err != nil {
			return err
		}
		var home uint32
		for _, field := range described.Fields {
			if field.Name == r.Columns["key"].Name {
				home = field.TableOID
			}
		}
		for _, field := range described.Fields {
			if home == 0 || field.TableOID != home {
				continue
			}
			var column string
			err := tx.QueryRow(ctx, `SELECT CASE WHEN pg_table_is_visible(c.oid) THEN relname::text ELSE nspname || '.' || relname END, attname
				FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
				WHERE c.oid = $1 AND attnum = $2`, home, int16(field.TableAttributeNumber)).Scan(&table, &column)
			if err != nil {
				return err
			}
			r.tableColumn[strings.ToLower(field.Name)] = column
		}
		return nil
	})
	return table, err
}

// plan is PostgreSQL's plan for a statement if it avoids reading whole tables wherever it can, as it
// will once they are large. Only the planner knows which partial index a condition matches.
func (f *flowDoctor) plan(ctx context.Context, statement string) (plan string, err error) {
	err = f.inPostgres(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SET LOCAL enable_seqscan = off; SET LOCAL jit = off"); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, "EXPLAIN (COSTS OFF) "+statement) // the error comes with the rows
		lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
		plan = strings.Join(lines, "\n")
		return err
	})
	return plan, err
}
