// Package dossier holds the words of the design as types. It does no I/O.
package dossier

import (
	"cmp"
	"time"
)

// ID names a dossier.
type ID struct {
	Flow  string `json:"flow"`
	Scope string `json:"scope,omitempty"`
	Key   string `json:"key"`
	// Row names the row, as "table#id", of a dossier that has no usable key: reprise invents none.
	Row string `json:"row,omitempty"`
}

// Name is what a person types to mean this dossier.
func (id ID) Name() string { return cmp.Or(id.Key, id.Row) }

// Compare orders IDs, so that output and lock order are the same on every run.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Flow, other.Flow), cmp.Compare(id.Scope, other.Scope),
		cmp.Compare(id.Key, other.Key), cmp.Compare(id.Row, other.Row))
}

// Params is what a record says about the effect that was asked for. Empty means not mapped.
type Params struct {
	Reference     string `json:"reference,omitempty"`
	Account       string `json:"account,omitempty"`
	Fingerprint   string `json:"fingerprint,omitempty"`
	CorrelationID string `json:"correlation_id,omitempty"`
	Aggregate     string `json:"aggregate,omitempty"`
	// Customer and Parent are the provider's ids of who pays, and of the payment that is refunded.
	Customer    string `json:"customer,omitempty"`
	Parent      string `json:"parent,omitempty"`
	Amount      Money  `json:"amount,omitzero"`
	Sequence    int64  `json:"sequence,omitempty"`
	HasSequence bool   `json:"has_sequence,omitempty"`
}

// Or fills what p leaves empty from other.
func (p Params) Or(other Params) Params {
	p.Reference = cmp.Or(p.Reference, other.Reference)
	p.Account = cmp.Or(p.Account, other.Account)
	p.Fingerprint = cmp.Or(p.Fingerprint, other.Fingerprint)
	p.CorrelationID = cmp.Or(p.CorrelationID, other.CorrelationID)
	p.Aggregate = cmp.Or(p.Aggregate, other.Aggregate)
	p.Customer = cmp.Or(p.Customer, other.Customer)
	p.Parent = cmp.Or(p.Parent, other.Parent)
	p.Amount.Currency = cmp.Or(p.Amount.Currency, other.Amount.Currency)
	if !p.Amount.Known {
		p.Amount.Minor = other.Amount.Minor
		p.Amount.Known = other.Amount.Known
	}
	if !p.HasSequence {
		p.Sequence = other.Sequence
		p.HasSequence = other.HasSequence
	}
	return p
}

// Dossier is all that is known about one key of one flow.
type Dossier struct {
	ID
	// Params is the expected effect: the intention's values, completed from the messages.
	Params
	// NoReference means that the flow maps a reference, and that no record of this dossier gives it. The key stands in.
	NoReference bool
	Intention   *Intention
	Failed      []*Message // oldest first
	Live        []*Message
	History     *History // nil until reprise has touched the dossier
	Answer      Answer
	Clocks      Clocks
	// FirstTry and LastTry bound the period in which an effect could have been asked for.
	FirstTry, LastTry time.Time
	// FirstShown is set when FirstTry is only a guess: it is the earliest date that a record shows.
	FirstShown time.Time
	// OtherTries spans the tries of the intentions that share the reference, given-up ones too. It is often zero.
	OtherTries Period
	// NeedsNoMessage means that the flow's replay can be made from the dossier's own values.
	NeedsNoMessage bool
	// Invalid says which mapped value is missing or senseless.
	Invalid string
	// SharedWith names another key that has this reference and is not failed_final.
	SharedWith string
	// IDSharedWith names another key that stores this external id and is not failed_final.
	IDSharedWith string
	Unseen       Unseen
	SharedRow    SharedRow
	// Siblings is nil unless SharedWith is set.
	Siblings *Siblings
}

// State is the intention's state, or "" when there is no intention.
func (d *Dossier) State() State {
	if d.Intention == nil {
		return ""
	}
	return d.Intention.State
}

// ExternalID is the id of the effect as the intention stores it, or "".
func (d *Dossier) ExternalID() string {
	if d.Intention == nil {
		return ""
	}
	return d.Intention.ExternalID
}

var noHistory History

// Past is the dossier's history, empty when it has none. It is only for reading.
func (d *Dossier) Past() *History {
	if d.History == nil {
		return &noHistory
	}
	return d.History
}

// Errors lists every recorded error. The messages' come last: theirs is the one that stopped the work.
func (d *Dossier) Errors() []string {
	var all []string
	if d.Intention != nil && d.Intention.Error != "" {
		all = append(all, d.Intention.Error)
	}
	for _, m := range d.Failed {
		all = append(all, m.Errors...)
	}
	return all
}

// LastError is the latest recorded error, or "".
func (d *Dossier) LastError() string {
	all := d.Errors()
	if len(all) == 0 {
		return ""
	}
	return all[len(all)-1]
}
