package change

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

// takeBack returns to the failure queue the messages that no worker has had, so that none runs
// later on old evidence. stop is the brake, or nil when the wait ran out.
func (r *Run) takeBack(ctx context.Context, attempts wave, stop error) error {
	attempts = attempts.where(func(a *attempt) bool { return a.route.handsBack && a.message != nil })
	if err := r.view.refresh(ctx, attempts, rowsOnly); err != nil {
		return err
	}
	live, err := r.view.originals(ctx, attempts, waitingMessages)
	if err != nil {
		return err
	}
	for _, a := range attempts {
		if a.phase != sent {
			continue // it came back with another item of its message
		}
		taken, err := r.takeBackOne(ctx, a, live)
		if err != nil {
			return err
		}
		if !taken {
			continue
		}
		crashPoint("after-take-back")
		a.endTakenBack(stop)
		for _, other := range a.bundle.in(sent) {
			other.endTakenBack(stop)
		}
	}
	return nil
}

func (a *attempt) endTakenBack(stop error) {
	a.delivery = takenBack
	a.stale = true
	if stop != nil {
		a.end(dossier.OutcomeSkipped, "taken back before a worker had it: "+stop.Error())
	} else {
		a.end(dossier.OutcomeFailed, "no worker took it in time, so it was taken back; check that the workers are running")
	}
}

// waitingMessages lists a dossier's live messages that no worker holds.
func waitingMessages(c *preview.Case) []*dossier.Message {
	var waiting []*dossier.Message
	for _, m := range c.Live {
		if m.Place == dossier.InLiveQueue {
			waiting = append(waiting, m)
		}
	}
	return waiting
}

// takeBackOne tries each of the dossier's waiting messages: only the queue knows which is our hand-back.
func (r *Run) takeBackOne(ctx context.Context, a *attempt, live map[*dossier.Message]queues.Original) (bool, error) {
	for _, m := range waitingMessages(a.now) {
		if live[m] == nil || m.Queue != a.Intent.Sent.Queue {
			continue
		}
		taken := false
		err := r.commit(ctx, wave{a}, always, func(t *Tx, a *attempt) error {
			writer, tx, err := t.queue(ctx, a.now.Flow, m.Queue)
			if err != nil {
				return err
			}
			taken, err = writer.TakeBack(ctx, tx, a.message, live[m])
			return err
		})
		if errors.Is(err, queues.ErrChanged) {
			continue
		}
		if err != nil || taken {
			return taken, err
		}
	}
	return false, nil
}
