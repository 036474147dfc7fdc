package history

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/replay"
)

var operator = ops.Caller{Author: "operator", Reason: "a sequence"}

var replayFates = []fate{
	succeeds, succeeds, lostBefore, lostBefore, lostBefore, lostAfter, landsLate,
	errsForGood, errsAndLands, isDeclined, staysPending, throwsAfter, diesAfter, workersAreOff,
}

// commands are what an operator types without thinking about any order.
var commands = []*event{
	{
		name: "reconcile", weight: 12, interruptible: true, possible: always, worthwhile: isOpen,
		happen: func(w *world, _ *order, _ step) { w.reconcile() },
	},
	{
		name: "reconcile, while finishing goes wrong", weight: 12, interruptible: true, fates: []fate{lostBefore, lostAfter},
		possible: func(w *world, o *order) bool { return w.shop.has(finishesByHTTP) && o.paid() != nil && !o.shipped },
		happen:   func(w *world, _ *order, _ step) { w.reconcile() },
	},
	{
		name: "replay", weight: 24, interruptible: true, fates: replayFates, possible: always, worthwhile: mayBeSent,
		happen: func(w *world, _ *order, s step) { w.replay(s.fate) },
	},
	{
		name: "replay --key %s", weight: 6, interruptible: true, fates: replayFates, possible: hasDossier, worthwhile: mayBeSent,
		happen: func(w *world, o *order, s step) { w.replay(s.fate, o.key) },
	},
	{
		name: "rollback of the latest run", weight: 6,
		possible: func(w *world, _ *order) bool { return len(w.runs) > 0 },
		happen:   func(w *world, _ *order, _ step) { w.rollBack() },
	},
	{
		name: "purge --key %s", weight: 3,
		possible: func(w *world, o *order) bool { return o.closedBy != 0 || o.recorded },
		happen:   func(w *world, o *order, _ step) { w.purge(o) },
	},
}

func hasDossier(_ *world, o *order) bool { return o.tried }

func isOpen(_ *world, o *order) bool { return o.lastCode != "" }

func mayBeSent(_ *world, o *order) bool {
	return slices.Contains([]dossier.Code{dossier.EffectAbsent, dossier.TooRecent, dossier.ResumeDecided, "work-left"}, o.lastCode)
}

// withReprise lets the product run, while the provider and the application answer it.
func (w *world) withReprise(call func(*ops.Ops) error) {
	product, err := w.reprise(w.names)
	if !w.ok(err) {
		return
	}
	if prepare := w.shop.lane.beforeLooking; prepare != nil {
		prepare(w)
	}
	err = w.unlocked(func() error { return call(product) })
	if err != nil && (ops.IsRefusal(err) || isExpected(err)) {
		w.tell("    refused: %v", err)
		return
	}
	w.ok(err)
}

// unlocked turns a panic into an error, so that it too gets its seed and its shortest sequence.
func (w *world) unlocked(call func() error) (err error) {
	w.mu.Unlock()
	defer w.mu.Lock()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return call()
}

// isExpected reports whether an error only says that the command came too late, after a purge or a renaming.
func isExpected(err error) bool {
	return slices.ContainsFunc([]string{"no dossier has the key", "cannot reopen", "is not in this configuration"}, func(text string) bool {
		return strings.Contains(err.Error(), text)
	})
}

// change prepares and runs an operation. It returns the run, which is 0 if nothing was started, and the orders
// on whose present key it succeeded.
func (w *world) change(prepare func(*ops.Ops) (*ops.Prepared, error)) (run int32, changed []*order) {
	var results []change.Result
	w.withReprise(func(product *ops.Ops) error {
		prepared, err := prepare(product)
		if err != nil {
			return err
		}
		report, err := prepared.Run(w.ctx, func(r change.Result) { results = append(results, r) })
		run = int32(report.Run)
		if report.Stop != nil && !errors.Is(report.Stop, change.ErrThreshold) {
			return report.Stop
		}
		return err
	})
	if w.replaying {
		w.runWorkers()
	}
	w.counts["commands"]++
	for _, r := range results {
		w.tell("    %s %s %s: %s", r.Before.Key, r.Action, r.Outcome, r.Detail)
		o, key := w.named(r.Before.Key)
		if o != nil && key == o.key && r.Outcome == dossier.OutcomeSucceeded {
			changed = append(changed, o)
			o.knownByFirstName = o.knownByFirstName || w.names == firstName
		}
	}
	return run, changed
}

// remember keeps a run as the next to roll back.
func (w *world) remember(run int32) {
	if run != 0 {
		w.runs = append(w.runs, run)
	}
}

func (w *world) reconcile() {
	run, _ := w.change(func(product *ops.Ops) (*ops.Prepared, error) {
		return product.PrepareReconcile(w.ctx, ops.ReconcileRequest{Caller: operator})
	})
	w.remember(run)
}

func (w *world) replay(f fate, keys ...string) {
	w.replaying = true
	defer func() { w.replaying = false }()
	if f == workersAreOff {
		w.exec("UPDATE controls SET workers_up = false")
		defer w.exec("UPDATE controls SET workers_up = true")
	}
	request := ops.ReplayRequest{
		Caller:    operator,
		Selection: preview.Selection{Keys: keys},
		// An endpoint has answered by the time that reprise looks for the result. A worker has not, unless it is quick.
		Pace: replay.Options{MaxWave: 50, MaxFailures: 100, Wait: time.Nanosecond},
	}
	if w.shop.has(quickWorkers) && w.willShowAResult(f) {
		request.Pace.Wait = time.Second
		stop := w.startWorkers()
		defer stop()
	}
	run, _ := w.change(func(product *ops.Ops) (*ops.Prepared, error) { return product.PrepareReplay(w.ctx, request) })
	w.remember(run)
}

// willShowAResult reports whether reprise can follow a message to its end without waiting in vain.
func (w *world) willShowAResult(f fate) bool {
	calm := w.outage == noOutage && (w.running == nil || w.running.meanwhile == nil)
	return calm && f != diesAfter && f != workersAreOff && !w.shop.lane.hidesPayments
}

func (w *world) rollBack() {
	last := w.runs[len(w.runs)-1]
	w.runs = w.runs[:len(w.runs)-1]
	_, changed := w.change(func(product *ops.Ops) (*ops.Prepared, error) {
		return product.PrepareRollback(w.ctx, ops.RollbackRequest{Caller: operator, Run: audit.RunID(last)})
	})
	for _, o := range changed {
		w.counts["rollbacks"]++
		o.doubt = "a person rolled it back"
		if o.closedBy == last {
			o.closedBy = 0
		}
	}
}

func (w *world) purge(o *order) {
	request := ops.PurgeRequest{Caller: operator, Flows: []string{w.names.flow()}, Key: o.key}
	w.withReprise(func(product *ops.Ops) error {
		prepared, err := product.PreparePurge(w.ctx, request)
		if err != nil {
			return err
		}
		_, err = prepared.Run(w.ctx)
		return err
	})
	w.counts["commands"]++
}
