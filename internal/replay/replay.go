package replay

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// MaxWave is the largest --max-wave.
const MaxWave = 1000

// Options set the pace of a replay.
type Options struct {
	MaxWave, MaxFailures int
	Rate                 float64 // sends a second; 0 is no limit
	Wait                 time.Duration
}

// Send replays a batch in waves: one dossier first, twice as many after each clean wave, and one
// again after a failure. It returns why it stopped early, or nil.
func Send(ctx context.Context, run *change.Run, cases []*preview.Case, o Options) error {
	limits := change.Limits{Wait: o.Wait}
	if o.Rate > 0 {
		limits.Pace = rate.NewLimiter(rate.Limit(o.Rate), 1)
		// A wave must be sent while its evidence is fresh.
		o.MaxWave = min(o.MaxWave, max(1, int(o.Rate*change.ActWithin.Seconds()/2)))
	}
	failures := 0
	size := newWaveSize(o.MaxWave)
	for len(cases) > 0 {
		wave := nextWave(cases, size.next)
		cases = cases[len(wave):]
		awaitTurn(ctx, limits.Pace)
		limits.Failures = o.MaxFailures - failures
		results, stop := run.Apply(ctx, wave, limits)

		var again []*preview.Case
		before := failures
		for _, result := range results {
			switch {
			case result.Again && len(wave) > 1 && !change.SameBundle(wave[0].Case, wave[len(wave)-1].Case):
				again = append(again, result.Before)
			case result.Again:
				run.Record(result) // alone in its wave, it would be late again
			case result.Unsendable:
			case result.Outcome == dossier.OutcomeFailed, result.Outcome == dossier.OutcomeUnknown:
				failures++
			}
			if result.After.Verdict.Code == dossier.DuplicateEffect && stop == nil {
				stop = fmt.Errorf("%w: %s has a duplicate effect", change.ErrThreshold, result.Before.Name())
			}
		}
		if stop == nil && failures >= o.MaxFailures {
			stop = fmt.Errorf("%w: %d failed or unknown, and --max-failures is %d", change.ErrThreshold, failures, o.MaxFailures)
		}
		if stop != nil {
			return stop
		}
		cases = append(again, cases...)
		switch {
		case failures > before:
			size.failed()
		case len(again) > 0:
			size.tooSlow(len(wave))
		case slices.ContainsFunc(results, func(r change.Result) bool { return r.Sent }):
			size.sent()
		}
	}
	return nil
}

// nextWave takes up to size dossiers, as far as their bytes allow. It ends before one that waits on another
// of the wave, and never between the items of one message.
func nextWave(cases []*preview.Case, size int) []change.Change {
	taken := map[*preview.Case]bool{}
	waitsOnWave := func(c *preview.Case) bool {
		return slices.ContainsFunc(c.WaitsOn(), func(earlier *preview.Case) bool { return taken[earlier] })
	}
	for i, c := range cases {
		continuesBundle := i > 0 && change.SameBundle(cases[i-1], c)
		if !continuesBundle && (i >= size || waitsOnWave(c) || slices.ContainsFunc(c.Bundle(), waitsOnWave)) {
			break
		}
		taken[c] = true
	}
	return change.Fit(Changes(cases[:len(taken)]))
}

// Changes gives the send of each case.
func Changes(cases []*preview.Case) []change.Change {
	changes := make([]change.Change, len(cases))
	for i, c := range cases {
		changes[i] = change.Send(c)
	}
	return changes
}

// awaitTurn waits, before the claim, until a send is allowed, so that a slow rate does not age the evidence.
func awaitTurn(ctx context.Context, pace *rate.Limiter) {
	if pace == nil {
		return
	}
	select {
	case <-time.After(time.Duration((1 - pace.Tokens()) / float64(pace.Limit()) * float64(time.Second))):
	case <-ctx.Done():
	}
}
