package laravel

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/jsondoc"
)

// Horizon's retry button pushes a copy with a new uuid, and leaves the failed row as it was. It notes the copy
// in a hash named after the failed job, which it keeps for 7 days by default.

// horizonRetries is what Horizon has done with one failed job.
type horizonRetries struct {
	count  int32
	latest time.Time
	// succeeded is the uuid of a copy that completed, or "".
	succeeded string
}

// obstacle is nil unless the job has already run to its end.
func (h horizonRetries) obstacle() error {
	if h.succeeded == "" {
		return nil
	}
	return fmt.Errorf("it was retried in Horizon as job %.100s, which completed; close the dossier with a decision",
		h.succeeded)
}

// readHorizon finds nothing for a queue with no "horizon_prefix".
func (q *queue) readHorizon(ctx context.Context, failed queues.Original, j *job) (horizonRetries, error) {
	var retries horizonRetries
	if !q.fromRedis(failed) || q.redis.HorizonPrefix == "" {
		return retries, nil
	}
	reply, err := q.redis.server.Do(ctx, "HGET", q.redis.HorizonPrefix+queues.TextOf(j.root, "uuid"), "retried_by")
	if err != nil {
		return retries, err
	}
	text, _ := redis.Bytes(reply, nil)
	copies, _ := jsondoc.Parse(text)
	for retry := range copies.Items() {
		retries.count++
		// The date is cut to the second, so the retry may be up to a second later.
		seconds, _ := strconv.ParseInt(queues.TextOf(retry, "retried_at"), 10, 64)
		if at := time.Unix(seconds+1, 0).UTC(); at.After(retries.latest) {
			retries.latest = at
		}
		if queues.TextOf(retry, "status") == "completed" {
			retries.succeeded = queues.TextOf(retry, "id")
		}
	}
	return retries, nil
}

// newInspector adds to a failed job what its batch and Horizon say. A retry by Horizon is a try of the dossier.
func (q *queue) newInspector(ctx context.Context) queues.Decoder {
	inspectBatch := q.newBatchInspector(ctx)
	return func(row *queues.Row, original queues.Original) error {
		retries, err := q.readHorizon(ctx, original, row.Payload.(*job))
		if err != nil {
			return err
		}
		row.Tries += retries.count
		if retries.latest.After(row.FailedAt) {
			row.FailedAt = retries.latest
		}
		if err := retries.obstacle(); err != nil {
			row.CannotRequeue = err.Error()
		}
		return inspectBatch(row, original)
	}
}

// checkHorizon refuses a job that Horizon has completed since the job was read.
func (q *queue) checkHorizon(ctx context.Context, failed queues.Original, j *job) error {
	retries, err := q.readHorizon(ctx, failed, j)
	if err != nil {
		return err
	}
	return retries.obstacle()
}
