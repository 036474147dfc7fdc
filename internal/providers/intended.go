package providers

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// Intended lists the application's intentions that were tried during a period, selected or not. It may add others.
// known is false when a flow keeps no intentions, so that the list is not whole.
type Intended func(ctx context.Context, period dossier.Period) (intentions []Intention, known bool, err error)

// Intention is an effect that the application has asked for.
type Intention struct {
	Reference, ExternalID string
	Amount                dossier.Money
	FirstTry, LastTry     time.Time
}
