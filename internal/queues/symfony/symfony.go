// Package symfony reads and changes the table of Symfony Messenger's Doctrine transport.
package symfony

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// Options are the keys of a "type: symfony" queue.
type Options struct {
	// Table is the failure transport's table_name. Default messenger_messages.
	Table string `yaml:"table"`
	// LiveTable is the table_name of the other transports. Default: the same table.
	LiveTable string `yaml:"live_table"`
	// Failed lists the queue_name of each failure transport. Default failed. Any other row is live.
	Failed config.Strings `yaml:"failed"`
	// Transports gives each transport's queue_name. A message from another transport cannot be handed back.
	Transports map[string]string `yaml:"transports"`
}

// handledAt is the delivered_at with which MySQL keeps a row that a worker has finished.
const handledAt = "9999-12-31 23:59:59"

type queue struct {
	Options
	db    sqldb.Querier
	zone  *time.Location
	block config.Block
	// failed and live are the same source unless LiveTable is another table.
	failed, live *sqlqueue.Source
}

// New prepares a queue. It does not connect.
func New(db sqldb.Querier, zone *time.Location, options config.Block) (queues.Reader, queues.Writer, error) {
	q := &queue{db: db, zone: zone, block: options}
	if err := options.Decode(&q.Options); err != nil {
		return nil, nil, err
	}
	q.Table = cmp.Or(q.Table, "messenger_messages")
	q.LiveTable = cmp.Or(q.LiveTable, q.Table)
	if len(q.Failed) == 0 {
		q.Failed = config.Strings{"failed"}
	}
	for transport, name := range q.Transports {
		if name == "" || slices.Contains(q.Failed, name) {
			return nil, nil, options.At("transports", transport).Errorf(
				`transport %s needs the queue_name that its workers read, `+
					`which is "default" unless its DSN says otherwise`, transport)
		}
	}
	names := make([]string, len(q.Failed))
	for i, name := range q.Failed {
		names[i] = db.Dialect().Literal(name)
	}
	q.failed = source(q.Table, options, "table",
		"queue_name IN ("+strings.Join(names, ", ")+")")
	q.failed.Check = sqlqueue.ZoneCheck(options, "created_at", zone)
	q.live = q.failed
	reader := &sqlqueue.Reader{DB: db, Label: q.Table, Failed: q.failed, NewDecoder: q.newDecoder}
	if q.LiveTable != q.Table {
		q.live = source(q.LiveTable, options, "live_table", "FALSE")
		q.live.Prefix = sqlqueue.LivePrefix
		reader.Live = q.live
	}
	return reader, q, nil
}

// source describes a Doctrine transport's table. isFailed is the condition that a row is a failure transport's.
func source(table string, options config.Block, key, isFailed string) *sqlqueue.Source {
	return &sqlqueue.Source{
		Table: table,
		ID:    "id",
		Needs: []string{"body", "headers", "queue_name", "created_at", "available_at"},
		Where: "delivered_at IS NULL OR delivered_at <> '" + handledAt + "'",
		Place: "CASE WHEN " + isFailed + " AND delivered_at IS NULL THEN " + sqlqueue.Failed +
			" WHEN " + isFailed + " THEN " + sqlqueue.FailedAndHeld +
			" WHEN delivered_at IS NULL THEN " + sqlqueue.Live + " ELSE " + sqlqueue.Held + " END",
		At:  options.At(key),
		Fix: `set "` + key + `" to the Doctrine transport's table_name, and let this role read it`,
	}
}
