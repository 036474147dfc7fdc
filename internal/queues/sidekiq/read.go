package sidekiq

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/queues/redisqueue"
)

const (
	livePrefix = "live:"
	deadPrefix = "dead:"
)

// readLive reads the queues, the jobs that wait for a retry or for their date, and those that processes last
// said that they were running.
func (q *queue) readLive(ctx context.Context) ([]redisqueue.Message, error) {
	keys, err := q.liveKeys(ctx)
	if err != nil {
		return nil, err
	}
	values, err := q.server.Snapshot(ctx, keys)
	if err != nil {
		return nil, err
	}
	var messages []redisqueue.Message
	for i, key := range keys {
		for _, job := range values[i] {
			place := dossier.InLiveQueue
			if key.Type == redisqueue.Hash {
				place = dossier.WithWorker
				job = runningJob(job)
			}
			id := livePrefix + redisqueue.Digest(append([]byte(key.Name), job...))
			messages = append(messages,
				redisqueue.NewMessage(id, place, redisqueue.Text("list", key.Name), queues.Cell{Name: "job", Value: job}))
		}
	}
	return messages, nil
}

// liveKeys finds where live jobs can be. It refuses a database that Sidekiq has never used, which would pass
// for an empty queue.
func (q *queue) liveKeys(ctx context.Context) ([]redisqueue.Key, error) {
	replies, err := q.server.Pipeline(ctx, []redisqueue.Command{
		{"SMEMBERS", q.prefix + "queues"},
		{"SMEMBERS", q.prefix + "processes"},
		{"EXISTS", q.prefix + "queues", q.prefix + "stat:processed", q.dead().Name},
	})
	if err != nil {
		return nil, err
	}
	var names, processes []string
	var found int
	if _, err := redis.Scan(replies, &names, &processes, &found); err != nil {
		return nil, err
	}
	if found == 0 {
		return nil, q.server.Errorf(`it has none of Sidekiq's keys, such as %q; `+
			`check the database number in "url", and "namespace"`, q.prefix+"queues")
	}
	keys := []redisqueue.Key{
		{Name: q.prefix + "retry", Type: redisqueue.SortedSet},
		{Name: q.prefix + "schedule", Type: redisqueue.SortedSet},
	}
	for _, name := range names {
		keys = append(keys, q.list(name))
	}
	for _, process := range processes {
		// The name has been "work" since Sidekiq 6.5.
		keys = append(keys,
			redisqueue.Key{Name: q.prefix + process + ":workers", Type: redisqueue.Hash},
			redisqueue.Key{Name: q.prefix + process + ":work", Type: redisqueue.Hash})
	}
	return keys, nil
}

// runningJob takes the job out of a thread's entry in a heartbeat. It is a string there, or in old versions an object.
func runningJob(entry []byte) []byte {
	work, _ := jsondoc.Parse(entry)
	payload := work.Get("payload")
	if job := payload.Bytes(); job != nil {
		return job
	}
	return payload.Raw()
}

// deadSet is the failure queue: a sorted set of jobs, scored by the second of their death.
type deadSet struct{ *queue }

// deadMessage puts the score in the id, which is how Load finds the job again.
func deadMessage(job []byte, score float64) redisqueue.Message {
	seconds := strconv.FormatFloat(score, 'f', -1, 64)
	parsed, _ := jsondoc.Parse(job)
	return redisqueue.NewMessage(deadPrefix+seconds+":"+redisqueue.Digest(job), dossier.InFailureQueue,
		redisqueue.Text("jid", queues.TextOf(parsed, "jid")),
		redisqueue.Text("score", seconds),
		queues.Cell{Name: "job", Value: job})
}

func (deadSet) Prefix() string { return deadPrefix }

func (d deadSet) Read(ctx context.Context, visit func(redisqueue.Message) error) error {
	return d.server.EachMember(ctx, d.dead().Name, func(job []byte, score float64) error {
		return visit(deadMessage(job, score))
	})
}

func (d deadSet) List(ctx context.Context, liveOnly bool, visit func(queues.Ref)) error {
	if liveOnly {
		return nil
	}
	return redisqueue.ListByReading(ctx, d, visit)
}

func (d deadSet) Load(ctx context.Context, ids []string, visit func(redisqueue.Message) error) error {
	var scores []float64
	for _, id := range ids {
		seconds, _, _ := strings.Cut(strings.TrimPrefix(id, deadPrefix), ":")
		if score, err := strconv.ParseFloat(seconds, 64); err == nil {
			scores = append(scores, score)
		}
	}
	slices.Sort(scores)
	visit = redisqueue.Among(ids, visit)
	for page := range slices.Chunk(slices.Compact(scores), redisqueue.PageSize) {
		var commands []redisqueue.Command
		for _, score := range page {
			commands = append(commands, redisqueue.Command{"ZRANGEBYSCORE", d.dead().Name, score, score})
		}
		replies, err := d.server.Pipeline(ctx, commands)
		if err != nil {
			return err
		}
		for i, reply := range replies {
			jobs, _ := redis.ByteSlices(reply, nil)
			for _, job := range jobs {
				if err := visit(deadMessage(job, page[i])); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
