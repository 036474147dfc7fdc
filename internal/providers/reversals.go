package providers

import (
	"context"

	"github.com/reprise/reprise/internal/dossier"
)

// Tracer is a Provider that can say what hangs on a payment. It helps a person: no verdict depends on it.
// account is a connected account, or "".
type Tracer interface {
	// Reversals lists the refunds and the dispute of one effect, oldest first. Refunds that failed are left out.
	Reversals(ctx context.Context, account, effectID string) ([]dossier.Reversal, error)
	// PaymentsOf lists the ids of the payment that a charge or a refund belongs to. An unknown id has none.
	PaymentsOf(ctx context.Context, account, id string) ([]string, error)
}

// RefundOf describes a refund object as the reversal of an effect.
func RefundOf(effectID string, refund dossier.Effect) dossier.Reversal {
	return dossier.Reversal{
		Kind:      dossier.Refund,
		Of:        effectID,
		ID:        refund.ID,
		Status:    refund.Status,
		Amount:    refund.Amount,
		CreatedAt: refund.CreatedAt,
	}
}
