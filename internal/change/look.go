package change

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// lookAgain is step 2. With the claims held, it reads the rows and asks the provider once more, and
// skips whatever is not as it was.
func (r *Run) lookAgain(ctx context.Context, attempts wave) error {
	err := r.collectFor(ctx, attempts.where((*attempt).isSend))
	if err == nil {
		err = r.view.refresh(ctx, attempts, needsNewAnswer)
	}
	stop := cmp.Or(r.brake(ctx), err)
	lookEnded := r.engine.now()
	for _, a := range attempts {
		if stop != nil {
			a.end(dossier.OutcomeSkipped, stop.Error())
			continue
		}
		if why := cmp.Or(difference(a.before, a.now, a.Intent), refusal(a.Intent, a.now)); why != "" {
			a.end(dossier.OutcomeSkipped, why)
			continue
		}
		a.phase = checked
		a.actBy = evidenceDate(a, lookEnded).Add(actWithin())
	}
	return stop
}

// evidenceDate is when the 30 seconds start. For a new answer, that is the start of the request that gave
// it, since whatever happened later may be missing from it. Rows alone cannot go out of date unseen: the
// transaction compares them.
func evidenceDate(a *attempt, lookEnded time.Time) time.Time {
	if !needsNewAnswer(a) || !a.now.Answer.Reached() {
		return lookEnded
	}
	if started := a.now.Answer.Coverage.At; !started.IsZero() {
		return started
	}
	return a.now.At
}

// needsNewAnswer is false where the change rests on an effect that exists, or on no evidence at all.
// Only an absence goes out of date.
func needsNewAnswer(a *attempt) bool {
	if decision := a.Intent.Decision; decision != nil && decision.Ruling == dossier.RulingProduced {
		return false
	}
	return a.Intent.Action != audit.Converge && a.Intent.Action != audit.Undo
}

// difference says why a change can no longer rely on what it saw, or returns "".
func difference(was, now *preview.Case, intent audit.Intent) string {
	isDecision := intent.Decision != nil
	switch {
	case isDecision && intent.Decision.Ruling == dossier.RulingNote:
		return ""
	case !isDecision && now.Verdict.Code != was.Verdict.Code: // a decision rests on facts, not on a verdict
		return "it is now " + string(now.Verdict.Code) + ": " + now.Verdict.Why
	case !sameIntention(was.Intention, now.Intention):
		return "its intention has changed"
	case !slices.EqualFunc(was.Failed, now.Failed, sameMessage) || len(now.Live) > 0:
		return "its messages have changed"
	case was.Facts() != now.Facts() || was.Ruling() != now.Ruling():
		return "its evidence or its history has changed"
	case (intent.Action == audit.Send || intent.Finish != "") && len(now.WaitsOn()) > 0:
		return "it waits on " + now.WaitsOn()[0].Name()
	}
	return ""
}

func sameIntention(was, now *dossier.Intention) bool {
	if was == nil || now == nil {
		return was == now
	}
	return *was == *now
}

func sameMessage(was, now *dossier.Message) bool {
	return was.Row() == now.Row() && was.FailedAt.Equal(now.FailedAt) && was.Tries == now.Tries && was.Params == now.Params
}
