package change

import (
	"context"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
)

// Note makes a run of one entry that concerns no dossier, such as a halt or an approval.
func (e *Engine) Note(ctx context.Context, actor audit.Actor, write func(*audit.Run) error) (audit.RunID, error) {
	run, err := e.Journal.Start(ctx, actor)
	if err != nil {
		return 0, err
	}
	defer run.Close()
	if err := write(run); err != nil {
		return 0, err
	}
	empty := audit.Report{Before: []audit.Group{}, After: []audit.Group{}, Outcomes: map[dossier.Outcome]int{}}
	return run.ID, run.Finish(ctx, empty)
}

// Halt stops or allows sending for every operator. It needs only the journal, so that it works
// when nothing else does. It returns how many sends are already out and not yet settled.
func (e *Engine) Halt(ctx context.Context, actor audit.Actor, halted bool) (run audit.RunID, out int, err error) {
	run, err = e.Note(ctx, actor, func(r *audit.Run) error { return r.SetHalt(ctx, halted) })
	if err != nil {
		return 0, 0, err
	}
	unsettled, err := e.Journal.Unsettled(ctx)
	for _, a := range unsettled {
		if a.SentAt != nil {
			out++
		}
	}
	return run, out, err
}
