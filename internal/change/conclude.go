package change

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// vanishGrace is how long a message must be in no queue to count as deleted. Some workers remove
// the live row a moment before they write the failed one.
const vanishGrace = 2 * time.Second

// lookKind says whether a look at a send can be followed by another.
type lookKind int

const (
	timeLeft lookKind = iota
	lastLook
)

// conclude looks at sent attempts, and ends those whose result is known. The last look ends them all.
func (r *Run) conclude(ctx context.Context, attempts wave, when lookKind) error {
	// If collecting fails, a new failure stays in the broker, and the next send collects it first.
	_ = r.collectFor(ctx, attempts)
	if err := r.view.refresh(ctx, attempts, askProvider); err != nil {
		return err
	}
	var confirmed wave
	for _, a := range attempts {
		seen := a.observe(when)
		if (seen.message == vanished && r.mayRunUnseen(a)) || r.mayBeRecording(a, seen) {
			seen = seen.asRunning()
		}
		a.finished = seen.handlerEndedWell()
		result := rowFor(seen).then(seen)
		switch result.next {
		case keepFollowing:
		case recordSuccess:
			confirmed = append(confirmed, a)
		case endAsNeverLeft:
			a.delivery = neverLeft
			a.endWithReply(result)
		case endAttempt:
			r.endKeepingMessage(ctx, a, seen, result)
		}
	}
	return r.recordSuccesses(ctx, confirmed, when)
}

// endKeepingMessage ends an attempt. If a worker deleted its message without a success, that comes back first.
func (r *Run) endKeepingMessage(ctx context.Context, a *attempt, seen observation, result conclusion) {
	wentWell := result.outcome == dossier.OutcomeSucceeded || result.outcome == dossier.OutcomePending
	if seen.message == vanished && !wentWell {
		if a.goneSince.IsZero() {
			a.goneSince = r.engine.now()
		}
		if !seen.lastLook && r.engine.now().Sub(a.goneSince) < vanishGrace {
			return
		}
		if err := r.bringBack(ctx, a); err != nil {
			result.detail += "; its message was deleted, and stays in the archive (" + err.Error() + ")"
		} else {
			result.detail += "; its message was deleted, and has been restored from the archive"
		}
	}
	a.endWithReply(result)
}

func (a *attempt) endWithReply(result conclusion) {
	if a.reply.Summary != "" {
		result.detail = a.reply.Summary + "; " + result.detail
	}
	a.end(result.outcome, result.detail)
}

// bringBack restores the sent message from the archive, and announces that first.
func (r *Run) bringBack(ctx context.Context, a *attempt) error {
	defer crashPoint("after-restore")
	a.stale = true
	a.Intent.Deleted = true
	if err := r.Amend(ctx, wave{a}.records(), nil); err != nil {
		return err
	}
	return r.commit(ctx, wave{a}, always, func(tx *Tx, a *attempt) error {
		_, err := tx.restore(ctx, a.now.Flow, *a.Intent.Sent, a.message)
		return err
	})
}
