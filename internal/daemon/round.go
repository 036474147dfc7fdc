package daemon

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/replicas"
	"github.com/reprise/reprise/internal/status"
)

// round is one visit to a flow's open dossiers. It chooses those to ask about, then stores what was learnt.
type round struct {
	shared replicas.Store
	flow   *preview.Flow
	stored map[dossier.ID]*replicas.LookUp
	// seen holds every open dossier, with its latest sight if it was chosen.
	seen map[dossier.ID]*preview.Case
}

func (d *Daemon) beginRound(ctx context.Context, flow *preview.Flow) (*round, error) {
	stored, err := d.shared.LookUps(ctx, flow.Name)
	return &round{shared: d.shared, flow: flow, stored: stored, seen: map[dossier.ID]*preview.Case{}}, err
}

// due is true of a dossier that is new, has changed, or has rested long enough.
func (r *round) due(c *preview.Case) bool {
	last := r.stored[c.ID]
	return last == nil || !c.At.Before(last.Next) || last.Rows != status.Rows(c)
}

func (r *round) selection(choose func(*preview.Case) bool) preview.Selection {
	return preview.Selection{
		Flows: []string{r.flow.Name},
		Only: func(c *preview.Case) bool {
			r.seen[c.ID] = nil
			return choose(c)
		},
		Judged: func(c *preview.Case) { r.seen[c.ID] = c },
	}
}

// changed takes in a dossier's state after an attempt.
func (r *round) changed(result change.Result) {
	r.seen[result.Before.ID] = result.After
	if result.After == nil || !result.After.Open {
		delete(r.seen, result.Before.ID)
	}
}

func (r *round) end(ctx context.Context) error {
	updates := map[dossier.ID]*replicas.LookUp{}
	for id := range r.stored {
		if _, open := r.seen[id]; !open {
			updates[id] = nil
		}
	}
	for id, c := range r.seen {
		// A local flow costs no request. Only a change that keeps failing rests, or it would fill the journal.
		if c != nil && (r.flow.Provider != nil || len(reconcile.Choose([]*preview.Case{c}, nil).Changes) > 0) {
			updates[id] = nextLookUp(r.stored[id], c)
		}
	}
	return r.shared.KeepLookUps(ctx, r.flow.Name, updates)
}

// nextLookUp records a case, and when to ask about it again.
func nextLookUp(last *replicas.LookUp, c *preview.Case) *replicas.LookUp {
	next := &replicas.LookUp{Rows: status.Rows(c), Code: c.Verdict.Code, Answer: c.Answer, At: c.At, Since: c.At}
	if last != nil && last.Rows == next.Rows && last.Code == next.Code {
		next.Since = last.Since
	}
	if last != nil && c.Unreachable() && len(c.Answer.Effects) == 0 {
		next.Answer.Effects = last.Answer.Effects // silence does not take back a double effect
	}
	next.Next = c.At.Add(rest(c.At.Sub(next.Since), c.Unreachable()))
	if c.Verdict.Code == dossier.TooRecent && c.Verdict.Waiting() && c.Verdict.RetryAt.Before(next.Next) {
		next.Next = c.Verdict.RetryAt
	}
	return next
}

// rest is how long a dossier is left alone once it has been the same for so long. With a pass every minute,
// that is look-ups after 1, 3, 9, 27 and 81 minutes, then hourly, and daily from the second day.
// A provider that is away is tried more often: its return is what everything waits for.
func rest(unchanged time.Duration, unreachable bool) time.Duration {
	switch {
	case unreachable:
		return min(unchanged/4, 5*time.Minute)
	case unchanged >= 24*time.Hour:
		return 24 * time.Hour
	}
	return min(2*unchanged, time.Hour)
}
