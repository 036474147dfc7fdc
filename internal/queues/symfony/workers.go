package symfony

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// neglectedAfter is how long a message may be due before its queue is taken to have no worker.
const neglectedAfter = time.Hour

// activity is what the table shows of one live queue. A date is zero when no row has it.
type activity struct{ oldestDue, lastTaken time.Time }

// unreadTransports finds the Doctrine transports whose queue_name the table shows that no worker reads.
func (q *queue) unreadTransports(ctx context.Context, now time.Time) ([]queues.Unread, error) {
	if q.live == nil {
		return nil, nil
	}
	live, err := q.readActivity(ctx)
	if err != nil {
		return nil, err
	}
	recently := now.Add(-neglectedAfter)
	someWorkerRuns := false
	for _, seen := range live {
		someWorkerRuns = someWorkerRuns || seen.lastTaken.After(recently)
	}
	var found []queues.Unread
	for _, name := range slices.Sorted(maps.Keys(q.transports)) {
		if !q.transports[name].inSQL() {
			continue
		}
		queueName := q.transports[name].queueName
		own, hasRows := live[queueName]
		_, namesakeHasRows := live[name]
		unread := queues.Unread{Advice: config.Advice{Key: "transports"}}
		switch {
		case !hasRows && queueName != name && (namesakeHasRows || slices.Contains(q.failedNames, name+"_failed")):
			unread.Certain = namesakeHasRows
			unread.Text = fmt.Sprintf("transport %s is given the queue_name %s, which no row has, "+
				"and the table suggests that its workers read %[1]s", name, queueName)
			unread.Fix = fmt.Sprintf("check its DSN in messenger.yaml; it probably needs {%s: %[1]s}", name)
		case !own.oldestDue.IsZero() && own.oldestDue.Before(recently) && !own.lastTaken.After(recently):
			// With no worker at all, they may only have been stopped for the outage.
			unread.Certain = someWorkerRuns
			unread.Text = fmt.Sprintf("no worker reads the queue_name %s of transport %s: "+
				"a message has been due there since %s", queueName, name, own.oldestDue.UTC().Format(time.RFC3339))
			unread.Fix = "start its workers before a replay, or give the queue_name that they read"
		default:
			continue
		}
		found = append(found, unread)
	}
	return found, nil
}

// readActivity sums up each live queue that has a row, by its queue_name.
func (q *queue) readActivity(ctx context.Context) (map[string]activity, error) {
	statement := `SELECT queue_name, MIN(CASE WHEN delivered_at IS NULL THEN available_at END),
		MAX(CASE WHEN delivered_at < '` + handledAt + `' THEN delivered_at END)
		FROM ` + q.db.Dialect().Table(q.LiveTable) + " GROUP BY queue_name"
	live := map[string]activity{}
	err := q.db.Query(ctx, statement, nil, func(row sqldb.Row) error {
		name := string(row.Values[0])
		if q.LiveTable == q.Table && slices.Contains(q.failedNames, name) {
			return nil
		}
		// NULL, or a date that cannot be read, stays zero and shows nothing.
		var seen activity
		seen.oldestDue, _, _ = sqldb.ParseTime(string(row.Values[1]), q.zone)
		seen.lastTaken, _, _ = sqldb.ParseTime(string(row.Values[2]), q.zone)
		live[name] = seen
		return nil
	})
	return live, err
}
