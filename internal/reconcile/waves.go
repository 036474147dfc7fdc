package reconcile

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/change"
)

// Two waves run at once, and each holds its dossiers and their messages several times over.
const (
	maxWave      = 1000
	maxWaveBytes = 4 << 20
)

// Apply makes the changes, and returns why it stopped early, or nil.
func Apply(ctx context.Context, run *change.Run, work Work) error {
	for _, left := range work.Left {
		run.Record(left)
	}
	var finishing []change.Change
	work.Changes, finishing = splitFinishing(work.Changes)
	if stop := applyLocal(ctx, run, work); stop != nil {
		return stop
	}
	return applyFinishing(ctx, run, finishing)
}

// applyLocal makes changes that only write to the application's database.
func applyLocal(ctx context.Context, run *change.Run, work Work) error {
	// The server writes one wave while the next is read, unless an aggregate needs them in order.
	var group errgroup.Group
	group.SetLimit(2)
	if slices.ContainsFunc(work.Changes, func(ch change.Change) bool { return ch.Case.Aggregate != "" }) {
		group.SetLimit(1)
	}
	var stopped atomic.Bool
	for wave := range change.Waves(work.All(), maxWave, maxWaveBytes) {
		if stopped.Load() {
			break
		}
		group.Go(func() error {
			if stopped.Load() {
				return nil
			}
			stop := applyWave(ctx, run, wave)
			if stop != nil {
				stopped.Store(true)
			}
			return stop
		})
	}
	return group.Wait()
}

// applyWave repeats the changes that were too late to act. If all of them were, it tries each half.
func applyWave(ctx context.Context, run *change.Run, wave []change.Change) error {
	results, stop := run.Apply(ctx, wave, change.Limits{})
	if stop != nil {
		return stop
	}
	var late []change.Change
	for i, result := range results {
		if result.Again {
			late = append(late, wave[i])
		}
	}
	switch {
	case len(late) == 0:
		return nil
	case len(late) < len(wave):
		return applyWave(ctx, run, late)
	case len(wave) == 1:
		run.Record(results[0]) // alone in its wave, it would be late again
		return nil
	}
	half := len(wave) / 2
	if stop := applyWave(ctx, run, wave[:half]); stop != nil {
		return stop
	}
	return applyWave(ctx, run, wave[half:])
}
