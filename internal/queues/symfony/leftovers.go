package symfony

import (
	"context"

	"github.com/reprise/reprise/internal/sqldb"
)

// isLeftover matches the rows that Close has marked, and none that a worker has: those keep their body.
// The headers of such a row can still quote a customer.
const isLeftover = "delivered_at = '" + handledAt + "' AND body = ''"

// leavesRows reports whether Close marks a row instead of deleting it.
func (q *queue) leavesRows() bool {
	return q.failed != nil && q.live == q.failed && q.db.Dialect() == sqldb.MySQL
}

// Leftovers implements queues.Tidier.
func (q *queue) Leftovers(ctx context.Context) ([]string, error) {
	if !q.leavesRows() {
		return nil, nil
	}
	statement := "SELECT id FROM " + sqldb.MySQL.Table(q.Table) + " WHERE " + isLeftover + " ORDER BY id"
	var ids []string
	err := q.db.Query(ctx, statement, nil, func(row sqldb.Row) error {
		ids = append(ids, string(row.Values[0]))
		return nil
	})
	return ids, err
}

// DeleteLeftover implements queues.Tidier. One statement on one row, with no lock held before it, gives a polling
// worker the least room to deadlock.
func (q *queue) DeleteLeftover(ctx context.Context, tx sqldb.Tx, id string) (bool, error) {
	count, err := tx.Exec(ctx, "DELETE FROM "+sqldb.MySQL.Table(q.Table)+" WHERE id = @id AND "+isLeftover,
		sqldb.Args{"id": sqldb.Text(id)})
	return count == 1, err
}
