package sidekiq

import (
	"bytes"
	"context"
	"errors"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/queues/redisqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// In the scripts, KEYS[1] is the dead set and ARGV[1] the job. A job is its own member, so
// finding it proves that no byte has changed.
const (
	removeScript  = `return redis.call('ZREM', KEYS[1], ARGV[1])`
	restoreScript = `return redis.call('ZADD', KEYS[1], 'NX', ARGV[2], ARGV[1])`
	publishScript = `
		if not redis.call('ZSCORE', KEYS[1], ARGV[1]) then return 0 end
		redis.call('SADD', KEYS[3], ARGV[2])
		redis.call('LPUSH', KEYS[2], ARGV[1])
		return redis.call('ZREM', KEYS[1], ARGV[1])`
	takeBackScript = `
		if not redis.call('LPOS', KEYS[2], ARGV[1]) then return 0 end
		redis.call('ZADD', KEYS[1], ARGV[2], ARGV[1])
		return redis.call('LREM', KEYS[2], 1, ARGV[1])`
)

// queueOf is the name of the queue from which a job came.
func queueOf(failed queues.Original) (string, error) {
	job, err := jsondoc.Parse(failed.Get("job"))
	if err != nil {
		return "", err
	}
	name := queues.TextOf(job, "queue")
	if name == "" {
		return "", errors.New("the job does not name its queue")
	}
	return name, nil
}

// checkDead returns ErrChanged unless the job is in the dead set.
func (q *queue) checkDead(ctx context.Context, failed queues.Original) error {
	score, err := q.server.Do(ctx, "ZSCORE", q.dead().Name, failed.Get("job"))
	if err == nil && score == nil {
		return queues.ErrChanged
	}
	return err
}

// Close only checks: Remove does the work.
func (q *queue) Close(ctx context.Context, _ sqldb.Tx, failed queues.Original) error {
	return q.checkDead(ctx, failed)
}

// Remove deletes a dead job.
func (q *queue) Remove(ctx context.Context, failed queues.Original) error {
	_, err := q.server.Change(ctx, removeScript, []redisqueue.Key{q.dead()}, failed.Get("job"))
	return err
}

// Requeue only checks: Publish does the work.
func (q *queue) Requeue(ctx context.Context, _ sqldb.Tx, failed queues.Original) error {
	if _, err := queueOf(failed); err != nil {
		return err
	}
	return q.checkDead(ctx, failed)
}

// Publishes is true of every job.
func (q *queue) Publishes(queues.Original) bool { return true }

// Publish moves a dead job to its queue, unchanged. Its retries are spent, so it gets one try.
func (q *queue) Publish(ctx context.Context, failed queues.Original) error {
	name, err := queueOf(failed)
	if err != nil {
		return errors.Join(queues.ErrNotSent, err)
	}
	keys := []redisqueue.Key{q.dead(), q.list(name), {Name: q.prefix + "queues", Type: redisqueue.Set}}
	_, err = q.server.Change(ctx, publishScript, keys, failed.Get("job"), name)
	return err
}

// TakeBack undoes Publish. A job that a worker has tried comes back with another retry_count.
func (q *queue) TakeBack(ctx context.Context, _ sqldb.Tx, failed, live queues.Original) (bool, error) {
	name, err := queueOf(failed)
	if err != nil || !bytes.Equal(failed.Get("job"), live.Get("job")) {
		return false, nil //nolint:nilerr // such a job was never handed back
	}
	keys := []redisqueue.Key{q.dead(), q.list(name)}
	_, err = q.server.Change(ctx, takeBackScript, keys, failed.Get("job"), failed.Get("score"))
	return redisqueue.Taken(err)
}

// Restore puts an archived job back in the dead set, under its date of death.
func (q *queue) Restore(ctx context.Context, _ sqldb.Tx, failed queues.Original) (queues.Original, error) {
	_, err := q.server.Change(ctx, restoreScript, []redisqueue.Key{q.dead()}, failed.Get("job"), failed.Get("score"))
	return failed, err
}
