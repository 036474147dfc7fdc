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
	var stubs []*preview.Case
	latest := map[dossier.ID]*audit.Attempt{}
	for _, a := range attempts {
		flow := view.Flow(a.Flow)
		if flow == nil {
			return work, nil, fmt.Errorf("run %s changed flow %s, which is not in this configuration", id, a.Flow)
		}
		a.Flow = flow.Name // the run may know it by a former name
		if latest[a.ID] == nil {
			stub := flow.Stub(a.ID)
			stub.Params = a.Intent.Params
			latest[a.ID] = a
			stubs = append(stubs, stub)
		}
	}
	cases, err := view.Refresh(ctx, stubs, func(*preview.Case) bool { return true })
	if err != nil {
		return work, nil, err
	}
	for _, c := range cases {
		ch := change.New(c, audit.Undo)
		ch.Intent.Decision = &dossier.Decision{Ruling: dossier.RulingRolledBack, Version: dossier.DecisionVersion}
		if latest[c.ID].Intent.Action == audit.Decide {
			ch.Intent.Decision.Withdraws = []int64{latest[c.ID].Number}
		}
		why := objectionToUndo(c, latest[c.ID])
		if why == "" {
			why = addUndo(&ch, latest[c.ID])
		}
		if why != "" {
			work.leave(c, audit.Undo, dossier.OutcomeFailed, "refused: "+why)
		} else {
			work.Changes = append(work.Changes, ch)
		}
	}
	return work, cases, nil
}

// changedSomething reports whether an attempt has left anything to undo, or to refuse to undo.
func changedSomething(a *audit.Attempt) bool {
	if a.Intent.Decision != nil && a.Intent.Decision.Ruling == dossier.RulingNote {
		return false
	}
	return a.Outcome == dossier.OutcomeSucceeded || a.Result.Tried || a.Result.FinishCalled || wroteState(a)
}

// wroteState reports whether an attempt moved its intention. A move that the application made meanwhile is not ours.
func wroteState(a *audit.Attempt) bool {
	if a.Intent.State == "" || a.Result.After == nil || a.Result.After.State != a.Intent.State {
		return false
	}
	// A send that was taken back is skipped too, but has written its state.
	return a.Outcome != dossier.OutcomeSkipped || a.SentAt != nil
}

func objectionToUndo(c *preview.Case, a *audit.Attempt) string {
	after := a.Result.After
	latest := c.Past().Latest()
	switch {
	case a.Result.FinishCalled:
		return "the application was asked to finish it, and that cannot be rolled back"
	case a.Result.Tried && len(after.Effects) > 0:
		return "it was sent, and effect " + after.Effects[0].ID + " exists; a confirmed external effect needs a compensation, such as a refund"
	case a.Result.Tried:
		return "it was sent, and a send cannot be undone; an external effect would need a compensation"
	case a.Intent.Action == audit.Undo:
		return "that run was itself a rollback; reconcile or decide again instead"
	case a.Intent.Decision != nil && a.Intent.Decision.Ruling == dossier.RulingReopen:
		return "that run withdrew a decision; record the decision again instead"
	case c.Past().LastSend.After(*a.SettledAt):
		return "it has been sent since; an external effect would need a compensation"
	case latest != nil && latest.At.After(*a.SettledAt):
		return "the decision " + string(latest.Ruling) + " has been recorded since"
	case c.State() != after.State || c.Facts().Local != a.Result.Facts.Local || len(c.Live) > 0 || c.Past().HeldBy != "":
		return "its rows have changed since that run"
	case c.Past().Closing() != nil && !c.Ruling().Closes():
		return `the decision that closed it has lapsed; look at it again, and decide "reopen" if that is right`
	case a.Outcome != dossier.OutcomeSucceeded && c.Intention != nil && c.Intention.TouchedAt.After(a.Intent.LastTry):
		// reprise's own writes move no date.
		return "the application wrote its row during that run"
	}
	return ""
}

// addUndo adds to ch what reverses an attempt, or says why nothing can. It undoes only what the attempt wrote,
// and only where that value still stands.
func addUndo(ch *change.Change, a *audit.Attempt) string {
	c := ch.Case
	if a.Intent.Close {
		for _, message := range a.Intent.Messages {
			queued := slices.ContainsFunc(c.Failed, func(m *dossier.Message) bool { return m.Row() == message.Row() })
			if !queued && !slices.Contains(a.Result.After.Messages, message.Row()) {
				ch.Intent.Restore = append(ch.Intent.Restore, message)
			}
		}
	}
	undoState := wroteState(a) && c.State() == a.Intent.State
	undoID := a.Intent.ExternalID != "" && c.ExternalID() == a.Intent.ExternalID
	if ch.Intent.RestoreTo != nil || (!undoState && !undoID) {
		return ""
	}
	restored := a.Intent.Before
	if !undoState {
		restored.State = ch.Intent.Before.State
		restored.Stored = ch.Intent.Before.Stored
	}
	if !undoID {
		restored.ExternalID = ch.Intent.Before.ExternalID
	}
	ch.Intent.RestoreTo = &restored
	ch.Intent.Statements = undoState && a.Intent.Statements
	if ch.Intent.Statements && len(c.Flow.OnRollback) == 0 {
		return `statements ran with the change, and the flow has no "on_rollback" to undo them`
	}
	return ""
}
