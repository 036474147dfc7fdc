// Package laravel reads and changes Laravel's queue: the table failed_jobs, and live jobs in a table or in Redis.
package laravel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/internal/clock"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/redisqueue"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// Options are the keys of a "type: laravel" queue.
type Options struct {
	// Table holds the failed jobs. Default failed_jobs.
	Table string `yaml:"table"`
	// LiveTable is the database driver's table. Default jobs.
	LiveTable string `yaml:"live_table"`
	// Connections names the queue connections that read LiveTable. Default database. Only their jobs
	// can be handed back. An empty list says that there is no such table.
	Connections config.Strings `yaml:"connections"`
	// Redis describes the connections that use the redis driver. With it, Connections is empty by default.
	Redis *RedisOptions `yaml:"redis"`
	// BatchesTable holds the batches of jobs. Default job_batches. It is read only when a job is in a batch.
	BatchesTable string `yaml:"batches_table"`
	// AppKey is APP_KEY, or a list with the previous keys too. Only encrypted jobs need it.
	AppKey config.Strings `yaml:"app_key"`
}

type queue struct {
	Options
	db           sqldb.Querier
	keys         [][]byte
	zone         *time.Location
	clock        clock.Clock
	block        config.Block
	failed, live *sqlqueue.Source
	redis        *redisQueues // nil without "redis"
}

// newQueue checks the options. It does not connect.
func newQueue(options config.Block, env queues.Env) (*queue, error) {
	q := &queue{db: env.DB, zone: env.Zone, clock: env.Clock, block: options}
	if err := options.Decode(&q.Options); err != nil {
		return nil, err
	}
	// An application whose queues are in Redis seldom has a table of live jobs.
	hasLiveTable := q.Redis == nil || q.LiveTable != ""
	q.Table = cmp.Or(q.Table, "failed_jobs")
	q.LiveTable = cmp.Or(q.LiveTable, "jobs")
	q.BatchesTable = cmp.Or(q.BatchesTable, "job_batches")
	if options.At("connections").IsZero() && hasLiveTable {
		q.Connections = config.Strings{"database"}
	}
	for _, text := range q.AppKey {
		key, err := parseKey(text)
		if err != nil {
			return nil, options.At("app_key").Errorf("%v", err)
		}
		q.keys = append(q.keys, key)
	}
	q.failed = &sqlqueue.Source{
		Table: q.Table,
		ID:    "id",
		Place: sqlqueue.Failed,
		Needs: []string{"connection", "queue", "payload", "exception", "failed_at"},
		Check: sqlqueue.ZoneCheck(options, "failed_at", env.Zone),
		At:    options.At("table"),
		Fix:   `set "table" to the failed jobs' table in config/queue.php, and let this role read it`,
	}
	q.failed.Appended = true
	if len(q.Connections) > 0 {
		q.live = &sqlqueue.Source{
			Table:  q.LiveTable,
			ID:     "id",
			Prefix: sqlqueue.LivePrefix,
			Needs:  []string{"queue", "payload", "attempts", "reserved_at", "available_at", "created_at"},
			Place:  "CASE WHEN reserved_at IS NULL THEN " + sqlqueue.Live + " ELSE " + sqlqueue.Held + " END",
			At:     options.At("live_table"),
			Fix: `set "live_table" to the database driver's table in config/queue.php, ` +
				`or write "connections: []" if no queue uses that driver`,
		}
	}
	if q.Redis != nil {
		return q, q.openRedis(env.Dir)
	}
	return q, nil
}

func (q *queue) reader() queues.Reader {
	tables := &sqlqueue.Reader{
		DB: q.db, Label: q.Table, Failed: q.failed, Live: q.live, NewDecoder: q.newDecoder, NewInspector: q.newInspector,
	}
	if q.redis == nil {
		return tables
	}
	live := &redisqueue.WholeStore{IDPrefix: redisIDPrefix, ReadAll: q.redis.readAll}
	return &redisqueue.Reader{Label: q.Table, Live: []redisqueue.Store{live}, SQL: tables, NewDecoder: q.newDecoder}
}

// knownConnections are those whose live jobs are in sight, and whose failed ones can be handed back.
func (q *queue) knownConnections() []string {
	if q.redis == nil {
		return q.Connections
	}
	return slices.Concat(q.Connections, q.redis.Connections)
}

// obstacle says why a failed job cannot be handed back, or is nil.
func (q *queue) obstacle(failed queues.Original, j *job) error {
	if connection := string(failed.Get("connection")); !slices.Contains(q.knownConnections(), connection) {
		return fmt.Errorf(`connection %.100q is not under "connections"; `+
			`add it if it uses the database driver, set "redis" if it uses that one, or use "via: command"`, connection)
	}
	if j.retryUntil > 0 && j.retryUntil < q.clock.Now().Unix() {
		return errors.New(`the job's retryUntil has passed, so a worker would fail it unhandled; ` +
			`"via: command" with queue:retry renews it`)
	}
	return nil
}

// Close deletes a failed job.
func (q *queue) Close(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	return q.failed.Close(ctx, tx, failed)
}

// Requeue moves a failed job's payload, unchanged, to the live table. A job from Redis is left to Publish.
func (q *queue) Requeue(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	j, err := readJob(failed.Get("payload"))
	if err != nil {
		return err
	}
	if err := q.obstacle(failed, j); err != nil {
		return err
	}
	if err := q.checkBatch(ctx, tx, j); err != nil {
		return err
	}
	if err := q.checkHorizon(ctx, failed, j); err != nil {
		return err
	}
	if err := q.failed.Close(ctx, tx, failed); err != nil || q.fromRedis(failed) {
		return err
	}
	now := strconv.AppendInt(nil, q.clock.Now().Unix(), 10)
	live := append(sqlqueue.Pick(failed, "queue", "payload"),
		queues.Cell{Name: "attempts", Value: []byte("0")},
		queues.Cell{Name: "available_at", Value: now},
		queues.Cell{Name: "created_at", Value: now})
	return q.live.Insert(ctx, tx, live)
}

// TakeBack undoes Requeue. A worker that releases a job keeps its count of attempts.
func (q *queue) TakeBack(ctx context.Context, tx sqldb.Tx, failed, live queues.Original) (bool, error) {
	if q.fromRedis(failed) {
		return q.takeBackFromRedis(ctx, tx, failed, live)
	}
	if q.live == nil || !sqlqueue.Same(failed, live, "queue", "payload") || string(live.Get("attempts")) != "0" {
		return false, nil
	}
	if waiting, err := q.live.Waiting(ctx, tx, live); !waiting {
		return false, err
	}
	if err := q.live.Delete(ctx, tx, live); err != nil {
		return false, err
	}
	_, err := q.failed.Restore(ctx, tx, failed)
	return err == nil, err
}

// Restore inserts an archived job. The table's unique uuid refuses it if the job has failed again meanwhile.
func (q *queue) Restore(ctx context.Context, tx sqldb.Tx, failed queues.Original) (queues.Original, error) {
	return q.failed.Restore(ctx, tx, failed)
}
