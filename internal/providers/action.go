package providers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// Action is what a flow's handler does at the provider.
type Action string

// The actions. All but Create are done to an object that exists already.
const (
	Create  Action = "create"
	Confirm Action = "confirm"
	Capture Action = "capture"
	Cancel  Action = "cancel"
)

// OnExisting turns an answer about objects into an answer about an action on one of them. The adapter has given
// each object the evidence for the action, which is dossier.Absent where the object still waits for it.
//
// Here it is the object's state that proves an absence, never its lack: with no object, or several and no
// stored id, the answer has a gap and a person decides.
func OnExisting(q Question, answer dossier.Answer, action Action) dossier.Answer {
	objects := slices.Clone(answer.Effects)
	answer.Effects = nil
	if !answer.Reached() {
		return answer
	}
	for i := range objects {
		// When an object was made says nothing about when the action was done, or by whom.
		objects[i].CreatedAt = time.Time{}
	}
	if action == Cancel {
		// No other object can stand in for a cancellation.
		answer.LookAlikes = nil
		answer.MoreLookAlikes = false
	}
	targets, others := pickTargets(q, objects)
	gap := ""
	switch {
	case len(targets) == 0 && (len(others) == 0 || answer.UnknownID):
		gap = fmt.Sprintf("the provider shows no object to %s", action)
	case len(targets) == 0:
		gap = fmt.Sprintf("%s have this reference, and no stored id says which to %s", describe(others), action)
		if done := keep(others, dossier.Effect.WentThrough); len(done) > 1 && action != Cancel {
			answer.Effects = done
		}
	case slices.ContainsFunc(targets, dossier.Effect.WentThrough):
		answer.Effects = keep(targets, dossier.Effect.WentThrough)
		if action != Cancel {
			// Any other that went through may be the same order paid twice.
			answer.Effects = append(answer.Effects, keep(others, dossier.Effect.WentThrough)...)
		}
	case targets[0].Evidence == dossier.Pending:
		answer.Effects = targets[:1]
	default:
		gap = settleUndone(q, &answer, targets[0], slices.Concat(targets[1:], others), action)
	}
	if gap != "" {
		// The adapter's own gap comes first: a wrong setting may be the cause of ours.
		answer.Coverage = &dossier.Coverage{At: answer.Coverage.At, Gap: cmp.Or(answer.Coverage.Gap, gap), Suspect: true}
	}
	return answer
}

// pickTargets parts the objects that the action is meant for from the others: those that the dossier names by id,
// its stored one first, or else the only object there is.
func pickTargets(q Question, objects []dossier.Effect) (targets, others []dossier.Effect) {
	ids := slices.Collect(q.IDs)
	if len(ids) == 0 && len(objects) == 1 {
		return objects, nil
	}
	for _, id := range ids {
		targets = append(targets, keep(objects, func(o dossier.Effect) bool { return o.ID == id })...)
	}
	return targets, keep(objects, func(o dossier.Effect) bool { return !slices.Contains(ids, o.ID) })
}

// settleUndone answers for a target that waits for the action, or that can no longer have it.
// It returns why that proves nothing, or "".
func settleUndone(q Question, answer *dossier.Answer, target dossier.Effect, others []dossier.Effect, action Action) string {
	waits := target.Evidence == dossier.Absent
	if waits {
		answer.Awaiting = &target
	}
	holders := keep(others, dossier.Effect.HoldsMoney)
	switch {
	case target.Reference != "" && target.Reference != q.Reference:
		return fmt.Sprintf("%s carries another reference, %s", target.ID, target.Reference)
	case len(holders) > 0 && action != Cancel:
		return fmt.Sprintf("besides %s, this reference has money in %s", target.ID, describe(holders))
	case !waits:
		answer.Effects = []dossier.Effect{target}
	case !canCover(target.Amount, q.Amount, action):
		return fmt.Sprintf("%s is for %s, not the expected %s", target.ID, target.Amount, q.Amount)
	}
	return ""
}

// canCover reports whether the action, done on an object of this amount, would give the expected effect.
// Only a capture can take part of an object.
func canCover(held, expected dossier.Money, action Action) bool {
	if action == Capture && held.Known && expected.Known {
		held.Minor = min(held.Minor, expected.Minor)
	}
	return !held.Differs(expected)
}

func keep(objects []dossier.Effect, wanted func(dossier.Effect) bool) []dossier.Effect {
	return slices.DeleteFunc(slices.Clone(objects), func(o dossier.Effect) bool { return !wanted(o) })
}

// describe names the first few objects, with their statuses.
func describe(objects []dossier.Effect) string {
	const shown = 5
	var names []string
	for _, o := range objects[:min(len(objects), shown)] {
		names = append(names, o.ID+" ("+o.Status+")")
	}
	if len(objects) > shown {
		names = append(names, fmt.Sprintf("%d more", len(objects)-shown))
	}
	return strings.Join(names, ", ")
}
