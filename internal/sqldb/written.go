package sqldb

import "context"

// CheckEngines is CheckEngine for each table that a statement writes.
func CheckEngines(ctx context.Context, q Querier, statement string) error {
	for _, table := range writtenTables(statement) {
		if err := CheckEngine(ctx, q, table); err != nil {
			return err
		}
	}
	return nil
}
