package laravel

import (
	"bytes"
	"context"
	"errors"

	"github.com/tidwall/sjson"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/redisqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// Each job in the list has an entry in ":notify", on which a worker with block_for waits.
const (
	pushScript = `
		redis.call('RPUSH', KEYS[1], ARGV[1])
		redis.call('RPUSH', KEYS[2], 1)
		return 1`
	takeBackScript = `
		if redis.call('LREM', KEYS[1], -1, ARGV[1]) == 0 then return 0 end
		redis.call('LPOP', KEYS[2])
		return 1`
)

// withNoAttempts is the payload that goes back. In Redis, a job carries its own count of attempts.
func withNoAttempts(failed queues.Original) ([]byte, error) {
	return sjson.SetBytes(failed.Get("payload"), "attempts", 0)
}

// change runs one of the scripts on the hand-back of a failed job.
func (r *redisQueues) change(ctx context.Context, script string, failed queues.Original) error {
	payload, err := withNoAttempts(failed)
	if err != nil {
		return errors.Join(queues.ErrNotSent, err)
	}
	name := string(failed.Get("queue"))
	r.mutex.Lock()
	r.names[name] = true
	r.mutex.Unlock()
	list := r.keysOf(name)[0]
	notify := redisqueue.Key{Name: list.Name + ":notify", Type: redisqueue.List}
	_, err = r.server.Change(ctx, script, []redisqueue.Key{list, notify}, payload)
	return err
}

// withRedis is the Writer of a queue that has "redis".
type withRedis struct{ *queue }

// Publishes implements queues.Broker.
func (q withRedis) Publishes(failed queues.Original) bool { return q.fromRedis(failed) }

// Publish pushes a job whose row Requeue has deleted. While the row stood, its unique uuid would
// have refused the row of a second failure.
func (q withRedis) Publish(ctx context.Context, failed queues.Original) error {
	return q.redis.change(ctx, pushScript, failed)
}

// Remove does nothing: failed jobs are in SQL.
func (q withRedis) Remove(context.Context, queues.Original) error { return nil }

// takeBackFromRedis undoes Publish. A worker that reserves a job raises its attempts, so its bytes differ.
func (q *queue) takeBackFromRedis(ctx context.Context, tx sqldb.Tx, failed, live queues.Original) (bool, error) {
	pushed, _ := withNoAttempts(failed)
	if !redisqueue.InRedis(live) || !bytes.Equal(pushed, live.Get("payload")) {
		return false, nil
	}
	if taken, err := redisqueue.Taken(q.redis.change(ctx, takeBackScript, failed)); !taken {
		return false, err
	}
	_, err := q.failed.Restore(ctx, tx, failed)
	if errors.Is(err, queues.ErrChanged) {
		return true, nil // its row is there already
	}
	return err == nil, err
}
