package report

import (
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// Reversal names a refund or a dispute, with what the provider gave of its id, amount and status.
func Reversal(r dossier.Reversal) string {
	if r.Kind == dossier.Dispute {
		return strings.TrimSpace("the payer's bank disputes " + r.Of + " " + Amount(r.Amount))
	}
	return r.ID + ", " + Amount(r.Amount) + " (" + r.Status + ")"
}

type reversalLine struct {
	Kind      dossier.ReversalKind `json:"kind"`
	Of        string               `json:"of"`
	ID        string               `json:"id,omitempty"`
	Status    string               `json:"status,omitempty"`
	Amount    string               `json:"amount,omitempty"`
	Currency  string               `json:"currency,omitempty"`
	CreatedAt time.Time            `json:"created_at,omitzero"`
}

func reversalLineOf(r dossier.Reversal) reversalLine {
	return reversalLine{
		Kind: r.Kind, Of: r.Of, ID: r.ID, Status: r.Status,
		Amount: r.Amount.Decimal(), Currency: r.Amount.Currency, CreatedAt: r.CreatedAt.UTC(),
	}
}
