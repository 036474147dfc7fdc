package change

import (
	"testing"

	"github.com/reprise/reprise/internal/dossier"
)

func verdict(class dossier.Class, code dossier.Code, evidence dossier.Evidence) dossier.Verdict {
	return dossier.Verdict{Class: class, Code: code, Evidence: evidence, Why: "why"}
}

var (
	confirmed   = verdict(dossier.Converged, dossier.EffectConfirmed, dossier.Produced)
	doubled     = verdict(dossier.ToArbitrate, dossier.DuplicateEffect, dossier.Produced)
	paidInUse   = verdict(dossier.ToArbitrate, dossier.InFlight, dossier.Produced)
	unpaidInUse = verdict(dossier.ToArbitrate, dossier.InFlight, dossier.Absent)
	processing  = verdict(dossier.ToArbitrate, dossier.ProviderPending, dossier.Pending)
	declined    = verdict(dossier.ToFix, dossier.ProviderRefused, dossier.Refused)
	unseen      = verdict(dossier.ToArbitrate, dossier.TooRecent, dossier.Absent)
	unreachable = verdict(dossier.ToArbitrate, dossier.ProviderUnreachable, dossier.Unreachable)
	workLeft    = verdict(dossier.Replayable, dossier.WorkLeft, dossier.Produced)
	abandoned   = verdict(dossier.Converged, dossier.ClosedByDecision, dossier.Absent)
)

func TestEachRowOfTheOutcomeTable(t *testing.T) {
	const (
		succeeded = dossier.OutcomeSucceeded
		pending   = dossier.OutcomePending
		failed    = dossier.OutcomeFailed
		unknown   = dossier.OutcomeUnknown
		skipped   = dossier.OutcomeSkipped
	)
	accepted := Reply{Handled: true}
	cases := []struct {
		row     string
		seen    observation
		next    nextStep
		outcome dossier.Outcome
	}{
		{"the effect happened twice", observation{verdict: doubled, message: withWorkers}, endAttempt, failed},
		{"the effect happened twice", observation{verdict: doubled, resumed: true, reply: accepted}, endAttempt, failed},
		{"the effect is confirmed", observation{verdict: confirmed, message: vanished}, recordSuccess, ""},
		{"the effect is confirmed", observation{verdict: confirmed, message: failedAgain}, recordSuccess, ""},
		{"the effect is confirmed, in a flow that has yet to finish it", observation{verdict: workLeft, message: failedAgain}, recordSuccess, ""},
		{"the effect is confirmed, in a flow that has yet to finish it", observation{verdict: workLeft, resumed: true, message: vanished}, recordSuccess, ""},
		{"the resumed handler answered well", observation{verdict: confirmed, resumed: true, reply: accepted}, recordSuccess, ""},
		{"the workers have it, and there is time", observation{verdict: paidInUse, message: withWorkers}, keepFollowing, ""},
		{"the workers still have it, and the effect exists", observation{verdict: paidInUse, message: withWorkers, lastLook: true}, endAttempt, pending},
		{"the workers still have it", observation{verdict: unpaidInUse, message: withWorkers, lastLook: true}, endAttempt, unknown},
		{"the hand-back was never committed", observation{verdict: unseen, message: neverHandedBack}, endAsNeverLeft, skipped},
		{"the resumed handler took the message and did not fail", observation{verdict: confirmed, resumed: true, message: vanished}, endAttempt, succeeded},
		{"the effect exists, and the application is about to record it", observation{verdict: paidInUse}, keepFollowing, ""},
		{"the effect exists, but is not final or not recorded", observation{verdict: paidInUse, message: failedAgain}, endAttempt, pending},
		{"the effect exists, but is not final or not recorded", observation{verdict: processing}, endAttempt, pending},
		{"the provider shows a result that needs a person", observation{verdict: declined}, endAttempt, failed},
		{"the resumed handler failed again", observation{verdict: workLeft, resumed: true, message: failedAgain}, endAttempt, failed},
		{"the message failed again", observation{verdict: unseen, message: failedAgain}, endAttempt, failed},
		{"the application refused the request", observation{verdict: unseen, reply: Reply{Refused: true}}, endAttempt, failed},
		{"the command failed without taking the message", observation{verdict: unseen, message: notPickedUp, reply: Reply{CommandFailed: true}}, endAttempt, failed},
		{"the application recorded a final failure", observation{verdict: unseen, state: dossier.FailedFinal}, endAttempt, failed},
		{"nothing shows yet, and there is time", observation{verdict: unseen, message: vanished, reply: accepted}, keepFollowing, ""},
		{"nothing shows yet, and there is time", observation{verdict: unseen, message: vanished, reply: Reply{CommandFailed: true}}, keepFollowing, ""},
		{"nothing shows yet, and there is time", observation{verdict: abandoned}, keepFollowing, ""},
		{"nothing shows yet, and there is time", observation{verdict: unseen, becameUnknown: true, sentCopy: true}, keepFollowing, ""},
		{"the provider cannot be asked", observation{verdict: unreachable, lastLook: true}, endAttempt, unknown},
		{"nothing shows what became of a copy", observation{verdict: unseen, sentCopy: true, lastLook: true}, endAttempt, unknown},
		{"nothing shows a result", observation{verdict: unseen, reply: accepted, lastLook: true}, endAttempt, unknown},
		{"nothing shows a result", observation{verdict: unseen, becameUnknown: true}, endAttempt, unknown},
	}
	tested := map[string]bool{}
	for _, c := range cases {
		tested[c.row] = true
		row := rowFor(c.seen)
		got := row.then(c.seen)
		if row.name != c.row || got.next != c.next || got.outcome != c.outcome {
			t.Errorf("%+v: got %q, step %d, %q; want %q, step %d, %q", c.seen, row.name, got.next, got.outcome, c.row, c.next, c.outcome)
		}
	}
	for _, row := range append(outcomes, noResult) {
		if !tested[row.name] {
			t.Errorf("no case for the row %q", row.name)
		}
	}
}

func TestTheLastLookEndsEverySendAndNoReplyIsASuccess(t *testing.T) {
	verdicts := []dossier.Verdict{confirmed, doubled, paidInUse, unpaidInUse, processing, declined, unseen, unreachable, abandoned}
	for _, v := range verdicts {
		for place := noMessageMoved; place <= vanished; place++ {
			for _, reply := range []Reply{{}, {Handled: true}, {Refused: true}, {CommandFailed: true}} {
				seen := observation{verdict: v, message: place, reply: reply, lastLook: true}
				got := rowFor(seen).then(seen)
				if got.next == keepFollowing {
					t.Errorf("%+v is left open", seen)
				}
				if (got.next == recordSuccess || got.outcome == dossier.OutcomeSucceeded) && v != confirmed {
					t.Errorf("%+v counts as a success", seen)
				}
			}
		}
	}
}
