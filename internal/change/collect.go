package change

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

// Collecting moves dead letters from a broker to the journal: announce, receive, commit, and only then acknowledge.
// A crash before the commit loses nothing by itself, but it spends a delivery of each message in hand, and a
// broker may drop a message that has had too many: 20, in a quorum queue of RabbitMQ 4.
const (
	// A batch ends at whichever limit it reaches first. A channel passes only 32 acknowledgements at once to a
	// quorum queue, and forgets the others if it is closed first: those messages would be delivered again.
	maxBatchLetters = 25
	maxBatchBytes   = 32 << 20
	// MaxCutShort is how many collections in a row may be cut short, before only a person can start another.
	MaxCutShort = 3
)

// ErrCollectingStopped means that going on could use up the deliveries of a message.
var ErrCollectingStopped = errors.New("collecting has stopped")

// DeadLetterQueues lists the queues that have to be collected for these flows, each once.
func (e *Engine) DeadLetterQueues(flows []*preview.Flow) []queues.DeadLetterQueue {
	var found []queues.DeadLetterQueue
	for _, flow := range flows {
		for _, binding := range flow.Bindings {
			collector, collects := e.Queues[binding].Writer.(queues.Collector)
			if !collects {
				continue
			}
			for _, queue := range collector.DeadLetterQueues() {
				same := func(other queues.DeadLetterQueue) bool { return other.Source() == queue.Source() }
				if !slices.ContainsFunc(found, same) {
					found = append(found, queue)
				}
			}
		}
	}
	return found
}

// CheckCollectable returns ErrCollectingStopped if too many collections of a queue were cut short.
func (e *Engine) CheckCollectable(ctx context.Context, queue queues.Backlog) error {
	cutShort, err := e.Journal.CollectionsCutShort(ctx, queue.Source(), 0)
	if err != nil {
		return err
	}
	return refuseAfter(queue, len(cutShort))
}

func refuseAfter(queue queues.Backlog, cutShort int) error {
	if cutShort < MaxCutShort {
		return nil
	}
	return fmt.Errorf(`%w: %d collections of %s in a row were cut short, and each brings a message closer to the `+
		`broker's delivery limit; find the cause, then run: reprise collect --resume --reason "…"`,
		ErrCollectingStopped, cutShort, queue.Name())
}

// Collect moves the messages that wait in a queue to the journal, and returns how many it added.
// With none waiting, it writes nothing.
func (r *Run) Collect(ctx context.Context, queue queues.DeadLetterQueue) (int, error) {
	return r.collect(ctx, queue, func(cutShort int) error { return refuseAfter(queue, cutShort) })
}

// ResumeCollecting is Collect, however many collections were cut short.
func (r *Run) ResumeCollecting(ctx context.Context, queue queues.DeadLetterQueue) (int, error) {
	return r.collect(ctx, queue, func(int) error { return nil })
}

func (r *Run) collect(ctx context.Context, queue queues.DeadLetterQueue, allow func(cutShort int) error) (int, error) {
	waiting, err := queue.Waiting(ctx)
	if err != nil || waiting == 0 {
		return 0, err
	}
	cutShort, err := r.engine.Journal.CollectionsCutShort(ctx, queue.Source(), r.ID)
	if err != nil {
		return 0, err
	}
	if err := allow(len(cutShort)); err != nil {
		return 0, err
	}
	receiver, err := queue.Receive(ctx)
	if err != nil {
		return 0, err
	}
	defer receiver.Close()
	collection, err := r.BeginCollection(context.WithoutCancel(ctx), queue.Source(), waiting, cutShort)
	if err != nil {
		return 0, err
	}
	return r.drain(ctx, receiver, collection, waiting)
}

// drain takes no more than were waiting at the start, so that it ends while messages go on failing.
func (r *Run) drain(ctx context.Context, from queues.Receiver, to *audit.Collection, left int) (added int, _ error) {
	uninterrupted := context.WithoutCancel(ctx)
	batchSize := maxBatchLetters
	if len(to.CutShort) > 0 {
		batchSize = 1 // if the cause is still there, it costs a delivery of one message only
	}
	for left > 0 {
		if stop := r.brake(ctx); stop != nil {
			return added, errors.Join(stop, to.Withdraw(uninterrupted))
		}
		batch, err := receive(from, min(batchSize, left))
		if _, refused := errors.AsType[*config.Error](err); refused && len(batch) == 0 {
			return added, errors.Join(err, to.Withdraw(uninterrupted))
		}
		if err != nil {
			return added, err
		}
		if len(batch) == 0 {
			break
		}
		stored, err := storeAndAcknowledge(uninterrupted, from, to, batch)
		added += stored
		if err != nil {
			return added, err
		}
		left -= len(batch)
	}
	return added, to.End(uninterrupted)
}

func receive(from queues.Receiver, limit int) (batch []queues.Delivery, _ error) {
	for size := 0; len(batch) < limit && size < maxBatchBytes; {
		delivery, found, err := from.Next()
		if err != nil || !found {
			return batch, err
		}
		batch = append(batch, delivery)
		size += len(delivery.Properties) + len(delivery.Body)
	}
	return batch, nil
}

func storeAndAcknowledge(
	ctx context.Context, from queues.Receiver, to *audit.Collection, batch []queues.Delivery,
) (int, error) {
	crashPoint("collect-received")
	stored, err := to.Store(ctx, batch)
	if err != nil {
		return 0, err
	}
	crashPoint("collect-stored")
	if err := from.Acknowledge(); err != nil {
		return stored, err
	}
	crashPoint("collect-acknowledged")
	return stored, to.Acknowledged(ctx)
}

// collectFor brings in the latest failures of the attempts' flows, which no look would show otherwise.
func (r *Run) collectFor(ctx context.Context, attempts wave) error {
	var flows []*preview.Flow
	for _, a := range attempts {
		if !slices.Contains(flows, a.before.Flow) {
			flows = append(flows, a.before.Flow)
		}
	}
	for _, queue := range r.engine.DeadLetterQueues(flows) {
		if _, err := r.Collect(ctx, queue); err != nil {
			return err
		}
	}
	return nil
}
