package dossier

import "time"

// Ruling is the kind of a person's decision.
type Ruling string

// The rulings. RulingRolledBack is recorded by rollback, the others by arbitrate.
const (
	RulingProduced    Ruling = "produced"
	RulingAbsent      Ruling = "absent"
	RulingNotOurs     Ruling = "not-ours"
	RulingAbandon     Ruling = "abandon"
	RulingReplace     Ruling = "replace"
	RulingCompensated Ruling = "compensated"
	RulingResume      Ruling = "resume"
	RulingNote        Ruling = "note"
	RulingReopen      Ruling = "reopen"
	RulingRolledBack  Ruling = "rolled-back"
)

// Closes reports whether the ruling ends the dossier for as long as its facts stay the same.
func (r Ruling) Closes() bool {
	return r == RulingAbandon || r == RulingReplace || r == RulingCompensated
}

// Decision is a person's ruling, bound to the facts that they saw.
type Decision struct {
	Ruling     Ruling    `json:"decision"`
	ExternalID string    `json:"external_id,omitempty"`
	By         string    `json:"by,omitempty"`       // the key that replaces this one
	Replaces   string    `json:"replaces,omitempty"` // the key that this one replaces
	Assignee   string    `json:"assignee,omitempty"` // the person to whom a note hands the dossier
	Author     string    `json:"author,omitempty"`
	Reason     string    `json:"reason,omitempty"`
	At         time.Time `json:"at,omitzero"`
	Facts      Facts     `json:"facts,omitzero"`
	// Version is the DecisionVersion under which it was recorded. The first release wrote none.
	Version int `json:"version,omitempty"`
	// Objects lists the provider's objects that "not-ours" disowns, or the look-alikes that "absent" answers for.
	Objects []string `json:"objects,omitempty"`
	// Withdraws lists the attempts whose decisions a "reopen" or a rollback puts out of force.
	Withdraws []int64 `json:"withdraws,omitempty"`

	// The rest is filled in from the attempt, when the journal is read.

	Attempt int64 `json:"-"`
	// Params and Effects are what the person saw.
	Params  Params   `json:"-"`
	Effects []Effect `json:"-"`
	// TriedSince means that a later attempt found the row in a state that only a new try leaves.
	TriedSince bool `json:"-"`
}

// DecisionVersion marks the decisions of this release, so that an older one gains no power that its author did not
// know of. Since version 2, decisions add up, and "produced" can overrule a doubt about the effect that it names.
const DecisionVersion = 2

// Nobody is the assignee that takes a dossier away from whoever had it.
const Nobody = "nobody"

// Note is what a person wrote on a dossier.
type Note struct {
	Author, Text string
	At           time.Time
}
