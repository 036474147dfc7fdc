package change

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/queues"
)

var errBatchFull = errors.New("the batch is full")

// Return gives collected messages back to their queue, and says how many went. Each row is deleted once the broker
// has confirmed its message, so stopping in between leaves a copy too many, never one too few.
func (r *Run) Return(ctx context.Context, queue queues.DeadLetterQueue, ids []int64) (returned int, _ error) {
	uninterrupted := context.WithoutCancel(ctx)
	for len(ids) > 0 {
		var batch []queues.Letter
		var err error
		batch, ids, err = r.nextToReturn(ctx, queue.Source(), ids)
		if err == nil && len(batch) > 0 {
			err = r.AnnounceReturn(uninterrupted, queue.Source(), batch)
		}
		if err != nil {
			return returned, err
		}
		for _, letter := range batch {
			if stop := r.brake(ctx); stop != nil {
				return returned, stop
			}
			if err := queue.Return(uninterrupted, letter); err != nil {
				return returned, err
			}
			returned++
			crashPoint("collect-returned")
			err := r.engine.Journal.DeleteLetter(uninterrupted, letter)
			if err != nil && !errors.Is(err, queues.ErrChanged) {
				return returned, err
			}
		}
	}
	return returned, nil
}

// nextToReturn reads one batch from the start of ids, which are in order. It also returns the ids that follow.
func (r *Run) nextToReturn(ctx context.Context, source string, ids []int64) ([]queues.Letter, []int64, error) {
	var batch []queues.Letter
	size := 0
	page := min(len(ids), maxBatchLetters)
	err := r.engine.Journal.Letters(ctx, source, ids[:page], func(letter queues.Letter) error {
		batch = append(batch, letter)
		size += len(letter.Properties) + len(letter.Body)
		if size >= maxBatchBytes {
			return errBatchFull
		}
		return nil
	})
	if !errors.Is(err, errBatchFull) {
		return batch, ids[page:], err
	}
	for len(ids) > 0 && ids[0] <= batch[len(batch)-1].ID {
		ids = ids[1:]
	}
	return batch, ids, nil
}
