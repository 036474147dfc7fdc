package dossier

import "time"

// Outcome is how an attempt ended.
type Outcome string

// The outcomes of an attempt.
const (
	OutcomeSucceeded Outcome = "succeeded"
	OutcomePending   Outcome = "pending"
	OutcomeFailed    Outcome = "failed"
	OutcomeUnknown   Outcome = "unknown"
	OutcomeSkipped   Outcome = "skipped"
)

// Outcomes lists every outcome.
var Outcomes = []Outcome{OutcomeSucceeded, OutcomePending, OutcomeFailed, OutcomeUnknown, OutcomeSkipped}

// History is what the journal knows about a dossier.
type History struct {
	// HeldBy names the run, and its author, that has an open attempt.
	HeldBy  string
	Replays int
	// LastSend is the latest moment of reprise's own tries.
	LastSend time.Time
	// Unfinished means that the last send did not end succeeded, and nothing has converged since.
	Unfinished bool
	// EndedUnknown means that some send ended unknown.
	EndedUnknown bool
	// Indeterminate means that the application's reply to some send matched errors.indeterminate.
	Indeterminate bool
	// FinalPattern is the pattern of errors.final that the reply to the last send matched, or "".
	FinalPattern string
	// FinishOwed means that the flow's "finish" has yet to end well, whatever the rows show.
	FinishOwed bool
	// FinishTries counts the calls and replays that tried to finish and did not, since the last that did or a person's "resume".
	FinishTries int
	// ConvergedAt is when reprise last found the effect done and wrote so.
	ConvergedAt time.Time
	// SupersededAt is when reconcile closed it as superseded.
	SupersededAt time.Time
	// Params, ExternalID, FirstTry and LastTry are as the last attempt saw them. They stand in for messages that are gone.
	Params            Params
	ExternalID        string
	FirstTry, LastTry time.Time
	// Archived describes the last message sent, if the archive still holds it under ArchiveHash.
	Archived    *Message
	ArchiveHash string
	// SeenIDs lists every effect that the journal has seen or been told of. The provider is asked about them for ever.
	SeenIDs []string
	// Disowned lists the objects that a person has said are not this dossier's.
	Disowned []string
	Decision *Decision // the latest, notes aside
}

// Ruling is the kind of a person's decision.
type Ruling string

// The rulings. RulingRolledBack is recorded by rollback, the others by arbitrate.
const (
	RulingProduced    Ruling = "produced"
	RulingAbsent      Ruling = "absent"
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
	Author     string    `json:"author,omitempty"`
	Reason     string    `json:"reason,omitempty"`
	At         time.Time `json:"at,omitzero"`
	Facts      Facts     `json:"facts,omitzero"`
}
