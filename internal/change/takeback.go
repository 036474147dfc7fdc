package change

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// takeBack returns to the failure queue the messages that no worker has had, so that none runs
// later on old evidence. Such an attempt is no try. stop is the brake, or nil when the wait ran out.
func (r *Run) takeBack(ctx context.Context, attempts []*attempt, stop error) error {
	attempts = where(attempts, func(a *attempt) bool { return a.Intent.Via == config.ViaQueue && a.sent != nil })
	if err := r.look(ctx, attempts, nil); err != nil {
		return err
	}
	unheld := func(c *preview.Case) (waiting []*dossier.Message) {
		for _, m := range c.Live {
			if m.Place == dossier.InLiveQueue {
				waiting = append(waiting, m)
			}
		}
		return waiting
	}
	live, err := r.view.Originals(ctx, seen(attempts), unheld)
	if err != nil {
		return err
	}
	for _, a := range attempts {
		for _, m := range unheld(a.now) {
			if live[m] == nil || m.Queue != a.Intent.Sent.Queue {
				continue
			}
			taken, err := r.takeOne(ctx, a, live[m])
			if err != nil {
				return err
			}
			if !taken {
				continue
			}
			crashPoint("after-take-back")
			a.Result.Tried = false
			a.now = nil
			if stop != nil {
				a.end(dossier.OutcomeSkipped, "taken back before a worker had it: "+stop.Error())
			} else {
				a.end(dossier.OutcomeFailed, "no worker took it in time, so it was taken back; check that the workers are running")
			}
			break
		}
	}
	return nil
}

func (r *Run) takeOne(ctx context.Context, a *attempt, live queues.Original) (taken bool, err error) {
	err = r.transact(ctx, nil, func(t *transaction) error {
		return r.inQueue(ctx, t, a.now.Flow, *a.Intent.Sent, func(tx sqldb.Tx, w queues.Writer) (err error) {
			taken, err = w.TakeBack(ctx, tx, a.sent, live)
			return err
		})
	})
	if errors.Is(err, queues.ErrChanged) {
		return false, nil
	}
	return taken, err
}
