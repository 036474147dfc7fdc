package change

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// lookAgain is step 2: with the claim held, it reads the rows and asks the provider once more, and
// skips whatever is not as it was. An effect that was confirmed needs no new request.
func (r *Run) lookAgain(ctx context.Context, attempts []*attempt) error {
	err := r.look(ctx, attempts, func(a *attempt) bool {
		vouched := a.Intent.Decision != nil && a.Intent.Decision.Ruling == dossier.RulingProduced
		return a.Intent.Action != audit.Converge && a.Intent.Action != audit.Undo && !vouched
	})
	err = cmp.Or(r.brake(ctx), err)
	for _, a := range attempts {
		if err != nil {
			a.end(dossier.OutcomeSkipped, err.Error())
		} else if why := difference(a.before, a.now, a.Intent); why != "" {
			a.end(dossier.OutcomeSkipped, why)
		}
	}
	return err
}

// difference says why a change can no longer rely on what it saw, or returns "".
func difference(was, now *preview.Case, intent audit.Intent) string {
	sameMessage := func(a, b *dossier.Message) bool {
		return a.Row() == b.Row() && a.FailedAt.Equal(b.FailedAt) && a.Tries == b.Tries && a.Params == b.Params
	}
	switch {
	case intent.Decision != nil && intent.Decision.Ruling == dossier.RulingNote:
		return ""
	case now.Verdict.Code != was.Verdict.Code && intent.Decision == nil: // a decision rests on facts, not on a verdict
		return "it is now " + string(now.Verdict.Code) + ": " + now.Verdict.Why
	case (was.Intention == nil) != (now.Intention == nil) || (was.Intention != nil && *was.Intention != *now.Intention):
		return "its intention has changed"
	case !slices.EqualFunc(was.Failed, now.Failed, sameMessage) || len(now.Live) > 0:
		return "its messages have changed"
	case was.Facts() != now.Facts() || was.Ruling() != now.Ruling():
		return "its evidence or its history has changed"
	case intent.Via != "" && len(now.WaitsOn()) > 0:
		return "it waits on " + now.WaitsOn()[0].Name()
	}
	return ""
}
