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
	// ClosedInUnknownFlow means that one of those attempts is a decision that closes the dossier.
	ClosedInUnknownFlow bool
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
	// HadIntention means that some attempt saw the dossier's intention.
	HadIntention bool
	// Sends lists when each try of reprise's was at work. One that is not settled has no end.
	Sends []Period
	// Notes holds the latest MaxNotes notes, oldest first. No verdict reads them.
	Notes []Note
	// Assignee is the person whom a note last named, or "".
	Assignee string
}

// MaxNotes bounds the notes of a History. The timeline has them all.
const MaxNotes = 10
