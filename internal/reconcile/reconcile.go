// Package reconcile chooses changes that send nothing: converging, a person's decisions, and rollbacks.
package reconcile

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// Work is a list of local changes, and what had to be left out of it.
type Work struct {
	Changes []change.Change
	Left    []change.Result
	// bulk holds further changes, which come before these.
	bulk bulk
}

func (w *Work) leave(c *preview.Case, action audit.Action, outcome dossier.Outcome, why string) {
	w.Left = append(w.Left, change.Result{Before: c, After: c, Action: action, Outcome: outcome, Detail: why})
}

// Len counts the changes.
func (w Work) Len() int { return len(w.bulk.places) + len(w.Changes) }

// All yields the changes.
func (w Work) All() iter.Seq[change.Change] {
	return func(yield func(change.Change) bool) {
		for _, place := range w.bulk.places {
			if !yield(w.bulk.change(place)) {
				return
			}
		}
		slices.Values(w.Changes)(yield)
	}
}

// Cases lists the dossiers that would change.
func (w Work) Cases() []*preview.Case {
	cases := make([]*preview.Case, 0, w.Len())
	for ch := range w.All() {
		cases = append(cases, ch.Case)
	}
	return cases
}

// Choose lists what reconcile does. What a person rolled back is redone only when it is among the named keys.
func Choose(cases []*preview.Case, named []string) Work {
	var work Work
	for _, c := range cases {
		if !c.Open {
			continue
		}
		ch, needed, allowed := localChange(c)
		switch {
		case !needed:
		case !allowed:
			work.leave(c, audit.Converge, dossier.OutcomeSkipped, `"writes" does not list succeeded, so the dossier stays as it is`)
		case c.Ruling() == dossier.RulingRolledBack && !slices.Contains(named, c.Name()):
			work.leave(c, ch.Intent.Action, dossier.OutcomeSkipped, c.Standing().Author+" rolled it back; name it with --key to redo it")
		case callsFinish(ch) && finishWait(c) > 0:
			work.leave(c, audit.Converge, dossier.OutcomeSkipped, change.FinishWaits(finishWait(c)))
		default:
			work.Changes = append(work.Changes, ch)
		}
	}
	sortBySequence(work.Changes)
	return work
}

// sortBySequence makes statements run in the order of their aggregate.
func sortBySequence(changes []change.Change) {
	slices.SortStableFunc(changes, func(a, b change.Change) int { return cmp.Compare(a.Case.Sequence, b.Case.Sequence) })
}

func finishWait(c *preview.Case) time.Duration {
	return classify.FinishWait(&c.Dossier, &c.Flow.Policy, c.At)
}

func localChange(c *preview.Case) (ch change.Change, needed, allowed bool) {
	switch {
	case c.Verdict.Class == dossier.Converged:
		ch, allowed = change.Converge(c)
		return ch, true, allowed
	case c.Verdict.Code == dossier.ProviderRefused && classify.FinallyRefused(&c.Dossier, &c.Flow.Policy):
		ch = change.New(c, audit.Finalise)
		ch.Set(dossier.FailedFinal)
	case provenAbsent(c) && (c.State() == dossier.Unknown || c.State() == dossier.InProgress):
		ch = change.New(c, audit.Release)
		ch.Set(dossier.FailedRetryable)
	}
	return ch, ch.Intent.State != "", true
}

// provenAbsent reports whether the application may safely try again. These codes come after every
// row that doubts the absence, and say only that reprise itself cannot send.
func provenAbsent(c *preview.Case) bool {
	codes := []dossier.Code{dossier.EffectAbsent, dossier.NoCommand, dossier.CannotRequeue, dossier.ReplayExhausted}
	return slices.Contains(codes, c.Verdict.Code) && (c.Verdict.Evidence == dossier.Absent || c.Flow.Local())
}
