package replay

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// NeedsApproval says why a batch needs a second pair of eyes, or returns "".
func NeedsApproval(cases []*preview.Case) string {
	byFlow := map[*preview.Flow][]*preview.Case{}
	for _, c := range cases {
		byFlow[c.Flow] = append(byFlow[c.Flow], c)
	}
	for _, c := range cases {
		if why := exceeds(c.Flow.Replay.Approval, byFlow[c.Flow]); why != "" {
			return "flow " + c.ID.Flow + " needs approval " + why
		}
		delete(byFlow, c.Flow)
	}
	return ""
}

// exceeds counts money that no threshold can weigh as above it.
func exceeds(approval *config.Approval, cases []*preview.Case) string {
	if approval == nil {
		return ""
	}
	if count, err := strconv.Atoi(approval.AboveCount); err == nil && len(cases) > count {
		return fmt.Sprintf("above %d dossiers", count)
	}
	if len(approval.AboveAmount) == 0 {
		return ""
	}
	left := slices.Clone(approval.AboveAmount)
	for _, c := range cases {
		i := slices.IndexFunc(left, func(m dossier.Money) bool { return m.Currency == c.Amount.Currency })
		if i < 0 || !c.Amount.Known {
			return "for amounts that above_amount does not cover, as in " + c.Name()
		}
		left[i].Minor -= max(c.Amount.Minor, -c.Amount.Minor)
		if left[i].Minor < 0 {
			return "above " + approval.AboveAmount[i].String()
		}
	}
	return ""
}

// CheckApproval refuses a batch that needs approval, unless it comes from a plan that a database
// role other than this one has approved. plan may be nil.
func CheckApproval(ctx context.Context, journal *audit.Reader, plan *Plan, cases []*preview.Case) error {
	why := NeedsApproval(cases)
	if why == "" {
		return nil
	}
	if plan == nil {
		return Refusal(why + `; run "reprise preview --out plan.json", have another database role run "reprise approve plan.json", ` +
			`then "reprise replay --plan plan.json"`)
	}
	role, err := journal.Role(ctx)
	if err != nil {
		return err
	}
	approvals, err := journal.Approvals(ctx, plan.Digest)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(approvals, func(a audit.Approval) bool { return a.Role != role }) {
		return nil
	}
	return Refusal(fmt.Sprintf(`%s, and no database role but yours (%s) has approved this plan; have a colleague run "reprise approve" on it`, why, role))
}
