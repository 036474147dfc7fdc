package ops

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/status"
)

// lookingView returns a view for an operation that changes nothing. If there is someone to warn, it goes on
// when the role may not read the journal.
func (o *Ops) lookingView(warn func(string)) *preview.View {
	if warn == nil {
		return o.app.Sources.View()
	}
	return o.app.Sources.View(preview.JournalOptional(warn))
}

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

// StatusRequest asks for the indicators and alerts of the named flows, or of all.
type StatusRequest struct {
	Flows []string
	// Cached uses the answers that "serve" has stored, and asks no provider.
	Cached bool
	// Meter, if set, is the one whose hooks Open was given. The report then says what the providers were asked.
	Meter *status.Meter
	Warn  func(string)
}

// Status is one reading of the indicators.
type Status struct {
	status.Report
	// Halt is nil while sending is allowed.
	Halt *audit.Halt
}

// Status measures the flows. It fails only when nothing at all could be read; other errors are in the report.
func (o *Ops) Status(ctx context.Context, r StatusRequest) (*Status, error) {
	flows, err := o.flows(r.Flows)
	if err != nil {
		return nil, err
	}
	view := o.lookingView(r.Warn)
	reader := status.Reader{Config: o.app.Config, Sources: o.app.Sources, Cached: r.Cached}
	report := reader.Report(ctx, view, flows)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	hasNews := len(report.Firing()) > 0 || len(report.Events.Sources) > 0 ||
		slices.ContainsFunc(report.Flows, (*status.Flow).Read)
	if errs := report.Errors(); len(errs) > 0 && !hasNews {
		return nil, errs[0]
	}
	if r.Meter != nil && !r.Cached {
		report.Providers = r.Meter.Providers(flows)
	}
	halt, _ := view.Journal.Halted(ctx) // a journal that cannot be read has been reported
	return &Status{Report: report, Halt: halt}, nil
}

var headPattern = regexp.MustCompile(`^([0-9a-f]{64})?$`)

// Verify checks the journal and the archive. head, if not empty, is an earlier head that must still be in the chain.
func (o *Ops) Verify(ctx context.Context, head string) (audit.Verification, error) {
	head = strings.ToLower(strings.TrimSpace(head))
	if !headPattern.MatchString(head) {
		return audit.Verification{}, Refusal("--head takes the 64 hexadecimal digits that an earlier verify printed")
	}
	return o.Journal().Verify(ctx, head)
}
