package ops

import (
	"context"

	"github.com/reprise/reprise/internal/preview"
)

// ShowRequest asks for one dossier, open or closed.
type ShowRequest struct {
	// ID is a key, a reference or part of one, a detail, an id at the provider, a correlation id or "table#id".
	ID        string
	Selection preview.Selection
	// Payload adds the payload's values, which may be personal data.
	Payload bool
	Warn    func(string)
}

// Shown is one dossier, with its timeline.
type Shown struct {
	Case   *preview.Case
	Detail *preview.Detail
	Gaps
}

// Show explains one dossier. An id that names several gives an *AmbiguousError.
func (o *Ops) Show(ctx context.Context, r ShowRequest) (*Shown, error) {
	if _, err := o.flows(r.Selection.Flows); err != nil {
		return nil, err
	}
	view := o.lookingView(r.Warn)
	selection, broken := view.UsableFlows(ctx, r.Selection)
	found, err := searchOne(ctx, view, selection, r.ID)
	if err != nil {
		return nil, err
	}
	detail, err := view.Detail(ctx, found, r.Payload)
	if err != nil {
		return nil, err
	}
	return &Shown{Case: found, Detail: detail, Gaps: Gaps{BrokenFlows: broken}}, nil
}
