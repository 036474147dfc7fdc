package providers

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// Siblings reads the intentions, selected or not and in any state, whose "parent" is one of these ids.
// It is called by one goroutine at a time.
type Siblings func(ctx context.Context, account string, parents []string) ([]Sibling, error)

// Sibling is an intention to refund part of a payment.
type Sibling struct {
	// Name is the intention's scope and key. It has no flow, since two flows may read one row.
	Name   dossier.ID
	Parent string
	State  dossier.State
	// GaveUp means that the application or a person has ended it. Another key may then ask for the same refund.
	GaveUp bool
	Amount dossier.Money
	// ExternalID is the id of the refund, if the row stores it.
	ExternalID string
	// Key is the idempotency key, if every try gives it to the provider.
	Key string
	// FirstTry and LastTry are the row's own dates. LastTry is zero if the row does not date its tries.
	FirstTry, LastTry time.Time
	QuietPeriod       time.Duration
}
