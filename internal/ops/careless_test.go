package ops_test

// These tests call ops as a front end would that makes no check of its own.

import (
	"bytes"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
)

func TestAChargedDossierIsNotSent(t *testing.T) {
	i := stage(t)
	ctx := t.Context()
	i.Failed(1, 2)
	i.Charged(order(1), simulator.Paid)

	named := i.run(i.PrepareReplay(ctx, replayOf(keys("pay-1"))))
	if named.Run != 0 {
		t.Errorf("naming a charged dossier started run %s", named.Run)
	}

	// The front end puts the charged dossier into the list that it was shown, and the other is charged meanwhile.
	prepared, err := i.PrepareReplay(ctx, replayOf(preview.Selection{}))
	i.Check(err)
	summary := prepared.Summary()
	summary.Changes[0] = change.Send(named.Remaining[0])
	i.Sim.Seed(simulator.Object{Reference: order(2).Reference, Amount: 1000, Currency: "EUR"})
	i.expectOutcomes(i.run(prepared, nil), dossier.OutcomeSkipped, 1)
	i.expectCharges(1, 1)
	i.expectCharges(2, 1)
}

// plan is the text of a plan of everything that is replayable.
func (i *incident) plan() string {
	i.T.Helper()
	seen, err := i.Preview(i.T.Context(), ops.PreviewRequest{})
	i.Check(err)
	plan, err := i.MakePlan(i.T.Context(), "planner", seen.Cases, math.MaxInt)
	i.Check(err)
	var text bytes.Buffer
	i.Check(plan.Write(&text))
	return text.String()
}

func TestABatchAboveMaxLimitIsRefused(t *testing.T) {
	i := stage(t, "{via: queue}", "{via: queue, max_limit: 2}")
	i.Failed(1, 3)

	request := replayOf(preview.Selection{})
	request.Limit = new(3)
	_, err := i.PrepareReplay(t.Context(), request)
	i.expectRefusal(err, "max_limit")

	request.Limit = nil
	request.Plan = strings.NewReader(i.plan())
	_, err = i.PrepareReplay(t.Context(), request)
	i.expectRefusal(err, "max_limit")

	i.expectOutcomes(i.run(i.PrepareReplay(t.Context(), replayOf(preview.Selection{}))), dossier.OutcomeSucceeded, 2)
	i.expectCharges(3, 0)
}

func TestAMissingApprovalIsRefused(t *testing.T) {
	i := stage(t, "{via: queue}", "{via: queue, approval: {above_count: 1}}")
	ctx := t.Context()
	i.Failed(1, 2)
	request := replayOf(preview.Selection{})
	_, err := i.PrepareReplay(ctx, request)
	i.expectRefusal(err, "needs approval")

	plan := i.plan()
	approval, err := i.PrepareApproval(ctx, operator, strings.NewReader(plan))
	i.Check(err)
	_, err = approval.Run(ctx, "2 dossiers")
	i.Check(err)
	request.Plan = strings.NewReader(plan)
	_, err = i.PrepareReplay(ctx, request)
	i.expectRefusal(err, "no database role but yours")

	// A dry run needs no approval, so it must not be a way to run.
	request.Plan = nil
	request.DryRun = true
	prepared, err := i.PrepareReplay(ctx, request)
	i.Check(err)
	_, err = prepared.Run(ctx, nil)
	i.expectRefusal(err, "dry run")
	i.expectCharges(1, 0)
}

func TestIncompleteRequestsAreRefused(t *testing.T) {
	i := stage(t)
	ctx := t.Context()
	i.Failed(1, 2)
	onOne := func(decision dossier.Decision) ops.ArbitrateRequest {
		return ops.ArbitrateRequest{Caller: operator, ID: "pay-1", Decision: decision}
	}
	abandon := dossier.Decision{Ruling: dossier.RulingAbandon}
	for says, request := range map[string]ops.ArbitrateRequest{
		"replace needs --by":           onOne(dossier.Decision{Ruling: dossier.RulingReplace}),
		"produced needs --external-id": onOne(dossier.Decision{Ruling: dossier.RulingProduced}),
		"rolled-back":                  onOne(dossier.Decision{Ruling: dossier.RulingRolledBack}),
		"needs your reason":            {Caller: ops.Caller{Author: "someone"}, ID: "pay-1", Decision: abandon},
		"needs an author":              {Caller: ops.Caller{Reason: "a test"}, ID: "pay-1", Decision: abandon},
		"what the decision is about":   {Caller: operator, Decision: abandon},
		"--limit must be":              {Caller: operator, Selection: keys("pay-1"), Limit: new(10_001), Decision: abandon},
		"paymnets":                     {Caller: operator, Selection: preview.Selection{Flows: []string{"paymnets"}}, Decision: abandon},
		"describe one dossier": {Caller: operator, Selection: keys("pay-1", "pay-2"),
			Decision: dossier.Decision{Ruling: dossier.RulingReplace, By: "pay-3"}},
	} {
		_, err := i.PrepareArbitrate(ctx, request)
		i.expectRefusal(err, says)
	}
	_, err := i.PrepareReplay(ctx, ops.ReplayRequest{Caller: operator})
	i.expectRefusal(err, "--max-failures")
	_, err = new(ops.Prepared).Run(ctx, nil)
	i.expectRefusal(err, "prepare")
	if runs := i.Value("SELECT count(*) FROM reprise.runs"); runs != "0" {
		t.Errorf("refused requests left %s runs in the journal", runs)
	}
}

func TestAPreparedReplayObeysALaterHaltAndRunsOnce(t *testing.T) {
	i := stage(t)
	ctx := t.Context()
	i.Failed(1, 1)
	prepared, err := i.PrepareReplay(ctx, replayOf(preview.Selection{}))
	i.Check(err)
	halt, err := i.PrepareHalt(ctx, operator)
	i.Check(err)
	i.Check(halt.Run(ctx, nil))

	if report := i.run(prepared, nil); !errors.Is(report.Stop, audit.ErrHalted) {
		t.Errorf("the run ended with %v, want the halt", report.Stop)
	}
	_, err = prepared.Run(ctx, nil)
	i.expectRefusal(err, "already run")
	if _, err := i.PrepareReplay(ctx, replayOf(preview.Selection{})); !errors.Is(err, audit.ErrHalted) {
		t.Errorf("preparing under a halt gave %v", err)
	}
	i.expectCharges(1, 0)
}
