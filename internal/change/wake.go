package change

import (
	"context"

	"github.com/reprise/reprise/internal/queues"
)

// wakeWorkers signals again that hand-backs wait: a worker that has just started misses the first signal.
// Messages of one type go to the same workers, so one of each is enough.
//
// A signal that fails costs only time, and the next one may work.
func (r *Run) wakeWorkers(ctx context.Context, attempts wave) {
	type audience struct{ flow, queue, messageType string }
	woken := map[audience]bool{}
	for _, a := range attempts {
		if !a.route.handsBack || a.message == nil {
			continue
		}
		workers := audience{flow: a.Flow, queue: a.Intent.Sent.Queue}
		for _, m := range a.before.Failed {
			if a.isSentMessage(m) {
				workers.messageType = m.Type
			}
		}
		if !woken[workers] {
			woken[workers] = true
			_ = r.wake(ctx, a)
		}
	}
}

func (r *Run) wake(ctx context.Context, a *attempt) error {
	queue := r.engine.Queues[a.before.Flow.Binding(a.Intent.Sent.Queue)]
	waker, needsSignal := queue.Writer.(queues.Waker)
	if !needsSignal {
		return nil
	}
	tx, err := queue.DB.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx)
	if err := waker.Wake(ctx, tx, a.message); err != nil {
		return err
	}
	return tx.Commit(ctx)
}
