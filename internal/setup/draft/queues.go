package draft

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/setup/sample"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
	"github.com/reprise/reprise/internal/wire"
)

// queue is a table of failed messages.
type queue struct {
	kind, table string
	// options are the adapter's own lines of YAML, as far as the tables show them.
	options []string
	// date is the column that dates a failure, and zoneless says that it carries no zone.
	date     string
	zoneless bool
	// live is Laravel's table of jobs, if there is one.
	live string
	// waiting lists the queue_name of Symfony's live rows.
	waiting []string

	sample  *sample.Queue
	classes []*class
}

// class is the readable messages of one type.
type class struct {
	name     string
	messages []*sample.Message
}

// findQueues knows the frameworks' tables by their columns, whatever they are called.
func findQueues(d sqldb.Dialect, tables []*catalog.Table) []*queue {
	var found []*queue
	var jobs string
	for _, t := range tables {
		if t.Has("queue", "payload", "attempts", "reserved_at", "available_at") && (jobs == "" || t.Name == "jobs") {
			jobs = t.Name
		}
	}
	for _, t := range tables {
		q := &queue{table: t.Name, options: []string{"table: " + scalar(t.Name)}}
		switch {
		case t.Has("id", "body", "headers", "queue_name", "available_at", "delivered_at"):
			q.kind = "symfony"
			q.date = "created_at"
		case t.Has("id", "connection", "queue", "payload", "exception", "failed_at"):
			q.kind = "laravel"
			q.date = "failed_at"
			q.live = jobs
			if jobs == "" {
				q.options = append(q.options, "connections: []")
			} else {
				q.options = append(q.options, "live_table: "+scalar(jobs))
			}
		case d == sqldb.Postgres && strings.HasSuffix("."+t.Name, ".river_job") && t.Has("args", "kind", "errors"):
			q.kind = "river"
			q.options = nil
			if schema, _, qualified := strings.Cut(t.Name, "."); qualified {
				q.options = []string{"schema: " + scalar(schema)}
			}
		case t.Name == "solid_queue_failed_executions":
			q.kind = "table"
			q.date = "created_at"
			q.options = strings.Split(solidQueue, "\n")
		case kitTable(t) || !q.generic(t):
			continue
		}
		found = append(found, q)
	}
	return joinSymfony(found)
}

const solidQueue = `query: |
  SELECT j.id, j.arguments AS payload, j.class_name AS type, f.error, f.created_at AS failed_at
  FROM solid_queue_failed_executions f JOIN solid_queue_jobs j ON j.id = f.job_id
live: |
  SELECT id, arguments AS payload, class_name AS type FROM solid_queue_jobs j
  WHERE finished_at IS NULL AND NOT EXISTS (SELECT 1 FROM solid_queue_failed_executions WHERE job_id = j.id)`

// generic takes a table whose name says that all its rows have failed, and which has a payload and a date.
func (q *queue) generic(t *catalog.Table) bool {
	var pairs []string
	for _, name := range []string{"id", "payload", "failed_at", "error", "type"} {
		column := likeliest(queueColumns[name], columnNames(t))
		if column == "" && name != "error" && name != "type" {
			return false
		}
		if name == "failed_at" {
			q.date = column
		}
		if column != "" {
			pairs = append(pairs, name+": "+scalar(column))
		}
	}
	q.kind = "table"
	q.options = append(q.options, "columns: {"+strings.Join(pairs, ", ")+"}")
	return is(queueTables, t.Name)
}

// joinSymfony makes one queue of a failure transport that has its own table, and the table of the others.
func joinSymfony(found []*queue) []*queue {
	symfony := slices.DeleteFunc(slices.Clone(found), func(q *queue) bool { return q.kind != "symfony" })
	if len(symfony) != 2 || is(queueTables, symfony[0].table) == is(queueTables, symfony[1].table) {
		return found
	}
	failed := symfony[0]
	live := symfony[1]
	if is(queueTables, live.table) {
		failed, live = live, failed
	}
	failed.live = live.table
	failed.options = append(failed.options, "live_table: "+scalar(live.table))
	return slices.DeleteFunc(found, func(q *queue) bool { return q == live })
}

// read samples the queue through its adapter, with the options that will be written.
func (q *queue) read(ctx context.Context, db sqldb.Querier) error {
	d := db.Dialect()
	columns, err := db.Describe(ctx, "SELECT * FROM "+d.Table(q.table))
	if err != nil {
		return err
	}
	q.zoneless = slices.Contains(columns, sqldb.Column{Name: q.date, Kind: sqldb.KindLocalTime})
	if q.kind == "symfony" {
		if err := q.readNames(ctx, db); err != nil {
			return err
		}
	}
	if err := q.take(ctx, db, q.options); err != nil || !q.encrypted() {
		return err
	}
	q.options = append(q.options, "app_key: ${APP_KEY}")
	if os.Getenv("APP_KEY") == "" {
		return nil
	}
	return q.take(ctx, db, q.options)
}

// readNames tells Symfony's failure transports from the others, by their queue_name.
func (q *queue) readNames(ctx context.Context, db sqldb.Querier) error {
	list := func(table string) ([]string, error) {
		return catalog.Values(ctx, db, "SELECT DISTINCT queue_name FROM "+db.Dialect().Table(table)+" ORDER BY 1 LIMIT 50", nil)
	}
	failed, err := list(q.table)
	if err == nil {
		q.waiting, err = list(cmp.Or(q.live, q.table))
	}
	if q.live == "" {
		failed = slices.DeleteFunc(failed, func(name string) bool { return !is(queueTables, name) })
		q.waiting = slices.DeleteFunc(q.waiting, func(name string) bool { return is(queueTables, name) })
	}
	if len(failed) == 0 {
		failed = []string{"failed"}
	}
	q.options = append(q.options, "failed: "+sequence(failed))
	return err
}

func (q *queue) take(ctx context.Context, db sqldb.Querier, options []string) error {
	block, err := config.ParseBlock([]byte(strings.Join(options, "\n")))
	if err != nil {
		return err
	}
	// The zone is not known yet, and no guess depends on a date.
	reader, _, err := wire.QueueTypes[q.kind](db, time.UTC, block)
	if err != nil {
		return err
	}
	q.sample, err = sample.Read(ctx, reader, nil)
	if err != nil {
		return err
	}
	q.classes = nil
	types, groups := sample.Group(q.sample.Messages, func(m *sample.Message) string { return "." + m.Type })
	for _, name := range types[:min(len(types), maxValues)] {
		readable := slices.DeleteFunc(groups[name], func(m *sample.Message) bool { return m.Undecodable != "" })
		q.classes = append(q.classes, &class{name: name[1:], messages: readable})
	}
	return nil
}

func (q *queue) encrypted() bool {
	return slices.ContainsFunc(q.sample.Messages, func(m *sample.Message) bool { return strings.Contains(m.Undecodable, `"app_key"`) })
}

// origins lists the transports or connections from which these classes' messages came.
func origins(classes []*class) []string {
	var all []*sample.Message
	for _, c := range classes {
		all = append(all, c.messages...)
	}
	names, _ := sample.Group(all, func(m *sample.Message) string { return m.Origin })
	return names
}
