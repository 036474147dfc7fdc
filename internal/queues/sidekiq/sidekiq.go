// Package sidekiq reads and changes Sidekiq's dead jobs, in place in Redis.
package sidekiq

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/queues/redisqueue"
)

// Type describes "type: sidekiq".
var Type = queues.Type{
	Name:    "sidekiq",
	Options: Options{},
	Open:    openQueue,
	Example: `{type: sidekiq, url: "${REDIS_URL}", messages: [ChargeJob], fields: {key: args.0}}`,
}

// Options are the keys of a "type: sidekiq" queue.
type Options struct {
	// URL is Sidekiq's REDIS_URL.
	URL string `yaml:"url"`
	// Namespace is that of redis-namespace, if the application uses it.
	Namespace string `yaml:"namespace"`
}

// heartbeat is how often a process of Sidekiq 7 or 8 tells Redis what it is running; 6 does so every 5 seconds.
const heartbeat = 10 * time.Second

type queue struct {
	server *redisqueue.Server
	// prefix starts every key.
	prefix string
}

func openQueue(block config.Block, env queues.Env) (queues.Queue, error) {
	var options Options
	if err := block.Decode(&options); err != nil {
		return queues.Queue{}, err
	}
	server, err := redisqueue.Open(options.URL, env.Dir, block.At("url"))
	if err != nil {
		return queues.Queue{}, err
	}
	q := &queue{server: server}
	if options.Namespace != "" {
		q.prefix = options.Namespace + ":"
	}
	reader := &redisqueue.Reader{
		Label:      q.prefix + "sidekiq",
		Live:       []redisqueue.Store{&redisqueue.WholeStore{IDPrefix: livePrefix, ReadAll: q.readLive}},
		Failed:     []redisqueue.Store{deadSet{q}},
		NewDecoder: func() queues.Decoder { return decode },
	}
	description := queues.Description{
		Capabilities: queues.Capabilities{SeesLive: true, HiddenFor: heartbeat, CanTakeBack: true, CountsTries: true},
		CheckWrites:  func(ctx context.Context) error { return server.CheckWrites(ctx, q.dead()) },
	}
	return queues.Queue{Reader: reader, Writer: q, Description: description}, nil
}

func (q *queue) dead() redisqueue.Key {
	return redisqueue.Key{Name: q.prefix + "dead", Type: redisqueue.SortedSet}
}

func (q *queue) list(name string) redisqueue.Key {
	return redisqueue.Key{Name: q.prefix + "queue:" + name, Type: redisqueue.List}
}

// decode reads a job. Fields are paths in the whole job, such as "args.0".
func decode(row *queues.Row, original queues.Original) error {
	if row.Failed() {
		seconds, _ := strconv.ParseFloat(string(original.Get("score")), 64)
		row.FailedAt = time.UnixMicro(int64(seconds * 1e6)).UTC()
		row.Tries = 1
	}
	job, err := jsondoc.Parse(original.Get("job"))
	if err != nil {
		row.Undecodable = err.Error()
		return nil //nolint:nilerr // a bad job is reported in its row
	}
	// Active Job runs every job through one class of its own.
	row.Type = cmp.Or(queues.TextOf(job, "wrapped"), queues.TextOf(job, "class"))
	if row.Type == "" || !job.Get("args").Exists() {
		row.Undecodable = "the payload is not a Sidekiq job"
		return nil
	}
	row.Payload = jsondoc.Payload{Root: job, Body: job.Get("args").Raw()}
	// The first failure sets retry_count to 0.
	if retries, err := strconv.ParseInt(queues.TextOf(job, "retry_count"), 10, 16); err == nil {
		row.Tries = int32(retries) + 1
	}
	if !row.Failed() {
		return nil
	}
	if class := queues.TextOf(job, "error_class"); class != "" {
		row.Errors = []string{class + ": " + queues.TextOf(job, "error_message")}
	}
	if job.Get("bid").Exists() {
		row.WorkLeft = "its batch still waits for the job"
	}
	if _, err := queueOf(original); err != nil {
		row.CannotRequeue = err.Error()
	}
	return nil
}
