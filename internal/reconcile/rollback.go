package reconcile

import (
	"context"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// Rollback lists the changes that restore what a run changed locally. A refusal is a failed result.
// It also returns the dossiers as they stand.
func Rollback(ctx context.Context, view *preview.View, id audit.RunID, keys []string) (Work, []*preview.Case, error) {
	var work Work
	run, err := view.Journal.Run(ctx, id)
	if err != nil {
		return work, nil, err
	}
	if run.Status == "running" {
		return work, nil, fmt.Errorf(`run %s is still running; wait for it, or stop it with "reprise halt"`, id)
	}
	attempts, err := view.Journal.AttemptsOf(ctx, id)
	if err != nil {
		return work, nil, err
	}
	attempts = slices.DeleteFunc(attempts, func(a *audit.Attempt) bool {
		return !changedSomething(a) || (len(keys) > 0 && !slices.Contains(keys, a.Name()))
	})
	// The latest change to a dossier is the one that can be undone.
	slices.Reverse(attempts)
	var seeds []*preview.Case
	latest := map[dossier.ID]*audit.Attempt{}
	for _, a := range attempts {
		flow := view.Flow(a.Flow)
		if flow == nil {
			return work, nil, fmt.Errorf("run %s changed flow %s, which is not in this configuration", id, a.Flow)
		}
		if latest[a.ID] == nil {
			seed := flow.Stub(a.ID)
			seed.Params = a.Intent.Params
			latest[a.ID] = a
			seeds = append(seeds, seed)
		}
	}
	cases, err := view.Refresh(ctx, seeds, func(*preview.Case) bool { return true })
	if err != nil {
		return work, nil, err
	}
	for _, c := range cases {
		ch := change.New(c, audit.Undo)
		ch.Intent.Decision = &dossier.Decision{Ruling: dossier.RulingRolledBack}
		why := objectionToUndo(c, latest[c.ID])
		if why == "" {
			why = undo(&ch, latest[c.ID])
		}
		if why != "" {
			work.leave(c, audit.Undo, dossier.OutcomeFailed, "refused: "+why)
		} else {
			work.Changes = append(work.Changes, ch)
		}
	}
	return work, cases, nil
}

func changedSomething(a *audit.Attempt) bool {
	if a.Intent.Decision != nil && a.Intent.Decision.Ruling == dossier.RulingNote {
		return false
	}
	moved := a.Intent.State != "" && a.Result.After != nil && a.Result.After.State == a.Intent.State && a.Outcome != dossier.OutcomeSkipped
	takenBack := a.SentAt != nil && a.Result.After != nil && a.Result.After.State != a.Intent.Before.State
	return a.Outcome == dossier.OutcomeSucceeded || a.Result.Tried || a.Result.FinishCalled || moved || takenBack
}

func objectionToUndo(c *preview.Case, a *audit.Attempt) string {
	after := a.Result.After
	switch {
	case a.Result.FinishCalled:
		return "the application was asked to finish it, and that cannot be rolled back"
	case a.Result.Tried && len(after.Effects) > 0:
		return "it was sent, and effect " + after.Effects[0].ID + " exists; a confirmed external effect needs a compensation, such as a refund"
	case a.Result.Tried:
		return "it was sent, and a send cannot be undone; an external effect would need a compensation"
	case a.Intent.Action == audit.Undo:
		return "that run was itself a rollback; reconcile or decide again instead"
	case c.Past().LastSend.After(*a.SettledAt):
		return "it has been sent since; an external effect would need a compensation"
	case c.Past().Decision != nil && c.Past().Decision.At.After(*a.SettledAt):
		return "the decision " + string(c.Past().Decision.Ruling) + " has been recorded since"
	case c.State() != after.State || c.Facts().Local != a.Result.Facts.Local || len(c.Live) > 0 || c.Past().HeldBy != "":
		return "its rows have changed since that run"
	}
	return ""
}

// undo adds to ch what reverses an attempt, or says why nothing can.
func undo(ch *change.Change, a *audit.Attempt) string {
	before := a.Intent.Before
	after := a.Result.After
	if before.State != after.State || a.Intent.ExternalID != "" {
		ch.Intent.RestoreTo = &before
		ch.Intent.Statements = a.Intent.Statements && before.State != after.State
	}
	if ch.Intent.Statements && len(ch.Case.Flow.OnRollback) == 0 {
		return `statements ran with the change, and the flow has no "on_rollback" to undo them`
	}
	if a.Intent.Close {
		ch.Intent.Restore = slices.DeleteFunc(slices.Clone(a.Intent.Messages), func(k audit.Kept) bool { return slices.Contains(after.Messages, k.Row()) })
	}
	return ""
}
