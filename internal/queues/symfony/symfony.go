// Package symfony reads and changes Symfony Messenger's Doctrine, Redis and AMQP transports, in any mix.
package symfony

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/amqpqueue"
	"github.com/reprise/reprise/internal/queues/redisqueue"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// Options are the keys of a "type: symfony" queue.
type Options struct {
	// Table is the failure transport's table_name. Default messenger_messages.
	Table string `yaml:"table"`
	// LiveTable is the table_name of the other transports. Default: the same table.
	LiveTable string `yaml:"live_table"`
	// Failed lists the queue_name or the DSN of each failure transport. Default failed. Any other row is live.
	Failed config.Strings `yaml:"failed"`
	// Transports gives each transport's queue_name or DSN.
	// A message from another transport cannot be handed back.
	Transports map[string]string `yaml:"transports"`
	// RetryWindow is how long after a try an AMQP transport's workers may still try again. Default 5m.
	RetryWindow config.Duration `yaml:"retry_window"`
}

// handledAt is the delivered_at with which MySQL keeps a row that a worker has finished.
const handledAt = "9999-12-31 23:59:59"

type queue struct {
	Options
	db    sqldb.Querier
	zone  *time.Location
	block config.Block

	// failedNames, failureStreams and deadLetters are the failure transports in the table, on Redis and on RabbitMQ.
	failedNames    []string
	failureStreams []*stream
	deadLetters    []*amqpqueue.DeadLetters
	// transports are the others, by name, and liveStreams and liveAMQP those of them that are in a broker.
	transports  map[string]transport
	liveStreams []*stream
	liveAMQP    []amqpqueue.Queue
	// failed and live are the same source unless LiveTable is another table. Each is nil when no transport needs it.
	failed, live *sqlqueue.Source
}

// newQueue checks the options. It does not connect.
func newQueue(options config.Block, env queues.Env) (*queue, error) {
	q := &queue{db: env.DB, zone: env.Zone, block: options, transports: map[string]transport{}}
	q.RetryWindow = config.Duration(defaultRetryWindow)
	if err := options.Decode(&q.Options); err != nil {
		return nil, err
	}
	q.Table = cmp.Or(q.Table, "messenger_messages")
	q.LiveTable = cmp.Or(q.LiveTable, q.Table)
	if len(q.Failed) == 0 {
		q.Failed = config.Strings{"failed"}
	}
	for _, text := range q.Failed {
		if err := q.addFailureTransport(text, env); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(q.Transports)) {
		if err := q.addTransport(name, env.Dir); err != nil {
			return nil, err
		}
	}
	q.addSources()
	return q, nil
}

func (q *queue) addFailureTransport(text string, env queues.Env) error {
	at := q.block.At("failed")
	parsed, err := parseTransport(text, q.Table, env.Dir, at)
	if err != nil {
		return err
	}
	if parsed.amqp != nil {
		dead := parsed.amqp.CollectedInto(env.Letters)
		sameSource := func(other *amqpqueue.DeadLetters) bool { return other.Source() == dead.Source() }
		if slices.ContainsFunc(q.deadLetters, sameSource) {
			return at.Errorf("two failure transports have the queue %q; list it once", dead.Name())
		}
		q.deadLetters = append(q.deadLetters, dead)
		return nil
	}
	s := parsed.stream
	if s == nil {
		q.failedNames = append(q.failedNames, parsed.queueName)
		return nil
	}
	if slices.ContainsFunc(q.failureStreams, func(other *stream) bool { return other.name == s.name }) {
		return at.Errorf("two failure transports have the stream %q; give each a queue block of its own", s.name)
	}
	s.failed = true
	s.prefix = "stream/" + s.name + "/"
	q.failureStreams = append(q.failureStreams, s)
	return nil
}

func (q *queue) addTransport(name, dir string) error {
	at := q.block.At("transports", name)
	parsed, err := parseTransport(q.Transports[name], q.LiveTable, dir, at)
	if err != nil {
		return err
	}
	s := parsed.stream
	isFailureQueue := func(dead *amqpqueue.DeadLetters) bool { return dead.Same(*parsed.amqp) }
	switch {
	case parsed.amqp != nil && slices.ContainsFunc(q.deadLetters, isFailureQueue):
		return at.Errorf("transport %s has the queue of a failure transport; give the DSN that its workers read", name)
	case parsed.amqp != nil:
		q.liveAMQP = append(q.liveAMQP, *parsed.amqp)
	case s == nil && (parsed.queueName == "" || slices.Contains(q.failedNames, parsed.queueName)):
		return at.Errorf(`transport %s needs the queue_name that its workers read, `+
			`which is "default" unless its DSN says otherwise`, name)
	case s == nil:
	case slices.ContainsFunc(q.failureStreams, s.same):
		return at.Errorf("transport %s has the stream of a failure transport; give the DSN that its workers read", name)
	case slices.ContainsFunc(q.liveStreams, s.same):
		parsed.stream = q.liveStreams[slices.IndexFunc(q.liveStreams, s.same)]
	default:
		s.prefix = "transport/" + name + "/"
		q.liveStreams = append(q.liveStreams, s)
	}
	q.transports[name] = parsed
	return nil
}

// addSources describes the tables that the transports use.
func (q *queue) addSources() {
	if len(q.failedNames) == 0 {
		for _, t := range q.transports {
			if t.inSQL() {
				q.live = source(q.LiveTable, q.block, "live_table", "FALSE")
			}
		}
		return
	}
	names := make([]string, len(q.failedNames))
	otherQueue := make([]string, len(q.failedNames))
	for i, name := range q.failedNames {
		names[i] = q.db.Dialect().Literal(name)
		// Two ranges can use the index on queue_name, which "<>" cannot.
		otherQueue[i] = "(queue_name < " + names[i] + " OR queue_name > " + names[i] + ")"
	}
	q.failed = source(q.Table, q.block, "table", "queue_name IN ("+strings.Join(names, ", ")+")")
	q.failed.Appended = true
	q.failed.NotFailed = "delivered_at IS NOT NULL OR (" + strings.Join(otherQueue, " AND ") + ")"
	q.failed.Check = sqlqueue.ZoneCheck(q.block, "created_at", q.zone)
	q.live = q.failed
	if q.LiveTable != q.Table {
		q.live = source(q.LiveTable, q.block, "live_table", "FALSE")
		q.live.Prefix = sqlqueue.LivePrefix
	}
}

func (q *queue) usesRedis() bool { return len(q.failureStreams)+len(q.liveStreams) > 0 }

func (q *queue) usesAMQP() bool { return len(q.deadLetters)+len(q.liveAMQP) > 0 }

func (q *queue) reader() queues.Reader {
	if !q.usesAMQP() {
		return q.inPlaceReader()
	}
	reader := &amqpqueue.Reader{Failed: q.deadLetters, Live: q.liveAMQP, NewDecoder: q.newDecoder, Label: q.label()}
	if q.live != nil || q.usesRedis() {
		reader.Others = q.inPlaceReader()
	}
	return reader
}

// label names the queue after one of its failure transports.
func (q *queue) label() string {
	switch {
	case q.failed != nil:
		return q.Table
	case len(q.failureStreams) > 0:
		return q.failureStreams[0].name
	}
	return q.deadLetters[0].Name()
}

// inPlaceReader reads the transports that are in tables or in Redis.
func (q *queue) inPlaceReader() queues.Reader {
	// With no failure transport in SQL, the one source has only live rows.
	tables := &sqlqueue.Reader{DB: q.db, Label: q.Table, Failed: cmp.Or(q.failed, q.live), NewDecoder: q.newDecoder}
	if q.live != tables.Failed {
		tables.Live = q.live
	}
	if !q.usesRedis() {
		return tables
	}
	reader := &redisqueue.Reader{Label: q.label(), NewDecoder: q.newDecoder}
	if q.live != nil {
		reader.SQL = tables
	}
	for _, s := range q.liveStreams {
		reader.Live = append(reader.Live, s)
	}
	for _, s := range q.failureStreams {
		reader.Failed = append(reader.Failed, s)
	}
	return reader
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
