package status

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/replicas"
)

const recoveryWindow = 7 * 24 * time.Hour

// Reader takes readings. It is safe for concurrent use.
type Reader struct {
	Config  *config.Config
	Sources *preview.Sources
	// Cached uses the answers that "serve" has stored, and asks no provider.
	Cached bool
	// Started excuses, for a while, a flow that has never been reconciled. It may be zero.
	Started time.Time
}

// Flow is one reading of a flow.
type Flow struct {
	Name, Owner string
	// At is when the reading began.
	At     time.Time
	Values Values
	// States counts the intentions, and Failures the failed messages. Each is nil when not available.
	States   map[dossier.State]int64
	Failures []Failures
	Groups   []audit.Group
	// Strays are the failed messages of no flow, in the queues that were read.
	Strays []preview.Stray
	// LookUpFailure is why some look-up failed, and PassError why the last scheduled pass did.
	LookUpFailure, PassError string
	// Err says why some or all of it could not be read.
	Err    error
	Alerts []Alert

	// neverReconciled is true only when the journal says so.
	neverReconciled bool
	// sweep is how the last scheduled sweep ended, if there has been one.
	sweep replicas.Sweep
}

// Flow reads one flow through a view, which flows may share. What can be read is kept when the rest cannot.
func (r Reader) Flow(ctx context.Context, view *preview.View, flow *preview.Flow) *Flow {
	f := &Flow{Name: flow.Name, Owner: cmp.Or(flow.Owner, r.Config.Alerts.Owner), At: r.Sources.Clock.Now(), Values: Values{}}
	f.Err = cmp.Or(r.readDossiers(ctx, view, flow, f), r.readIntentions(ctx, flow, f), r.readJournal(ctx, flow, f))
	f.Alerts = r.judge(flow, f)
	return f
}

func (r Reader) readJournal(ctx context.Context, flow *preview.Flow, f *Flow) error {
	found, err := r.Sources.Journal.Recoveries(ctx, flow.Name, recoveryWindow, flow.Intentions != nil)
	if err != nil {
		return unlessNoJournal(err)
	}
	f.Values[Recoveries] = float64(found.Count)
	if found.Count > 0 {
		f.Values[ManualRecoveryRatio] = float64(found.Manual) / float64(found.Count)
	}
	if found.Median != nil {
		f.Values[ConvergenceMedian] = seconds(*found.Median)
		f.Values[ConvergenceP95] = seconds(*found.P95)
	}
	if flow.SweepEvery > 0 {
		f.sweep, err = replicas.NewReader(r.Sources.Journal).LastSweep(ctx, flow.Name)
		if err != nil {
			return unlessNoJournal(err)
		}
	}
	if flow.ReconcileEvery == 0 {
		return nil
	}
	pass, err := replicas.NewReader(r.Sources.Journal).LastPass(ctx, flow.Name)
	if err != nil {
		return unlessNoJournal(err)
	}
	f.PassError = pass.Error
	f.neverReconciled = pass.SinceCompleted == nil
	if !f.neverReconciled {
		f.Values[LastReconciliation] = seconds(*pass.SinceCompleted)
	}
	return nil
}

// unlessNoJournal lets a reading go on before migrate, and under a role that may not see the journal.
func unlessNoJournal(err error) error {
	if errors.Is(err, audit.ErrNotMigrated) || errors.Is(err, audit.ErrNoAccess) {
		return nil
	}
	return err
}

// seconds allows for clocks that are a little apart.
func seconds(d time.Duration) float64 { return float64(max(d, 0).Milliseconds()) / 1000 }

// age is 0 for the zero time, which stands for "there is none".
func age(since, now time.Time) float64 {
	if since.IsZero() {
		return 0
	}
	return seconds(now.Sub(since))
}

func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// Read reports whether any of the application's own records could be read.
func (f *Flow) Read() bool { return f.Groups != nil || f.States != nil }
