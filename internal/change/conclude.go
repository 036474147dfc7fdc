package change

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
)

// vanishGrace is how long a message must be in no queue to count as deleted: some workers
// remove the live row a moment before they write the failed one.
const vanishGrace = 2 * time.Second

// conclude looks at sent attempts and ends those whose result is known; when last, it ends them all.
func (r *Run) conclude(ctx context.Context, attempts []*attempt, last bool) error {
	if err := r.look(ctx, attempts, func(*attempt) bool { return true }); err != nil {
		return err
	}
	var confirmed []*attempt
	for _, a := range attempts {
		if a.confirmed() {
			confirmed = append(confirmed, a)
			continue
		}
		outcome, detail := a.result(last)
		if outcome == "" {
			continue
		}
		if outcome != dossier.OutcomePending && outcome != dossier.OutcomeSucceeded && a.vanished() {
			if a.goneSince.IsZero() {
				a.goneSince = time.Now()
			}
			if !last && time.Since(a.goneSince) < vanishGrace {
				continue
			}
			detail += r.bringBack(ctx, a)
		}
		if a.reply.text != "" {
			detail = a.reply.text + "; " + detail
		}
		a.end(outcome, detail)
	}
	return r.converge(ctx, confirmed, last)
}

// confirmed reports whether the effect is done and nothing is left but to record it.
func (a *attempt) confirmed() bool {
	if a.resumes() {
		// The effect was there before, so only the handler can say that it has finished.
		return a.Intent.Via == config.ViaHTTP && a.reply.accepted && a.now.Verdict.Code != dossier.DuplicateEffect
	}
	return a.now.Verdict.Class == dossier.Converged && a.now.Verdict.Code != dossier.ClosedByDecision
}

func (a *attempt) resumes() bool { return a.Intent.Before.Code == dossier.ResumeDecided }

// vanished reports whether the message that was sent is in no queue.
func (a *attempt) vanished() bool {
	return a.sent != nil && a.Intent.Via != config.ViaHTTP && len(a.now.Live) == 0 && !a.failedAgain() && !a.unmoved()
}

// failedAgain reports whether a failure has been recorded since the send.
func (a *attempt) failedAgain() bool {
	return slices.ContainsFunc(a.now.Failed, func(m *dossier.Message) bool {
		handedBack := a.Intent.Via == config.ViaQueue && a.reply.accepted && m.Row() == a.Intent.Sent.Row()
		return handedBack || m.FailedAt.After(a.Intent.LastTry) ||
			(!a.hadMessage(m) && (a.Intent.Sent == nil || m.Row() != a.Intent.Sent.Row()))
	})
}

// unmoved reports whether the message that was to be sent still stands in the failure queue as it did.
func (a *attempt) unmoved() bool {
	return a.Intent.Sent != nil && !a.failedAgain() &&
		slices.ContainsFunc(a.now.Failed, func(m *dossier.Message) bool { return m.Row() == a.Intent.Sent.Row() })
}

// result reads an outcome from the latest sight, or returns "" when it is worth waiting.
func (a *attempt) result(last bool) (dossier.Outcome, string) {
	verdict := a.now.Verdict
	state := a.now.State()
	exists := verdict.Evidence == dossier.Produced || verdict.Evidence == dossier.Pending
	answered := a.failedAgain() || a.reply.refused
	switch {
	case verdict.Code == dossier.DuplicateEffect:
		return dossier.OutcomeFailed, verdict.Why
	case len(a.now.Live) > 0 && !last:
		return "", ""
	case len(a.now.Live) > 0 && exists:
		return dossier.OutcomePending, "the effect exists, and the message is still with the workers"
	case len(a.now.Live) > 0:
		return dossier.OutcomeUnknown, "the message is still with the workers"
	case a.Intent.Via == config.ViaQueue && a.unmoved() && !a.Intent.Deleted:
		a.Result.Tried = false
		return dossier.OutcomeSkipped, "the message never left the failure queue"
	case a.resumes() && a.vanished():
		return dossier.OutcomeSucceeded, "the handler has finished"
	case exists && verdict.Code == dossier.InFlight && !answered && !last:
		return "", ""
	case exists && (verdict.Code == dossier.InFlight || verdict.Code == dossier.ProviderPending):
		return dossier.OutcomePending, verdict.Why
	case exists, verdict.Evidence == dossier.Reversed, verdict.Evidence == dossier.Refused:
		return dossier.OutcomeFailed, "it is now " + string(verdict.Code) + ": " + verdict.Why
	case a.failedAgain():
		return dossier.OutcomeFailed, "it is back in the failure queue: " + a.now.LastError()
	case a.reply.refused, a.Intent.Via == config.ViaCommand && a.unmoved() && a.reply.exited && !a.reply.accepted:
		return dossier.OutcomeFailed, "no effect was found"
	case state == dossier.FailedFinal:
		return dossier.OutcomeFailed, "the application recorded a final failure"
	case last, state == dossier.Unknown && (a.Intent.State != "" || a.Intent.Before.State != dossier.Unknown) && !a.recovered:
		if verdict.Evidence == dossier.Unreachable {
			return dossier.OutcomeUnknown, verdict.Why
		}
		return dossier.OutcomeUnknown, "no effect has been seen yet"
	}
	return "", ""
}

// bringBack restores, from the archive, a message that was deleted without a success, announcing that first.
func (r *Run) bringBack(ctx context.Context, a *attempt) string {
	flow := a.now.Flow
	a.now = nil
	a.Intent.Deleted = true
	err := r.Amend(ctx, []*audit.Attempt{&a.Attempt}, nil)
	if err == nil {
		err = r.transact(ctx, nil, func(t *transaction) error {
			_, err := r.restore(ctx, t, flow, *a.Intent.Sent, a.sent)
			return err
		})
	}
	crashPoint("after-restore")
	if err != nil {
		return "; its message was deleted, and stays in the archive (" + err.Error() + ")"
	}
	return "; its message was deleted, and has been restored from the archive"
}
