package byparent

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// readRecords gives each payment that has refunds what the application knows of them.
func readRecords(ctx context.Context, account string, payments map[string]*payment, questions providers.Questions) error {
	// Rows may name one payment by either of its ids.
	byID := map[string][]*payment{}
	var refunds []*dossier.Effect
	for _, p := range payments {
		for _, refund := range p.refunds {
			for _, id := range []string{refund.Parent, refund.ParentAlias} {
				if id != "" && !slices.Contains(byID[id], p) {
					byID[id] = append(byID[id], p)
				}
			}
			refunds = append(refunds, &refund)
		}
	}
	if len(refunds) == 0 {
		return nil
	}
	if questions.Owners != nil {
		owned, err := questions.Owners(ctx, account, refunds)
		if err != nil {
			return err
		}
		for _, p := range payments {
			p.stored = owned
		}
	}
	if questions.Siblings == nil {
		return nil
	}
	siblings, err := questions.Siblings(ctx, account, slices.Sorted(maps.Keys(byID)))
	for _, sibling := range siblings {
		for _, p := range byID[sibling.Parent] {
			p.siblings = append(p.siblings, sibling)
			if len(p.siblings) > MaxRefunds {
				p.siblings = nil
				p.err = fmt.Errorf(`more than %d intentions name %.80q as their "parent"`, MaxRefunds, p.id)
			}
		}
	}
	return err
}
