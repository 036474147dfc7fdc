package audit

import (
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// foldedIntent leaves out the bulk of what fold does not read.
const foldedIntent = `CASE WHEN a.outcome IS NULL THEN a.intent - '{before,messages,sent}'::text[]
	ELSE a.intent - 'messages' END`

// fold adds one attempt to a history. Attempts must come oldest first.
func fold(h *dossier.History, a *Attempt, own RunID) {
	h.Params = a.Intent.Params
	h.FirstTry = a.Intent.FirstTry
	h.LastTry = a.Intent.LastTry
	if a.Outcome == "" {
		foldOpen(h, a, own)
		return
	}
	foldSight(h, a)
	if after := a.Result.After; after != nil && len(after.Effects) > 0 {
		h.ExternalID = after.Effects[0].ID
	}
	if a.Result.Tried {
		foldTry(h, a)
	}
	foldFinish(h, a)
	if a.recordedSuccess() {
		h.ConvergedAt = a.SettledAt.UTC()
	}
	if a.Outcome != dossier.OutcomeSucceeded {
		return
	}
	switch {
	case a.Intent.Action == Undo:
		h.SupersededAt = time.Time{}
	case a.Intent.Action == Converge && a.Intent.Before.Code == dossier.Superseded,
		a.Intent.Action == Send && a.Result.After != nil && a.Result.After.Code == dossier.Superseded:
		h.SupersededAt = a.SettledAt.UTC()
	}
	switch {
	case a.Intent.Decision == nil:
	case a.Intent.Decision.Ruling == dossier.RulingNote:
		foldNote(h, a)
	default:
		foldDecision(h, a)
	}
}

// foldOpen adds an attempt that has no outcome yet.
func foldOpen(h *dossier.History, a *Attempt, own RunID) {
	if a.Holder != own {
		h.HeldBy = fmt.Sprintf("run %s of %s", a.Run, a.Author)
	}
	if a.SentAt != nil && a.Intent.Action == Send {
		h.LastSend = a.SentAt.UTC()
		h.Sends = append(h.Sends, dossier.Period{From: h.LastSend})
	}
}

// foldFinish follows the flow's "finish": whether it is owed, and how often it has failed.
func foldFinish(h *dossier.History, a *Attempt) {
	if a.Result.FinishOwed && a.Unfinished {
		h.FinishOwed = true
		h.Unfinished = true
	}
	succeeded := a.Outcome == dossier.OutcomeSucceeded
	triedToFinish := a.Result.FinishCalled || (a.Result.Tried && a.Intent.Before.Code == dossier.WorkLeft)
	resumed := a.Intent.Decision != nil && a.Intent.Decision.Ruling == dossier.RulingResume
	switch {
	case succeeded && (triedToFinish || resumed):
		h.FinishTries = 0
	case triedToFinish:
		h.FinishTries++
	}
}

// foldTry adds an attempt whose command the application may have received.
func foldTry(h *dossier.History, a *Attempt) {
	// The command may have been at work until the attempt was settled.
	h.LastSend = a.SettledAt.UTC()
	if a.SentAt != nil {
		h.Sends = append(h.Sends, dossier.Period{From: a.SentAt.UTC(), To: h.LastSend})
	}
	if a.Intent.ExpiresAfter > 0 && a.SentAt != nil && a.Outcome != dossier.OutcomeSucceeded {
		// Even a new failure does not show that this copy has run: it may be that of another.
		if expires := a.SentAt.Add(a.Intent.ExpiresAfter).UTC(); expires.After(h.CopyExpires) {
			h.CopyExpires = expires
		}
	}
	h.Replays++
	h.FinalPattern = a.Result.FinalPattern
	h.Unfinished = a.Unfinished || h.FinishOwed
	h.EndedUnknown = h.EndedUnknown || a.Outcome == dossier.OutcomeUnknown
	h.Indeterminate = h.Indeterminate || a.Result.Indeterminate
	if sent := a.Intent.Sent; sent != nil {
		h.Archived = &dossier.Message{
			Queue:         sent.Queue,
			ID:            sent.ID,
			HasCommand:    sent.HasCommand,
			CannotRequeue: sent.CannotRequeue,
			Items:         sent.Items,
		}
		h.ArchiveHash = sent.Hash
	}
}

// recordedSuccess reports whether the attempt moved the intention to succeeded, and closed its messages.
func (a *Attempt) recordedSuccess() bool {
	meantTo := a.Intent.Close && a.Intent.State == dossier.Succeeded && a.Intent.Before.State != dossier.Succeeded
	return meantTo && a.Result.After != nil && a.Result.After.State == dossier.Succeeded
}
