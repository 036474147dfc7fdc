package audit

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
)

// foldSight adds what a settled attempt saw. Whatever its outcome, that is known from then on.
func foldSight(h *dossier.History, a *Attempt) {
	if h.ShowsNewTry(a.Intent.Before.State) {
		for _, decision := range h.Decisions {
			decision.TriedSince = true
		}
	}
	h.HadIntention = h.HadIntention || a.Intent.Before.State != ""
	foldEffects(h, a.Intent.Before.Effects)
	if after := a.Result.After; after != nil {
		foldEffects(h, after.Effects)
		h.LastState = after.State
	}
}

func foldEffects(h *dossier.History, effects []dossier.Effect) {
	for _, e := range effects {
		switch {
		case e.Evidence == dossier.Refused && e.Final:
			// What was pending has failed for good, so the provider is free to forget it.
			h.SeenIDs = slices.DeleteFunc(h.SeenIDs, func(id string) bool { return id == e.ID })
		case e.HoldsMoney() && e.Evidence != dossier.Absent:
			h.SawUnnamed = h.SawUnnamed || e.ID == ""
			rememberEffect(h, e.ID)
		}
	}
}

func rememberEffect(h *dossier.History, id string) {
	if id != "" && !slices.Contains(h.SeenIDs, id) {
		h.SeenIDs = append(h.SeenIDs, id)
	}
}

// foldDecision adds a person's decision, which is bound to the facts that the attempt left.
func foldDecision(h *dossier.History, a *Attempt) {
	decision := a.Intent.Decision
	decision.Author = a.Author
	decision.Reason = a.Reason
	decision.At = a.SettledAt.UTC()
	decision.Facts = a.Result.Facts
	decision.Attempt = a.Number
	decision.Params = a.Intent.Params
	if after := a.Result.After; after != nil {
		decision.Effects = after.Effects
	}
	if decision.Ruling == dossier.RulingProduced {
		rememberEffect(h, decision.ExternalID)
	}
	h.Decisions = slices.DeleteFunc(h.Decisions, func(earlier *dossier.Decision) bool { return withdraws(decision, earlier) })
	h.Decisions = append(h.Decisions, decision)

	h.Disowned = nil
	for _, inForce := range h.Decisions {
		if inForce.Ruling == dossier.RulingNotOurs {
			h.Disowned = append(h.Disowned, inForce.Objects...)
		}
	}
}

// foldNote adds a note, and the assignee that it names.
func foldNote(h *dossier.History, a *Attempt) {
	h.Notes = append(h.Notes, dossier.Note{Author: a.Author, Text: a.Reason, At: a.SettledAt.UTC()})
	h.Notes = h.Notes[max(0, len(h.Notes)-dossier.MaxNotes):]
	switch assignee := a.Intent.Decision.Assignee; {
	case strings.EqualFold(assignee, dossier.Nobody):
		h.Assignee = ""
	case assignee != "":
		h.Assignee = assignee
	}
}

// withdraws reports whether a decision puts an earlier one out of force.
func withdraws(decision, earlier *dossier.Decision) bool {
	switch {
	case decision.Version < 2:
		return true // when it was recorded, each decision replaced the one before
	case decision.Ruling == dossier.RulingNotOurs && earlier.Ruling == dossier.RulingProduced:
		return slices.Contains(decision.Objects, earlier.ExternalID)
	}
	return slices.Contains(decision.Withdraws, earlier.Attempt)
}
