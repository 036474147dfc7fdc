package dossier

import "time"

// Detail is a value that helps a person to recognise a dossier, such as the customer's e-mail address.
// No verdict depends on it, and it is never logged or journalled.
type Detail struct {
	Name, Value string
}

// ReversalKind says how money went back to the payer.
type ReversalKind string

// The kinds of reversal.
const (
	Refund  ReversalKind = "refund"
	Dispute ReversalKind = "dispute"
)

// Reversal is a refund or a dispute of an effect. A provider may give no id, amount or date for a dispute.
type Reversal struct {
	Kind ReversalKind
	// Of is the id of the effect.
	Of        string
	ID        string
	Status    string // the provider's own word
	Amount    Money
	CreatedAt time.Time
}
