package laravel

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/redisqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// RedisOptions describe the queue connections that use the redis driver.
type RedisOptions struct {
	// URL is the Redis connection that they name, with its database number.
	URL string `yaml:"url"`
	// Prefix is database.redis.options.prefix, such as shop_database_.
	Prefix string `yaml:"prefix"`
	// Connections are their names in config/queue.php. Default redis.
	Connections config.Strings `yaml:"connections"`
	// HorizonPrefix is horizon.prefix, such as "shop_horizon:". With it, reprise sees what Horizon has retried.
	HorizonPrefix string `yaml:"horizon_prefix"`
	// Shared says that other applications keep queues on this server. Their keys are then no sign of a wrong Prefix.
	Shared bool `yaml:"shared"`
}

const (
	redisIDPrefix = "redis:"
	// searchEvery is how often the server's keys are searched for queues that are new.
	searchEvery = 30 * time.Second
)

// suffixes end the names of a queue's keys, besides that of its list.
var suffixes = []string{":delayed", ":reserved", ":notify"}

// redisQueues are the live queues in Redis. Laravel keeps no list of them, and an idle one has no key at all.
type redisQueues struct {
	RedisOptions
	server *redisqueue.Server
	// failedIn names the queues in which jobs have failed.
	failedIn func(context.Context) ([]string, error)

	mutex      sync.Mutex
	names      map[string]bool
	searchedAt time.Time
	// confirmed means that a queue's key has been seen under Prefix.
	confirmed bool
}

func (q *queue) openRedis(dir string) error {
	at := q.block.At("redis")
	server, err := redisqueue.Open(q.Redis.URL, dir, at)
	if err != nil {
		return err
	}
	q.redis = &redisQueues{RedisOptions: *q.Redis, server: server, failedIn: q.failedInRedis, names: map[string]bool{}}
	if len(q.redis.Connections) == 0 {
		q.redis.Connections = config.Strings{"redis"}
	}
	for _, name := range q.redis.Connections {
		if slices.Contains(q.Connections, name) {
			return at.Errorf(`connection %q is under both "connections" and "redis"; keep it under its driver's`, name)
		}
	}
	return nil
}

// fromRedis reports whether a failed job came from a connection that uses the redis driver.
func (q *queue) fromRedis(failed queues.Original) bool {
	return q.redis != nil && slices.Contains(q.redis.Connections, string(failed.Get("connection")))
}

func (q *queue) failedInRedis(ctx context.Context) ([]string, error) {
	if err := q.failed.Verify(ctx, q.db); err != nil {
		return nil, err
	}
	d := q.db.Dialect()
	statement := "SELECT DISTINCT queue FROM " + d.Table(q.Table) + " WHERE " + d.In(d.Quote("connection"), "connections")
	var names []string
	err := q.db.Query(ctx, statement, sqldb.Args{"connections": sqldb.List(q.redis.Connections)}, func(row sqldb.Row) error {
		names = append(names, string(row.Values[0]))
		return nil
	})
	return names, err
}

// keysOf gives the list of a queue's waiting jobs, then the sets of its delayed and its reserved ones.
func (r *redisQueues) keysOf(name string) []redisqueue.Key {
	list := r.Prefix + "queues:" + name
	return []redisqueue.Key{
		{Name: list, Type: redisqueue.List},
		{Name: list + ":delayed", Type: redisqueue.SortedSet},
		{Name: list + ":reserved", Type: redisqueue.SortedSet},
	}
}

// splitKey parts a key such as shop_queues:default:reserved into its prefix and its queue's name.
func splitKey(key string) (prefix, name string) {
	prefix, name, _ = strings.Cut(key, "queues:")
	for _, suffix := range suffixes {
		name = strings.TrimSuffix(name, suffix)
	}
	return prefix, name
}

// queueNames gives every queue that has had a key or a failed job since the command started.
func (r *redisQueues) queueNames(ctx context.Context) ([]string, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if time.Since(r.searchedAt) > searchEvery {
		if err := r.search(ctx); err != nil {
			return nil, err
		}
		r.searchedAt = time.Now()
	}
	return slices.Sorted(maps.Keys(r.names)), nil
}

func (r *redisQueues) search(ctx context.Context) error {
	failedIn, err := r.failedIn(ctx)
	if err != nil {
		return err
	}
	for _, name := range failedIn {
		r.names[name] = true
	}
	keys, err := r.server.KeysMatching(ctx, "*queues:*")
	if err != nil {
		return err
	}
	for _, key := range keys {
		if rest, ours := strings.CutPrefix(key, r.Prefix+"queues:"); ours {
			_, name := splitKey("queues:" + rest)
			r.names[name] = true
			r.confirmed = true
		}
	}
	if r.confirmed || r.Shared {
		return nil
	}
	return r.checkElsewhere(ctx, keys)
}

// checkElsewhere refuses to call the queues empty while jobs wait under another prefix, or in another database.
func (r *redisQueues) checkElsewhere(ctx context.Context, keys []string) error {
	const orShared = `; or, if they are another application's, set "shared: true"`
	for _, key := range keys {
		if prefix, name := splitKey(key); r.names[name] {
			return r.server.Errorf(`no queue has the prefix %q, but there are jobs in %.200q; set "prefix" to %.200q`+orShared,
				r.Prefix, key, prefix)
		}
	}
	if len(r.names) == 0 {
		return nil
	}
	exists := redisqueue.Command{"EXISTS"}
	for name := range r.names {
		for _, key := range r.keysOf(name) {
			exists = append(exists, key.Name)
		}
	}
	for _, other := range r.server.OtherDatabases() {
		// A server may have one database only, or refuse this user the others.
		if count, err := other.Do(ctx, exists...); err == nil && count != int64(0) {
			return r.server.Errorf(`it holds no queue, but there are jobs in %s; correct the number in "url"`+orShared, other)
		}
	}
	return nil
}

// doubt is for doctor, after a reading.
func (r *redisQueues) doubt() *queues.Doubt {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.confirmed {
		return nil
	}
	return &queues.Doubt{
		Text: r.server.String() + " has no key " + r.Prefix + `queues:…, so its number and "prefix" are not confirmed`,
		Advice: config.Advice{
			Key: "redis",
			Fix: "an idle queue has no key: run doctor again while a job waits, or compare with config/database.php",
		},
	}
}

func (r *redisQueues) readAll(ctx context.Context) ([]redisqueue.Message, error) {
	names, err := r.queueNames(ctx)
	if err != nil {
		return nil, err
	}
	var keys []redisqueue.Key
	for _, name := range names {
		keys = append(keys, r.keysOf(name)...)
	}
	values, err := r.server.Snapshot(ctx, keys)
	if err != nil {
		return nil, err
	}
	var messages []redisqueue.Message
	for i, key := range keys {
		place := dossier.InLiveQueue
		if strings.HasSuffix(key.Name, ":reserved") {
			place = dossier.WithWorker
		}
		for _, payload := range values[i] {
			id := redisIDPrefix + redisqueue.Digest(append([]byte(key.Name), payload...))
			messages = append(messages, redisqueue.NewMessage(id, place, queues.Cell{Name: "payload", Value: payload}))
		}
	}
	return messages, nil
}
