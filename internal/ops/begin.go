package ops

import (
	"context"

	"github.com/reprise/reprise/internal/change"
)

// begin opens every operation that changes a dossier: it checks the caller, then readies the engine.
// A dry run gets no engine.
func (o *Ops) begin(ctx context.Context, command Command, caller Caller, flows ...string) (*change.Engine, error) {
	if err := caller.Check(command); err != nil {
		return nil, err
	}
	if caller.DryRun {
		return nil, nil
	}
	return o.readyEngine(ctx, caller, flows...)
}

// readyEngine checks that the databases take writes, then settles what dead runs left in the named flows, or in all.
func (o *Ops) readyEngine(ctx context.Context, caller Caller, flows ...string) (*change.Engine, error) {
	engine, err := o.app.Engine()
	if err != nil {
		return nil, err
	}
	if err := engine.Check(ctx); err != nil {
		return nil, err
	}
	return engine, caller.recover(ctx, engine, flows...)
}

// CheckJournal refuses a journal that is missing, is not migrated, or takes no writes.
func (o *Ops) CheckJournal(ctx context.Context) error {
	_, err := o.journalEngine(ctx)
	return err
}

// journalEngine hands out the engine once the journal takes writes, whatever the state of the application's database.
func (o *Ops) journalEngine(ctx context.Context) (*change.Engine, error) {
	engine, err := o.app.Engine()
	if err != nil {
		return nil, err
	}
	return engine, engine.Journal.Writable(ctx)
}

func (c Caller) recover(ctx context.Context, engine *change.Engine, flows ...string) error {
	recovered, err := engine.Recover(ctx, c.Author, flows...)
	if len(recovered) > 0 && c.Recovered != nil {
		c.Recovered(recovered)
	}
	return err
}
