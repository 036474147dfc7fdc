package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

const (
	// maxFailuresInARow stops a run whose "finish" is broken, before it has spent every dossier's tries.
	maxFailuresInARow = 5
	// maxFinishWave is small, since calls are slow and a wave holds its dossiers until it ends.
	maxFinishWave = 50
)

func callsFinish(ch change.Change) bool { return ch.Intent.Finish != "" }

// splitFinishing separates the changes that call "finish", with the others of their aggregates, from the rest.
func splitFinishing(changes []change.Change) (rest, finishing []change.Change) {
	if !slices.ContainsFunc(changes, callsFinish) {
		return changes, nil
	}
	aggregates := map[string]bool{}
	for _, ch := range changes {
		if callsFinish(ch) && ch.Case.Aggregate != "" {
			aggregates[ch.Case.Aggregate] = true
		}
	}
	for _, ch := range changes {
		if callsFinish(ch) || aggregates[ch.Case.Aggregate] {
			finishing = append(finishing, ch)
		} else {
			rest = append(rest, ch)
		}
	}
	// Dossiers that have failed before go last, so that a few bad ones cannot stop every run.
	slices.SortStableFunc(finishing, func(a, b change.Change) int {
		return cmp.Compare(earlierFailures(a.Case), earlierFailures(b.Case))
	})
	return rest, finishing
}

// earlierFailures is 0 within an aggregate, whose order must not change.
func earlierFailures(c *preview.Case) int {
	if c.Aggregate != "" {
		return 0
	}
	return c.Past().FinishTries
}

// applyFinishing calls "finish" in waves that grow while all goes well.
func applyFinishing(ctx context.Context, run *change.Run, changes []change.Change) error {
	size := 1
	failuresInARow := 0
	for len(changes) > 0 {
		wave := change.Fit(untilAggregateRepeats(changes[:min(size, len(changes))]))
		changes = changes[len(wave):]
		results, stop := run.Apply(ctx, wave, change.Limits{Failures: maxFailuresInARow - failuresInARow})
		size = min(2*size, maxFinishWave)
		var late []change.Change
		for i, result := range results {
			switch {
			case result.Again && len(wave) > 1 && stop == nil:
				late = append(late, wave[i])
				size = 1
			case result.Again:
				run.Record(result)
			case result.Outcome == dossier.OutcomeSucceeded:
				failuresInARow = 0
			case result.Outcome == dossier.OutcomeFailed && !result.Unsendable:
				failuresInARow++
				size = 1
			}
		}
		if stop != nil {
			return stop
		}
		changes = slices.Concat(late, changes)
		if failuresInARow >= maxFailuresInARow && len(changes) > 0 {
			return fmt.Errorf(`%w: "finish" failed %d times in a row; mend it, then run reconcile again`, change.ErrThreshold, failuresInARow)
		}
	}
	return nil
}

// untilAggregateRepeats ends a wave before the second dossier of an aggregate, which must see the first one's result.
func untilAggregateRepeats(changes []change.Change) []change.Change {
	seen := map[string]bool{}
	for i, ch := range changes {
		aggregate := ch.Case.Aggregate
		if aggregate != "" && seen[aggregate] {
			return changes[:i]
		}
		seen[aggregate] = true
	}
	return changes
}

// WithoutCalls leaves out the changes that call "finish", and the others of their aggregates.
func (w Work) WithoutCalls() Work {
	w.Changes, _ = splitFinishing(w.Changes)
	return w
}
