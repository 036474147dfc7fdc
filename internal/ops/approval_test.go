package ops_test

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

const approvalAboveTwo = `{via: queue, approval: {above_count: 2, above_amount: "500.00 EUR"}}`

func TestSplittingABatchDoesNotGetRoundApproval(t *testing.T) {
	i := stage(t, "{via: queue}", approvalAboveTwo)
	ctx := t.Context()
	i.Failed(1, 4)
	// All three are prepared before any is sent, as in three terminals.
	var batches []*ops.Prepared
	for _, selection := range []preview.Selection{keys("pay-1", "pay-2"), keys("pay-3"), keys("pay-4")} {
		prepared, err := i.PrepareReplay(ctx, replayOf(selection))
		i.Check(err)
		batches = append(batches, prepared)
	}
	var during change.Report
	first, err := batches[0].Run(ctx, func(result change.Result) {
		if result.Before.Key == "pay-1" { // only one is sent so far, but the batch counts whole
			during = i.run(batches[1], nil)
		}
	})
	i.Check(err)
	i.expectOutcomes(first, dossier.OutcomeSucceeded, 2)
	i.expectRefusal(during.Stop, "counting the 2 sent")
	i.expectRefusal(i.run(batches[2], nil).Stop, "counting the 2 sent")
	_, err = i.PrepareReplay(ctx, replayOf(keys("pay-3")))
	i.expectRefusal(err, "in the last hour")
	i.expectCharges(3, 0)
	i.expectCharges(4, 0)

	dbtest.Script(t, i.URL, `SET session_replication_role = replica;
		UPDATE reprise.attempts SET sent_at = sent_at - interval '61 minutes'`)
	i.expectOutcomes(i.run(i.PrepareReplay(ctx, replayOf(preview.Selection{}))), dossier.OutcomeSucceeded, 2)
}

func TestARunRecordsTheApprovalRuleOrItsAbsence(t *testing.T) {
	i := stage(t, "{via: queue}", approvalAboveTwo)
	i.Failed(1, 2)
	i.run(i.PrepareReplay(t.Context(), replayOf(keys("pay-1"))))
	i.configure() // an operator's own copy, without the rule
	i.run(i.PrepareReplay(t.Context(), replayOf(keys("pay-2"))))

	var rules []string
	i.Check(i.Journal().Entries(t.Context(), audit.Filter{}, func(e audit.Entry) error {
		if e.Event == audit.RunStarted {
			rules = append(rules, e.Limits.Flows[0].Approval)
		}
		return nil
	}))
	if got := strings.Join(rules, "; "); got != "above 2 dossiers or 500.00 EUR; none" {
		t.Errorf("the runs record the rules %q", got)
	}
}
