package reconcile

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/change"
)

// A wave lists the queues twice, so it is as large as the payloads held in memory allow.
const (
	maxWave      = 5000
	maxWaveBytes = 32 << 20
)

// Apply makes the changes, and returns why it stopped early, or nil.
func Apply(ctx context.Context, run *change.Run, work Work) error {
	for _, left := range work.Left {
		run.Record(left)
	}
	// The server writes one wave while the next is read, unless an aggregate needs them in order.
	var group errgroup.Group
	group.SetLimit(2)
	if slices.ContainsFunc(work.Changes, func(ch change.Change) bool { return ch.Case.Aggregate != "" }) {
		group.SetLimit(1)
	}
	var stopped atomic.Bool
	for changes := work.Changes; len(changes) > 0; {
		wave := nextWave(changes)
		changes = changes[len(wave):]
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

// applyWave repeats the changes that were too late to act, as long as that gets somewhere.
func applyWave(ctx context.Context, run *change.Run, wave []change.Change) error {
	for len(wave) > 0 {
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
		if len(late) == len(wave) {
			for _, result := range results {
				run.Record(result)
			}
			return nil
		}
		wave = late
	}
	return nil
}

func nextWave(changes []change.Change) []change.Change {
	size := 0
	for i, ch := range changes {
		if i == maxWave || size >= maxWaveBytes {
			return changes[:i]
		}
		for _, m := range ch.Case.Failed {
			size += int(m.Size)
		}
	}
	return changes
}
