package change

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/queues"
)

// copyRoute is "via: queue" for workers whose broker cannot be looked into. As with a request, the failed message
// stays where it is, and only the provider, the intention or a new failure shows a result.
var copyRoute = &route{newSender: newCopySender, expires: true}

const (
	// deadLetterGrace is how long a broker is given to dead-letter a copy that has expired.
	deadLetterGrace = 500 * time.Millisecond
	// recordingGrace is how long a worker that is out of sight is given to record an effect that it has made.
	recordingGrace = 10 * time.Second
)

// rerouteToCopy picks the route of a hand-back that expires, and notes in its intent when it does.
func (r *Run) rerouteToCopy(a *attempt, wait time.Duration) {
	if !a.route.handsBack || a.message == nil {
		return
	}
	if copier, copies := r.writerOfSent(a).(queues.Copier); copies && copier.Copies(a.message) {
		a.route = copyRoute
		a.Intent.ExpiresAfter = wait
	}
}

type copySender struct {
	attempt *attempt
	copier  queues.Copier
	expires time.Time
}

// newCopySender runs before the send is marked. So the copy expires no later than the journal will say.
func newCopySender(_ context.Context, r *Run, a *attempt) (Sender, error) {
	expires := time.Now().Add(a.Intent.ExpiresAfter)
	return copySender{attempt: a, copier: r.writerOfSent(a).(queues.Copier), expires: expires}, nil
}

// Prepare checks that the failed message is as it was read.
func (s copySender) Prepare(ctx context.Context, t *Tx) error {
	_, err := t.requeue(ctx, s.attempt)
	return err
}

func (s copySender) Send(ctx context.Context) (Reply, error) {
	return replyOfBroker(s.copier.PublishCopy(ctx, s.attempt.message, s.expires))
}

// followFor is how long a wave is followed.
func followFor(attempts wave, wait time.Duration) time.Duration {
	if slices.ContainsFunc(attempts, func(a *attempt) bool { return a.route.expires }) {
		return wait + deadLetterGrace
	}
	return wait
}

// mayBeRecording reports whether the worker that took a copy may be about to record its effect.
// reprise must not record it at the same time.
func (r *Run) mayBeRecording(a *attempt, seen observation) bool {
	unrecorded := a.now.Intention != nil && !a.now.State().Final()
	if !a.route.expires || a.recovered || !unrecorded || !seen.effectExists() || seen.message == failedAgain {
		return false
	}
	if a.effectSince.IsZero() {
		a.effectSince = r.engine.now()
	}
	return r.engine.now().Sub(a.effectSince) < recordingGrace
}
