package change

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/dossier"
)

var errNewKey = errors.New("another key has appeared with its reference, as when the customer tries again")

// takeBackOvertaken takes back the waiting messages of dossiers whose reference has gained a key since the claim.
// No worker has had such a message, so it did not make that key, and would now pay the order a second time.
func (r *Run) takeBackOvertaken(ctx context.Context, attempts wave) error {
	attempts = attempts.where(func(a *attempt) bool { return a.route.handsBack && !a.before.Flow.Local() })
	if err := r.view.refresh(ctx, attempts, rowsOnly); err != nil {
		return err
	}
	return r.takeBack(ctx, attempts.where((*attempt).hasNewSibling), errNewKey)
}

func (a *attempt) hasNewSibling() bool {
	known := map[dossier.ID]bool{}
	for sibling := range a.before.OtherKeys {
		known[sibling.ID] = true
	}
	for sibling := range a.now.OtherKeys {
		if !known[sibling.ID] {
			return true
		}
	}
	return false
}
