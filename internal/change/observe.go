package change

import (
	"slices"

	"github.com/reprise/reprise/internal/dossier"
)

// observation is all that the table of outcomes may know about a send.
type observation struct {
	verdict dossier.Verdict
	state   dossier.State
	reply   Reply
	// lastError is the dossier's latest recorded error.
	lastError string
	message   messagePlace
	// lastLook means that there is no time left to wait.
	lastLook bool
	// resumed means that the effect was done before the send, which was for the rest of the work.
	resumed bool
	// sentCopy means that the send was a copy that expires.
	sentCopy bool
	// hasIntention is false where the application keeps no record of the dossier.
	hasIntention bool
	// becameUnknown means that the application has written the state unknown since the send.
	becameUnknown bool
}

// messagePlace is where a dossier's message is after a send.
type messagePlace int

const (
	// noMessageMoved is a send that left the failure queue alone, as a request does.
	noMessageMoved messagePlace = iota
	// withWorkers is a message in the live queue, or in a worker's hands.
	withWorkers
	// failedAgain is a failure that has been recorded since the send.
	failedAgain
	// neverHandedBack is a message that reprise was to move, and that stands untouched in the failure queue.
	neverHandedBack
	// notPickedUp is a message that the application's command was to move, and that stands as it did.
	notPickedUp
	// vanished is a message that is in no queue.
	vanished
)

// observe sums up the latest look at a sent attempt.
func (a *attempt) observe(when lookKind) observation {
	// The state unknown is news only if it was something else when the command left.
	wasUnknown := a.Intent.State == "" && a.Intent.Before.State == dossier.Unknown
	return observation{
		verdict:       a.now.Alone(),
		state:         a.now.State(),
		reply:         a.reply,
		lastError:     a.now.LastError(),
		message:       a.locateMessage(),
		lastLook:      when == lastLook,
		resumed:       resumes(a.Intent.Before.Code),
		sentCopy:      a.route.expires,
		hasIntention:  a.now.Intention != nil,
		becameUnknown: a.now.State() == dossier.Unknown && !wasUnknown && !a.recovered,
	}
}

func (a *attempt) locateMessage() messagePlace {
	stillFailed := slices.ContainsFunc(a.now.Failed, a.isSentMessage)
	switch {
	case len(a.now.Live) > 0:
		return withWorkers
	case slices.ContainsFunc(a.now.Failed, a.isNewFailure):
		return failedAgain
	case !a.route.usesMessageRow || a.Intent.Sent == nil:
		return noMessageMoved
	case !stillFailed:
		return vanished
	case !a.route.handsBack:
		return notPickedUp
	case a.reply.Lost:
		// The write may still be on its way to the broker.
		return noMessageMoved
	case a.Intent.Deleted:
		// It did leave: this row is the copy that was restored from the archive.
		return noMessageMoved
	}
	return neverHandedBack
}

func (a *attempt) isSentMessage(m *dossier.Message) bool {
	return a.Intent.Sent != nil && m.Row() == a.Intent.Sent.Row()
}

// isNewFailure reports whether a failed message got there after the send.
func (a *attempt) isNewFailure(m *dossier.Message) bool {
	if m.FailedAt.After(a.Intent.LastTry) {
		return true
	}
	if a.isSentMessage(m) {
		// Some queues keep a message's id. If the hand-back is certain, so is its return.
		return a.route.handsBack && a.delivery == delivered && !a.reply.Lost
	}
	return !a.hadMessage(m)
}

// effectExists includes an effect that is not final yet.
func (o observation) effectExists() bool {
	return o.verdict.Evidence == dossier.Produced || o.verdict.Evidence == dossier.Pending
}

// stillAtWork reports whether a command that ended well only passed the message on to the workers, or they have failed it.
func (o observation) stillAtWork() bool {
	return o.message == withWorkers || o.message == failedAgain
}

// handlerEndedWell needs a reply that says so, or a message that left no failure behind. Some handlers
// swallow their errors, so a message that has vanished counts only if the intention agrees.
func (o observation) handlerEndedWell() bool {
	if o.stillAtWork() {
		return false
	}
	recordAgrees := !o.hasIntention || o.state == dossier.Succeeded
	return o.reply.Handled || (o.message == vanished && recordAgrees)
}

// awaitsFinish reports whether the effect is done, and the verdict only says what is left of the flow's "finish".
func (o observation) awaitsFinish() bool {
	return o.verdict.Code == dossier.WorkLeft || o.verdict.Code == dossier.FinishFailed
}

// asRunning is the observation that there would be if the queue showed the message with a worker.
func (o observation) asRunning() observation {
	o.message = withWorkers
	if o.verdict.Code != dossier.DuplicateEffect {
		o.verdict.Class = dossier.ToArbitrate
		o.verdict.Code = dossier.InFlight
	}
	return o
}
