package bullmq

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gomodule/redigo/redis"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/redisqueue"
)

// An Original starts with the row's id and these two cells. The fields of the job's hash follow.
const (
	idCell     = "id"
	scoreCell  = "failed_score"
	firstField = 3
)

// Prefix is empty: a job has the same id wherever it is.
func (q *queue) Prefix() string { return "" }

// livePlaces says where each live job is. It refuses a queue that BullMQ has never opened, which would pass for an
// empty one.
func (q *queue) livePlaces(ctx context.Context) (map[string]dossier.Place, error) {
	found, err := redis.Int(q.server.Do(ctx, "EXISTS", q.prefix+"meta", q.prefix+"id"))
	if err != nil {
		return nil, err
	}
	if found == 0 {
		return nil, q.server.Errorf(`it has no key %q; check "queue", "prefix" and the database number in "url"`,
			q.prefix+"meta")
	}
	active := q.key("active", redisqueue.List)
	keys := []redisqueue.Key{
		q.key("wait", redisqueue.List),
		q.key("paused", redisqueue.List),
		q.key("delayed", redisqueue.SortedSet),
		q.key("prioritized", redisqueue.SortedSet),
		q.key("waiting-children", redisqueue.SortedSet),
		active,
	}
	values, err := q.server.Snapshot(ctx, keys)
	if err != nil {
		return nil, err
	}
	places := map[string]dossier.Place{}
	for i, key := range keys {
		for _, id := range values[i] {
			switch {
			case strings.HasPrefix(string(id), "0:"):
				// Older versions wake a worker with such a marker. It is no job.
			case key == active:
				places[string(id)] = dossier.WithWorker
			default:
				places[string(id)] = dossier.InLiveQueue
			}
		}
	}
	return places, nil
}

// List implements redisqueue.Store.
func (q *queue) List(ctx context.Context, liveOnly bool, visit func(queues.Ref)) error {
	places, err := q.livePlaces(ctx)
	if err != nil {
		return err
	}
	for id, place := range places {
		visit(queues.Ref{ID: id, Place: place})
	}
	if liveOnly {
		return nil
	}
	return q.server.EachMember(ctx, q.failedSet().Name, func(id []byte, _ float64) error {
		visit(queues.Ref{ID: string(id), Place: dossier.InFailureQueue})
		return nil
	})
}

// Read implements redisqueue.Store.
func (q *queue) Read(ctx context.Context, visit func(redisqueue.Message) error) error {
	var ids []string
	if err := q.List(ctx, false, func(ref queues.Ref) { ids = append(ids, ref.ID) }); err != nil {
		return err
	}
	return q.Load(ctx, ids, visit)
}

// Load implements redisqueue.Store.
func (q *queue) Load(ctx context.Context, ids []string, visit func(redisqueue.Message) error) error {
	places, err := q.livePlaces(ctx)
	if err != nil {
		return err
	}
	for page := range slices.Chunk(ids, redisqueue.PageSize) {
		jobs, err := q.readJobs(ctx, page)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			if !job.failed() {
				place, live := places[job.ID]
				if !live || len(job.Original) == firstField {
					continue
				}
				job.Place = place
			}
			if err := visit(job.Message); err != nil {
				return err
			}
		}
	}
	return nil
}

// storedJob is what Redis holds under an id, which may be nothing.
type storedJob struct{ redisqueue.Message }

func (j storedJob) failed() bool { return j.Original.Get(scoreCell) != nil }

// readJobs reads the hash of each id, and its score in the failed set. A key that is not a hash has no fields,
// which makes that one job undecodable.
func (q *queue) readJobs(ctx context.Context, ids []string) ([]storedJob, error) {
	var commands []redisqueue.Command
	for _, id := range ids {
		commands = append(commands,
			redisqueue.Command{"HGETALL", q.prefix + id},
			redisqueue.Command{"ZSCORE", q.failedSet().Name, id})
	}
	replies, err := q.server.TogetherDespiteTypes(ctx, commands)
	if err != nil {
		return nil, err
	}
	jobs := make([]storedJob, len(ids))
	for i, id := range ids {
		cells := []queues.Cell{redisqueue.Text(idCell, id), {Name: scoreCell}}
		if score, err := redis.Float64(replies[2*i+1], nil); err == nil {
			cells[1].Value = strconv.AppendFloat(nil, score, 'f', -1, 64)
		}
		fields, _ := redis.StringMap(replies[2*i], nil)
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			cells = append(cells, redisqueue.Text(name, fields[name]))
		}
		jobs[i] = storedJob{redisqueue.NewMessage(id, dossier.InFailureQueue, cells...)}
	}
	return jobs, nil
}
