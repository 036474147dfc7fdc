package bullmq

import (
	"bytes"
	"context"
	"errors"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/redisqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// names starts every script. The arguments after the score are the archived fields: a name, then its value.
const names = `
	local job, failed, wait, paused, meta, marker, events, logs = unpack(KEYS)
	local id, score = ARGV[1], ARGV[2]
`

// unchanged ends the script unless the job is failed and has exactly the archived fields.
const unchanged = `
	if not redis.call('ZSCORE', failed, id) or redis.call('HLEN', job) * 2 ~= #ARGV - 2 then return 0 end
	for i = 3, #ARGV, 2 do
		if redis.call('HGET', job, ARGV[i]) ~= ARGV[i + 1] then return 0 end
	end
`

// putBack writes the archived fields, and makes the job a failed one.
const putBack = `
	for i = 3, #ARGV, 2 do redis.call('HSET', job, ARGV[i], ARGV[i + 1]) end
	redis.call('ZADD', failed, score, id)
`

const removeScript = names + unchanged + `
	redis.call('ZREM', failed, id)
	redis.call('DEL', job, logs)
	return 1`

// A paused queue keeps its jobs in a list of their own up to BullMQ 5. The marker wakes an idle worker.
const publishScript = names + unchanged + `
	local isPaused = redis.call('HEXISTS', meta, 'paused') == 1
	local major = tonumber(string.match(redis.call('HGET', meta, 'version') or '', ':(%d+)')) or 5
	redis.call('LPUSH', (isPaused and major < 6) and paused or wait, id)
	redis.call('ZREM', failed, id)
	redis.call('HDEL', job, 'finishedOn', 'processedOn', 'failedReason')
	if not isPaused then redis.call('ZADD', marker, 0, '0') end
	redis.call('XADD', events, '*', 'event', 'waiting', 'jobId', id, 'prev', 'failed')
	return 1`

// A worker sets processedOn when it takes a job, and nothing but a retry by hand removes it.
const takeBackScript = names + `
	local list = redis.call('LPOS', wait, id) and wait or redis.call('LPOS', paused, id) and paused
	if not list or redis.call('HEXISTS', job, 'processedOn') == 1 then return 0 end
` + putBack + `
	return redis.call('LREM', list, 1, id)`

// A job whose handler returned without its effect may be in the completed set.
const restoreScript = names + `
	local completed = KEYS[9]
	if redis.call('ZSCORE', failed, id) then return 0 end
	if redis.call('EXISTS', job) == 1 and not redis.call('ZSCORE', completed, id) then return 0 end
` + putBack + `
	redis.call('ZREM', completed, id)
	return 1`

// change runs one of the scripts on a failed job.
func (q *queue) change(ctx context.Context, script string, failed queues.Original) error {
	if len(failed) < firstField || failed.Get(scoreCell) == nil {
		return errors.Join(queues.ErrNotSent, errors.New("the archived message is not a failed job of BullMQ"))
	}
	id := string(failed.Get(idCell))
	keys := []redisqueue.Key{
		q.key(id, redisqueue.Hash),
		q.failedSet(),
		q.key("wait", redisqueue.List),
		q.key("paused", redisqueue.List),
		q.key("meta", redisqueue.Hash),
		q.key("marker", redisqueue.SortedSet),
		q.key("events", redisqueue.Stream),
		q.key(id+":logs", redisqueue.List),
		q.key("completed", redisqueue.SortedSet),
	}
	args := []any{id, failed.Get(scoreCell)}
	for _, field := range failed[firstField:] {
		args = append(args, field.Name, field.Value)
	}
	_, err := q.server.Change(ctx, script, keys, args...)
	return err
}

// current reads the job that has this one's id.
func (q *queue) current(ctx context.Context, failed queues.Original) (queues.Original, error) {
	jobs, err := q.readJobs(ctx, []string{string(failed.Get(idCell))})
	if err != nil {
		return nil, err
	}
	return jobs[0].Original, nil
}

// Close only checks: Remove does the work.
func (q *queue) Close(ctx context.Context, _ sqldb.Tx, failed queues.Original) error {
	current, err := q.current(ctx, failed)
	if err == nil && !current.Equal(failed) {
		return queues.ErrChanged
	}
	return err
}

// Remove deletes a failed job and its log.
func (q *queue) Remove(ctx context.Context, failed queues.Original) error {
	return q.change(ctx, removeScript, failed)
}

// Requeue only checks: Publish does the work.
func (q *queue) Requeue(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	if err := obstacle(failed); err != nil {
		return err
	}
	return q.Close(ctx, tx, failed)
}

// Publishes is true of every job.
func (q *queue) Publishes(queues.Original) bool { return true }

// Publish gives a failed job one more try.
func (q *queue) Publish(ctx context.Context, failed queues.Original) error {
	return q.change(ctx, publishScript, failed)
}

// TakeBack undoes Publish.
func (q *queue) TakeBack(ctx context.Context, _ sqldb.Tx, failed, live queues.Original) (bool, error) {
	// ats counts the times that a worker has started the job.
	for _, name := range []string{idCell, "data", "atm", "ats"} {
		if !bytes.Equal(failed.Get(name), live.Get(name)) {
			return false, nil
		}
	}
	return redisqueue.Taken(q.change(ctx, takeBackScript, failed))
}

// Restore puts an archived job back under its id, unless a job that is not completed has that id.
func (q *queue) Restore(ctx context.Context, _ sqldb.Tx, failed queues.Original) (queues.Original, error) {
	if err := q.change(ctx, restoreScript, failed); err != nil {
		return nil, err
	}
	return q.current(ctx, failed)
}
