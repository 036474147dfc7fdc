package change

import (
	"github.com/reprise/reprise/internal/dossier"
)

// conclusion is what an observation means for a send.
type conclusion struct {
	next nextStep
	// outcome and detail are set when the attempt ends.
	outcome dossier.Outcome
	detail  string
}

type nextStep int

const (
	endAttempt nextStep = iota
	keepFollowing
	// recordSuccess converges the dossier within the same attempt.
	recordSuccess
	// endAsNeverLeft ends an attempt that is proven to be no try.
	endAsNeverLeft
)

type outcomeRow struct {
	name string
	when func(observation) bool
	then func(observation) conclusion
}

// outcomes is the table of how a send ends. The first row that matches wins.
// A vanished message, a 2xx or a 409 is no result by itself: only the provider or the intention shows one.
var outcomes = []outcomeRow{
	{
		name: "the effect happened twice",
		when: func(o observation) bool { return o.verdict.Code == dossier.DuplicateEffect },
		then: endsWithVerdict(dossier.OutcomeFailed),
	},
	{
		name: "the effect is confirmed",
		when: func(o observation) bool {
			return !o.resumed && o.verdict.Class == dossier.Converged && o.verdict.Code != dossier.ClosedByDecision
		},
		then: goes(recordSuccess),
	},
	{
		name: "the effect is confirmed, in a flow that has yet to finish it",
		when: func(o observation) bool { return o.awaitsFinish() && (!o.resumed || o.message == vanished) },
		then: goes(recordSuccess),
	},
	{
		// The effect was there before, so only the handler can say that it has finished.
		name: "the resumed handler answered well",
		when: func(o observation) bool { return o.resumed && o.reply.Handled && !o.stillAtWork() },
		then: goes(recordSuccess),
	},
	{
		name: "the workers have it, and there is time",
		when: func(o observation) bool { return o.message == withWorkers && !o.lastLook },
		then: goes(keepFollowing),
	},
	{
		name: "the workers still have it, and the effect exists",
		when: func(o observation) bool { return o.message == withWorkers && o.effectExists() },
		then: ends(dossier.OutcomePending, "the effect exists, and the message is still with the workers"),
	},
	{
		name: "the workers still have it",
		when: func(o observation) bool { return o.message == withWorkers },
		then: ends(dossier.OutcomeUnknown, "the message is still with the workers"),
	},
	{
		name: "the hand-back was never committed",
		when: func(o observation) bool { return o.message == neverHandedBack },
		then: func(observation) conclusion {
			return conclusion{next: endAsNeverLeft, outcome: dossier.OutcomeSkipped, detail: "the message never left the failure queue"}
		},
	},
	{
		name: "the resumed handler took the message and did not fail",
		when: func(o observation) bool { return o.resumed && o.message == vanished },
		then: ends(dossier.OutcomeSucceeded, "the handler has finished"),
	},
	{
		name: "the resumed handler failed again",
		when: func(o observation) bool { return o.resumed && o.message == failedAgain },
		then: endsBackInQueue,
	},
	{
		name: "the effect exists, and the application is about to record it",
		when: func(o observation) bool {
			gaveUp := o.message == failedAgain || o.reply.Refused
			return o.effectExists() && o.verdict.Code == dossier.InFlight && !gaveUp && !o.lastLook
		},
		then: goes(keepFollowing),
	},
	{
		name: "the effect exists, but is not final or not recorded",
		when: func(o observation) bool {
			return o.effectExists() && (o.verdict.Code == dossier.InFlight || o.verdict.Code == dossier.ProviderPending)
		},
		then: endsWithVerdict(dossier.OutcomePending),
	},
	{
		name: "the provider shows a result that needs a person",
		when: func(o observation) bool {
			return o.effectExists() || o.verdict.Evidence == dossier.Reversed || o.verdict.Evidence == dossier.Refused
		},
		then: func(o observation) conclusion {
			return conclusion{outcome: dossier.OutcomeFailed, detail: "it is now " + string(o.verdict.Code) + ": " + o.verdict.Why}
		},
	},
	{
		name: "the message failed again",
		when: func(o observation) bool { return o.message == failedAgain },
		then: endsBackInQueue,
	},
	{
		name: "the application refused the request",
		when: func(o observation) bool { return o.reply.Refused },
		then: ends(dossier.OutcomeFailed, "no effect was found"),
	},
	{
		name: "the command failed without taking the message",
		when: func(o observation) bool {
			return o.reply.CommandFailed && (o.message == notPickedUp || o.message == noMessageMoved)
		},
		then: ends(dossier.OutcomeFailed, "no effect was found"),
	},
	{
		name: "the application recorded a final failure",
		when: func(o observation) bool { return o.state == dossier.FailedFinal },
		then: ends(dossier.OutcomeFailed, "the application recorded a final failure"),
	},
	{
		name: "nothing shows yet, and there is time",
		// A worker that has written unknown may yet retry a copy, or dead-letter it.
		when: func(o observation) bool { return !o.lastLook && (!o.becameUnknown || o.sentCopy) },
		then: goes(keepFollowing),
	},
	{
		name: "the provider cannot be asked",
		when: func(o observation) bool { return o.verdict.Evidence == dossier.Unreachable },
		then: endsWithVerdict(dossier.OutcomeUnknown),
	},
	{
		name: "nothing shows what became of a copy",
		when: func(o observation) bool { return o.sentCopy },
		then: ends(dossier.OutcomeUnknown, "no effect has been seen yet; a hand-back that no worker takes "+
			"expires when --wait ends, so check that the workers are running"),
	},
}

// noResult is the row for what no other matches.
var noResult = outcomeRow{
	name: "nothing shows a result",
	then: ends(dossier.OutcomeUnknown, "no effect has been seen yet"),
}

// rowFor finds an observation's row. It does no I/O and reads no clock.
func rowFor(o observation) outcomeRow {
	for _, row := range outcomes {
		if row.when(o) {
			return row
		}
	}
	return noResult
}

func goes(next nextStep) func(observation) conclusion {
	return func(observation) conclusion { return conclusion{next: next} }
}

func ends(outcome dossier.Outcome, detail string) func(observation) conclusion {
	return func(observation) conclusion { return conclusion{outcome: outcome, detail: detail} }
}

func endsBackInQueue(o observation) conclusion {
	return conclusion{outcome: dossier.OutcomeFailed, detail: "it is back in the failure queue: " + o.lastError}
}

// endsWithVerdict gives the verdict's own sentence as the detail.
func endsWithVerdict(outcome dossier.Outcome) func(observation) conclusion {
	return func(o observation) conclusion { return conclusion{outcome: outcome, detail: o.verdict.Why} }
}
