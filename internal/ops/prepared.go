package ops

import (
	"context"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
)

// permit is the right to run a prepared operation once. The zero permit allows nothing.
type permit struct {
	engine *change.Engine // nil in a dry run
	actor  audit.Actor
	used   atomic.Bool
}

func newPermit(engine *change.Engine, command Command, caller Caller) *permit {
	return &permit{engine: engine, actor: caller.actor(command)}
}

// use spends the permit.
func (p *permit) use() error {
	switch {
	case p == nil || p.engine == nil:
		return Refusal("a dry run changes nothing; prepare the operation again without it")
	case p.used.Swap(true):
		return Refusal("this operation has already run; prepare it again")
	}
	return nil
}

// Prepared is a checked list of changes to dossiers: a replay, a reconciliation, a decision or a rollback.
type Prepared struct {
	permit   *permit
	view     *preview.View
	selected iter.Seq[*preview.Case]
	work     reconcile.Work
	gaps     Gaps
	// apply makes the changes within a run, and returns why it stopped early, or nil.
	apply func(context.Context, *change.Run) error
	// completed, if set, is called when Run has gone through the whole list.
	completed func(context.Context)
}

// Summary is what a Prepared would do.
type Summary struct {
	// Selected is the selection that the report covers, whether or not its dossiers change.
	Selected []*preview.Case
	Changes  []change.Change
	// Left holds the dossiers that are refused (failed) or left as they are (skipped), each with the reason.
	Left []change.Result
	Gaps
}

// Changes yields what Run would do. Unlike Summary, it takes little memory however many there are.
func (p *Prepared) Changes() iter.Seq[change.Change] { return p.work.All() }

// Count says how many dossiers Run would change, and how many it would leave.
func (p *Prepared) Count() (changes, left int) { return p.work.Len(), len(p.work.Left) }

// Gaps is what the look at the selection could not cover.
func (p *Prepared) Gaps() Gaps { return p.gaps }

// Summary says what Run would do. Editing its lists changes nothing.
func (p *Prepared) Summary() Summary {
	return Summary{
		Selected: slices.Collect(p.selected),
		Changes:  slices.Collect(p.work.All()),
		Left:     slices.Clone(p.work.Left),
		Gaps:     p.gaps,
	}
}

// Run makes the changes, as one run of the journal; with nothing to change, it starts none. progress, which may
// be nil, receives each result. Cancelling ctx is the brake.
//
// An error means that nothing was started. Why a run ended early is in the report's Stop.
func (p *Prepared) Run(ctx context.Context, progress func(change.Result)) (change.Report, error) {
	if err := p.permit.use(); err != nil {
		return change.Report{}, err
	}
	report, err := p.run(ctx, progress)
	if err == nil && report.Stop == nil && p.completed != nil {
		p.completed(ctx)
	}
	return report, err
}

func (p *Prepared) run(ctx context.Context, progress func(change.Result)) (change.Report, error) {
	if p.work.Len() == 0 {
		report := change.Untouched(slices.Collect(p.selected))
		for _, left := range p.work.Left {
			report.Outcomes[left.Outcome]++
			if progress != nil {
				progress(left)
			}
		}
		return report, nil
	}
	if err := p.permit.engine.CheckQueues(ctx, p.work.All()); err != nil {
		return change.Report{}, err
	}
	run, err := p.permit.engine.Start(ctx, p.permit.actor, p.view, p.selected)
	if err != nil {
		return change.Report{}, err
	}
	run.Progress = progress
	return run.Finish(ctx, p.apply(ctx, run)), nil
}

// prepareLocal freezes changes that send nothing.
func prepareLocal(permit *permit, view *preview.View, selected []*preview.Case, work reconcile.Work) *Prepared {
	return &Prepared{
		permit: permit, view: view, selected: slices.Values(selected), work: work,
		apply: func(ctx context.Context, run *change.Run) error { return reconcile.Apply(ctx, run, work) },
	}
}
