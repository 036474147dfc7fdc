// Package bullmq reads and changes the failed jobs of one BullMQ queue, in place in Redis.
package bullmq

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/queues/redisqueue"
)

// Type describes "type: bullmq".
var Type = queues.Type{
	Name:    "bullmq",
	Options: Options{},
	Open:    openQueue,
	Example: `{type: bullmq, url: "${REDIS_URL}", queue: payments, fields: {key: key}}`,
}

// Options are the keys of a "type: bullmq" queue.
type Options struct {
	// URL is the workers' Redis.
	URL string `yaml:"url"`
	// Queue is the name given to new Queue().
	Queue string `yaml:"queue"`
	// Prefix is the queue's prefix option. Default bull.
	Prefix string `yaml:"prefix"`
}

type queue struct {
	server *redisqueue.Server
	// prefix starts every key of the queue, as in "bull:payments:".
	prefix string
}

func openQueue(block config.Block, env queues.Env) (queues.Queue, error) {
	var options Options
	if err := block.Decode(&options); err != nil {
		return queues.Queue{}, err
	}
	if options.Queue == "" {
		return queues.Queue{}, block.Errorf(`a "type: bullmq" queue needs "queue": the name given to new Queue()`)
	}
	server, err := redisqueue.Open(options.URL, env.Dir, block.At("url"))
	if err != nil {
		return queues.Queue{}, err
	}
	label := cmp.Or(options.Prefix, "bull") + ":" + options.Queue
	q := &queue{server: server, prefix: label + ":"}
	reader := &redisqueue.Reader{
		Label:      label,
		Failed:     []redisqueue.Store{q},
		NewDecoder: func() queues.Decoder { return decode },
	}
	description := queues.Description{
		Capabilities: queues.Capabilities{SeesLive: true, CanTakeBack: true, CountsTries: true},
		CheckWrites:  func(ctx context.Context) error { return server.CheckWrites(ctx, q.failedSet()) },
	}
	return queues.Queue{Reader: reader, Writer: q, Description: description}, nil
}

func (q *queue) key(name, kind string) redisqueue.Key {
	return redisqueue.Key{Name: q.prefix + name, Type: kind}
}

func (q *queue) failedSet() redisqueue.Key { return q.key("failed", redisqueue.SortedSet) }

// decode reads a job from the fields of its hash.
func decode(row *queues.Row, original queues.Original) error {
	row.Type = string(original.Get("name"))
	tries, _ := strconv.ParseInt(string(original.Get("atm")), 10, 32)
	row.Tries = int32(tries)
	data, err := jsondoc.Parse(original.Get("data"))
	if err != nil {
		row.Undecodable = err.Error()
	}
	row.Payload = payload{jsondoc.Payload{Root: data, Body: original.Get("data")}, string(original.Get(idCell))}
	if !row.Failed() {
		return nil
	}
	milliseconds, _ := strconv.ParseFloat(string(original.Get(scoreCell)), 64)
	row.FailedAt = time.UnixMilli(int64(milliseconds)).UTC()
	row.Tries = max(row.Tries, 1)
	row.Errors = errorsOf(original)
	if original.Get("parentKey") != nil {
		row.WorkLeft = "its parent job still depends on it"
	}
	if err := obstacle(original); err != nil {
		row.CannotRequeue = err.Error()
	}
	return nil
}

// errorsOf gives each try's error, less its stack. The last one may be only in failedReason, as when a job stalled.
func errorsOf(failed queues.Original) []string {
	var texts []string
	stacks, _ := jsondoc.Parse(failed.Get("stacktrace"))
	for stack := range stacks.Items() {
		text, _ := stack.Text()
		text, _, _ = strings.Cut(text, "\n    at ")
		texts = append(texts, text)
	}
	reason := string(failed.Get("failedReason"))
	if len(texts) == 0 || !strings.HasSuffix(texts[len(texts)-1], reason) {
		texts = append(texts, cmp.Or(reason, "no error was recorded"))
	}
	return texts
}

// obstacle says why a failed job cannot be handed back, or is nil.
func obstacle(failed queues.Original) error {
	switch {
	case failed.Get("parentKey") != nil:
		return errors.New(`the job is part of a flow, whose parent only BullMQ can update; ` +
			`use "via: command" with a script that calls job.retry()`)
	case failed.Get("defa") != nil:
		return errors.New("the job is marked to fail without running, because a child failed or it stalled too often")
	}
	return nil
}

// idPath reads the job's id, which some applications use as the idempotency key.
const idPath = "job:id"

// payload is the job's data.
type payload struct {
	jsondoc.Payload
	id string
}

func (p payload) Field(path string) (string, bool) {
	if path == idPath {
		return p.id, true
	}
	return p.Payload.Field(path)
}

func (p payload) Fields() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if queues.Scalars(p.Root, "", yield) {
			yield(idPath, p.id)
		}
	}
}
