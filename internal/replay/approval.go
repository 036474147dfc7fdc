package replay

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// ApprovalWindow is how long sends with no approval add up, so that splitting a batch does not get round the rule.
const ApprovalWindow = time.Hour

// share is one flow's part of a batch.
type share struct {
	flow  *preview.Flow
	stake audit.Stake
}

// shares parts a batch by flow, in the order in which the flows first appear.
func shares(batch []*preview.Case) []*share {
	var all []*share
	byFlow := map[*preview.Flow]*share{}
	for _, c := range batch {
		if byFlow[c.Flow] == nil {
			byFlow[c.Flow] = &share{flow: c.Flow}
			all = append(all, byFlow[c.Flow])
		}
		byFlow[c.Flow].stake.Add(c.Amount)
	}
	return all
}

// NeedsApproval says why a batch needs a second pair of eyes, or returns "". own is its run, or 0 before it has one.
func NeedsApproval(ctx context.Context, journal *audit.Reader, batch []*preview.Case, own audit.RunID) (string, error) {
	if !slices.ContainsFunc(batch, func(c *preview.Case) bool { return c.Flow.Replay.Approval != nil }) {
		return "", nil
	}
	earlier, err := journal.UnapprovedSends(ctx, ApprovalWindow, own)
	return needsApproval(batch, earlier), err
}

// needsApproval weighs a batch together with what its flows have lately sent with no approval.
func needsApproval(batch []*preview.Case, earlier map[string]audit.Stake) string {
	for _, s := range shares(batch) {
		rule := s.flow.Replay.Approval
		needs := "flow " + s.flow.Name + " needs approval "
		if why := exceeds(rule, s.stake); why != "" {
			return needs + why
		}
		before := earlier[s.flow.Name]
		s.stake.Include(before)
		if why := exceeds(rule, s.stake); why != "" {
			return fmt.Sprintf("%s%s, counting the %d sent without it in the last hour", needs, why, before.Dossiers)
		}
	}
	return ""
}

// exceeds says which threshold a stake is above, or returns "". Money that no threshold can weigh counts as above.
func exceeds(rule *config.Approval, stake audit.Stake) string {
	if rule == nil {
		return ""
	}
	if count, err := strconv.Atoi(rule.AboveCount); err == nil && stake.Dossiers > count {
		return fmt.Sprintf("above %d dossiers", count)
	}
	if len(rule.AboveAmount) == 0 {
		return ""
	}
	if stake.Unpriced > 0 {
		return "for amounts that above_amount does not cover, since they are not known"
	}
	for _, currency := range slices.Sorted(maps.Keys(stake.Minor)) {
		i := slices.IndexFunc(rule.AboveAmount, func(m dossier.Money) bool { return m.Currency == currency })
		if i < 0 {
			return "for amounts that above_amount does not cover, as in " + currency
		}
		if stake.Minor[currency] > rule.AboveAmount[i].Minor {
			return "above " + rule.AboveAmount[i].String()
		}
	}
	return ""
}

// Approvers lists the database roles, other than this one, that have approved a plan. plan may be nil.
func Approvers(ctx context.Context, journal *audit.Reader, plan *Plan) ([]string, error) {
	if plan == nil {
		return nil, nil
	}
	own, err := journal.Role(ctx)
	if err != nil {
		return nil, err
	}
	approvals, err := journal.Approvals(ctx, plan.Digest)
	var roles []string
	for _, approval := range approvals {
		if approval.Role != own && !slices.Contains(roles, approval.Role) {
			roles = append(roles, approval.Role)
		}
	}
	return roles, err
}

// CheckUnapproved refuses a batch that nobody else has approved, if it needs approval. plan may be nil.
func CheckUnapproved(ctx context.Context, journal *audit.Reader, plan *Plan, batch []*preview.Case, own audit.RunID) error {
	why, err := NeedsApproval(ctx, journal, batch, own)
	if err != nil || why == "" {
		return err
	}
	if plan == nil {
		return Refusal(why + `; run "reprise preview --out plan.json", ` +
			`have another database role run "reprise approve plan.json", then "reprise replay --plan plan.json"`)
	}
	role, err := journal.Role(ctx)
	if err != nil {
		return err
	}
	return Refusal(fmt.Sprintf("%s, and no database role but yours (%s) has approved this plan; "+
		`have a colleague run "reprise approve" on it`, why, role))
}

// FlowLimits describes, for the journal, each flow's part of a batch and the rules that it is sent under.
func FlowLimits(batch []*preview.Case) []audit.FlowLimits {
	var limits []audit.FlowLimits
	for _, s := range shares(batch) {
		limits = append(limits, audit.FlowLimits{
			Flow:       s.flow.Name,
			Batch:      s.stake,
			MaxLimit:   int(s.flow.Replay.MaxLimit),
			MaxReplays: int(s.flow.Replay.MaxReplays),
			Approval:   describe(s.flow.Replay.Approval),
		})
	}
	return limits
}

func describe(rule *config.Approval) string {
	var thresholds []string
	if rule != nil && rule.AboveCount != "" {
		thresholds = append(thresholds, rule.AboveCount+" dossiers")
	}
	if rule != nil {
		for _, amount := range rule.AboveAmount {
			thresholds = append(thresholds, amount.String())
		}
	}
	if len(thresholds) == 0 {
		return "none"
	}
	return "above " + strings.Join(thresholds, " or ")
}
