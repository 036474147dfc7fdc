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
	// CopyExpires is when no copy that reprise has handed back can be waiting any more, in a broker that does not show it.
	CopyExpires time.Time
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
	// ClaimedIn names the flow of an open attempt, also the caller's own, and LatestIn that of the latest attempt.
	// They can be a former name, or another flow that reads the same row.
	ClaimedIn, LatestIn string
	// Reconciled means that reconcile has ended the dossier, and no decision has come since.
	Reconciled bool
	// UnknownFlow names a flow that has attempts on this key, and that the configuration does not name.
	UnknownFlow string
	// SeenIDs lists every effect that the journal has seen or been told of. The provider is asked about them for ever.
	SeenIDs []string
	// SawUnnamed means that it has seen an effect that has no id.
	SawUnnamed bool
	// Disowned lists the objects that a person has said are not this dossier's.
	Disowned []string
	// Decisions lists those in force, oldest first and notes aside: see standing.go.
	Decisions []*Decision
	// LastState is the intention's state as the last attempt left it.
	LastState State
	// Sends lists when each try of reprise's was at work. One that is not settled has no end.
	Sends []Period
	// Notes holds the latest MaxNotes notes, oldest first. No verdict reads them.
	Notes []Note
	// Assignee is the person whom a note last named, or "".
	Assignee string
}

// MaxNotes bounds the notes of a History. The timeline has them all.
const MaxNotes = 10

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
