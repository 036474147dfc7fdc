package ops

import (
	"context"
	"strings"

	"github.com/reprise/reprise/internal/audit"
)

// PreparedHalt stops or allows sending for every operator. It needs only the journal, so that the brake works
// while the application's database does not.
type PreparedHalt struct {
	permit *permit
	caller Caller
	halted bool
}

// HaltReport is the state that a halt, or its lifting, has left.
type HaltReport struct {
	Run    audit.RunID
	Halted bool
	// WithWorkers counts the sends that are already out, and not yet settled.
	WithWorkers int
}

// PrepareHalt prepares to stop all sending.
func (o *Ops) PrepareHalt(ctx context.Context, caller Caller) (*PreparedHalt, error) {
	return o.prepareHalt(ctx, Halt, caller)
}

// PrepareUnhalt prepares to allow sending again.
func (o *Ops) PrepareUnhalt(ctx context.Context, caller Caller) (*PreparedHalt, error) {
	return o.prepareHalt(ctx, Unhalt, caller)
}

func (o *Ops) prepareHalt(ctx context.Context, command Command, caller Caller) (*PreparedHalt, error) {
	if err := caller.Check(command); err != nil {
		return nil, err
	}
	if caller.DryRun {
		return nil, refusef("%s has no dry run", command)
	}
	engine, err := o.app.Engine()
	if err != nil {
		return nil, err
	}
	if err := engine.Journal.Haltable(ctx); err != nil {
		return nil, err
	}
	return &PreparedHalt{permit: newPermit(engine, command, caller), caller: caller, halted: command == Halt}, nil
}

// Run records the halt or lifts it, and tells done, which may be nil. Only then does it settle what dead runs
// left: that needs the application's database, and may hang or fail. Such a failure is only a warning.
func (p *PreparedHalt) Run(ctx context.Context, done func(HaltReport)) error {
	if err := p.permit.use(); err != nil {
		return err
	}
	engine := p.permit.engine
	run, withWorkers, err := engine.Halt(ctx, p.permit.actor, p.halted)
	if err != nil {
		return err
	}
	if done != nil {
		done(HaltReport{Run: run, Halted: p.halted, WithWorkers: withWorkers})
	}
	if err := p.caller.recover(ctx, engine); err != nil {
		p.caller.warn("Attempts of runs that died could not be settled yet: " + oneLine(err))
	}
	return nil
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
