package ops

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/preview"
)

// PreviewRequest asks for the verdicts of a selection.
type PreviewRequest struct {
	Selection preview.Selection
	// Visit, if set, takes the dossiers one at a time. The result then lists none, which needs far less memory.
	Visit func(*preview.Case)
	Warn  func(string)
}

// Preview is the judgement of a selection.
type Preview struct {
	*preview.Result
	// View knows what the look-ups have cost.
	View *preview.View
	// Halt is nil while sending is allowed.
	Halt *audit.Halt
	// Uncollected counts the failed messages that are still in a broker.
	Uncollected []preview.Uncollected
	Gaps
}

// Preview classifies the selected dossiers.
func (o *Ops) Preview(ctx context.Context, r PreviewRequest) (*Preview, error) {
	if _, err := o.flows(r.Selection.Flows); err != nil {
		return nil, err
	}
	return o.preview(ctx, o.lookingView(r.Warn), r)
}

func (o *Ops) preview(ctx context.Context, view *preview.View, r PreviewRequest) (*Preview, error) {
	selection, broken := view.UsableFlows(ctx, r.Selection)
	halt, err := view.Journal.Halted(ctx)
	if err != nil && !errors.Is(err, audit.ErrNoAccess) {
		return nil, err
	}
	var kept []*preview.Case
	visit := r.Visit
	if visit == nil {
		visit = func(c *preview.Case) { kept = append(kept, c) }
	}
	result, err := view.Each(ctx, selection, visit)
	if err != nil {
		return nil, err
	}
	result.Cases = kept
	if err := view.AddKitStrays(ctx, o.app.Config, result); err != nil {
		return nil, err
	}
	uncollected, err := preview.Backlog(ctx, result.Flows)
	if err != nil {
		return nil, err
	}
	gaps := Gaps{BrokenFlows: broken, Hidden: view.Hidden}
	return &Preview{Result: result, View: view, Halt: halt, Uncollected: uncollected, Gaps: gaps}, nil
}
