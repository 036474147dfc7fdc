// Package table reads and changes any SQL-backed queue whose payloads are JSON.
package table

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// Options are the keys of a "type: table" queue. In its statements, each column of the failed row is an @argument.
type Options struct {
	// Table holds the failed messages, in the rows that meet Where.
	Table string `yaml:"table"`
	Where string `yaml:"where"`
	// Query selects the failed messages, instead of Table.
	Query   string  `yaml:"query"`
	Columns Columns `yaml:"columns"`
	// Lock locks the failed message @id, for a Query that cannot take FOR UPDATE.
	Lock string `yaml:"lock"`
	// Live selects the id, payload and, if any, type of the messages that wait or that a worker holds.
	// Without it, reprise cannot see that a key is already on its way.
	Live string `yaml:"live"`
	// Close removes a failed message. Default, with Table: delete its row.
	Close config.Strings `yaml:"close"`
	// Requeue hands a failed message to the workers. Without it, "via: queue" sends nothing.
	Requeue config.Strings `yaml:"requeue"`
	// TakeBack undoes Requeue for the live message @live_id. Its first statement must match no row
	// once a worker has had the message. Without it, a hand-back stays in the live queue.
	TakeBack config.Strings `yaml:"take_back"`
	// Restore puts an archived message back. Default, with Table: insert its row.
	Restore config.Strings `yaml:"restore"`
}

// Columns names the columns of the failed messages. Each defaults to its own key; error and type may be missing.
type Columns struct {
	ID       string `yaml:"id"`
	Payload  string `yaml:"payload"`
	Error    string `yaml:"error"`
	FailedAt string `yaml:"failed_at"`
	Type     string `yaml:"type"`
}

type queue struct {
	options      Options
	zone         *time.Location
	block        config.Block
	dialect      sqldb.Dialect
	failed, live *sqlqueue.Source
}

// newQueue prepares a queue. It does not connect.
func newQueue(db sqldb.Querier, zone *time.Location, options config.Block) (queues.Reader, queues.Writer, error) {
	q := &queue{zone: zone, block: options, dialect: db.Dialect()}
	o := &q.options
	if err := options.Decode(o); err != nil {
		return nil, nil, err
	}
	if err := q.checkOptions(); err != nil {
		return nil, nil, err
	}
	mapped := o.Columns
	o.Columns = Columns{
		ID:       cmp.Or(mapped.ID, "id"),
		Payload:  cmp.Or(mapped.Payload, "payload"),
		Error:    cmp.Or(mapped.Error, "error"),
		FailedAt: cmp.Or(mapped.FailedAt, "failed_at"),
		Type:     cmp.Or(mapped.Type, "type"),
	}
	// The error and the type must exist only when the configuration names their columns.
	needs := []string{o.Columns.Payload, o.Columns.FailedAt, mapped.Error, mapped.Type}
	needs = slices.DeleteFunc(needs, func(name string) bool { return name == "" })
	q.failed = &sqlqueue.Source{
		Table: o.Table, Where: o.Where, Query: o.Query, Lock: o.Lock, ID: o.Columns.ID, Place: sqlqueue.Failed,
		Needs: needs,
		Check: q.checkColumns,
		At:    options.At("table"),
		Fix:   `check "table", "where" and "columns", and that this role may read the table`,
	}
	if o.Query != "" {
		q.failed.At = options.At("query")
		q.failed.Fix = `"query" must select id, payload and failed_at, and may select error and type`
	}
	if o.Live != "" {
		q.live = &sqlqueue.Source{
			Query: o.Live, ID: "id", Prefix: sqlqueue.LivePrefix, Place: sqlqueue.Live, Needs: []string{"payload"},
			At: options.At("live"), Fix: `"live" must select id and payload, and may select type; name them with AS`,
		}
	}
	return &sqlqueue.Reader{
		DB: db, Label: cmp.Or(o.Table, queryName(o.Query)), Failed: q.failed, Live: q.live,
		NewDecoder: func() queues.Decoder { return q.decode },
	}, q, nil
}

func (q *queue) checkOptions() error {
	o := q.options
	at := q.block
	switch {
	case (o.Table == "") == (o.Query == ""):
		return at.Errorf(`a "type: table" queue takes exactly one of "table" and "query"`)
	case o.Query != "" && o.Where != "":
		return at.At("where").Errorf(`"where" goes with "table"; put the condition in the query`)
	case len(o.TakeBack) > 0 && o.Live == "":
		return at.At("take_back").Errorf(`"take_back" needs "live", which finds the message to take back`)
	}
	for key, statement := range map[string]string{"where": o.Where, "query": o.Query, "live": o.Live} {
		if names := q.dialect.Arguments(statement); len(names) > 0 {
			return at.At(key).Errorf("%q takes no argument; remove @%s", key, names[0])
		}
	}
	return nil
}

// checkColumns refuses a statement that could not run, or that would touch every row.
func (q *queue) checkColumns(columns []sqldb.Column) error {
	o := q.options
	row := make(queues.Original, len(columns))
	for i, column := range columns {
		row[i].Name = column.Name
	}
	statements := map[string][]string{"close": o.Close, "requeue": o.Requeue, "take_back": o.TakeBack, "restore": o.Restore}
	if o.Lock != "" {
		statements["lock"] = []string{o.Lock}
	}
	for _, key := range slices.Sorted(maps.Keys(statements)) {
		known := slices.Collect(maps.Keys(q.arguments(row)))
		switch key {
		case "lock":
			known = []string{"id"}
		case "take_back":
			known = append(known, liveID)
		}
		for _, statement := range statements[key] {
			names := q.dialect.Arguments(statement)
			if len(names) == 0 && changesRows.MatchString(statement) {
				return q.block.At(key).Errorf("a statement under %q has no argument, "+
					"so it would not be about one message; use @id", key)
			}
			for _, name := range names {
				if !slices.Contains(known, name) {
					return q.block.At(key).Errorf("%s", config.UnknownName("argument", name, known))
				}
			}
		}
	}
	return sqlqueue.ZoneCheck(q.block, o.Columns.FailedAt, q.zone)(columns)
}
