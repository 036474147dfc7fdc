package audit

import (
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// Action is what an attempt sets out to do.
type Action string

// The actions.
const (
	Converge Action = "converge" // record that the effect is done, and close the messages
	Release  Action = "release"  // record that the effect is absent
	Finalise Action = "finalise" // record a final refusal
	Send     Action = "send"
	Decide   Action = "decide"
	Undo     Action = "undo"
)

// Kept is a message whose original bytes are in the archive.
type Kept struct {
	Queue         string `json:"queue"`
	ID            string `json:"id"`
	Hash          string `json:"hash"`
	HasCommand    bool   `json:"has_command,omitempty"`
	CannotRequeue string `json:"cannot_requeue,omitempty"`
	// Items is how many keys the message carried, when they were several.
	Items int32 `json:"items,omitempty"`
}

// Row names the row that the message was.
func (k Kept) Row() string { return k.Queue + "#" + k.ID }

// Intent is a change as plain data: what it relied on, and what it will do.
type Intent struct {
	Action   Action         `json:"action"`
	Params   dossier.Params `json:"params"`
	FirstTry time.Time      `json:"first_try"`
	LastTry  time.Time      `json:"last_try"`
	Before   Snapshot       `json:"before"`
	Messages []Kept         `json:"messages,omitempty"`

	// State is written if set, with ExternalID if that is set. Statements says that some run with it.
	State      dossier.State `json:"state,omitempty"`
	ExternalID string        `json:"external_id,omitempty"`
	Statements bool          `json:"statements,omitempty"`
	// Close removes the failed messages.
	Close bool `json:"close,omitempty"`
	// Via and Sent say how a Send goes, and which message it uses, if any.
	Via  string `json:"via,omitempty"`
	Sent *Kept  `json:"sent,omitempty"`
	// ExpiresAfter is set when the Send is a copy that cannot be seen or taken back. No worker is given it later
	// than this after the send was marked.
	ExpiresAfter time.Duration `json:"expires_after,omitempty"`
	// Finish is the "via" of the flow's finish, when the attempt calls it.
	Finish string `json:"finish,omitempty"`
	// Deleted means that the sent message was then seen in no queue, and is being brought back.
	// Without it, recovery would take the restored row for one that never left.
	Deleted bool `json:"deleted,omitempty"`
	// RestoreTo and Restore are the state and the messages that an Undo brings back.
	RestoreTo *Snapshot         `json:"restore_to,omitempty"`
	Restore   []Kept            `json:"restore,omitempty"`
	Decision  *dossier.Decision `json:"decision,omitempty"`
}

// Result is how an attempt ended.
type Result struct {
	// Detail is the only field that may quote an error. Settle stores it in the archive, under DetailHash.
	Detail     string    `json:"detail,omitempty"`
	DetailHash string    `json:"detail_hash,omitempty"`
	After      *Snapshot `json:"after,omitempty"` // nil when the rows could not be read
	// Facts are the dossier's afterwards. A decision is bound to them.
	Facts dossier.Facts `json:"facts"`
	// Tried means that the application may have received the command.
	Tried bool `json:"tried,omitempty"`
	// Indeterminate means that its reply matched errors.indeterminate.
	Indeterminate bool `json:"indeterminate,omitempty"`
	// FinalPattern is the pattern of errors.final that its reply matched.
	FinalPattern string `json:"final_pattern,omitempty"`
	// FinishCalled means that the application may have received the call to "finish".
	FinishCalled bool `json:"finish_called,omitempty"`
	// FinishOwed keeps the dossier open until its "finish" has ended well, whatever its rows show.
	FinishOwed bool `json:"finish_owed,omitempty"`
}

// Attempt is one dossier's part in a run.
type Attempt struct {
	Number int64
	Run    RunID
	dossier.ID
	Intent  Intent
	Outcome dossier.Outcome // "" while it is open
	Result  Result

	// These are filled only when the attempt is read back.
	Holder         RunID
	Author, Reason string
	ClaimedAt      time.Time
	SentAt         *time.Time
	SettledAt      *time.Time
	Unfinished     bool
}

// entry describes the attempt as it now stands, for the chain.
func (a *Attempt) entry(event Event) Entry {
	e := Entry{
		Event:         event,
		ID:            a.ID,
		Attempt:       a.Number,
		Action:        a.Intent.Action,
		Decision:      a.Intent.Decision,
		Reference:     a.Intent.Params.Reference,
		CorrelationID: a.Intent.Params.CorrelationID,
		Amount:        a.Intent.Params.Amount.Decimal(),
		Currency:      a.Intent.Params.Amount.Currency,
		Class:         a.Intent.Before.Class,
		Code:          a.Intent.Before.Code,
		Before:        &a.Intent.Before,
		Outcome:       a.Outcome,
		Detail:        a.Result.Detail,
		DetailHash:    a.Result.DetailHash,
		After:         a.Result.After,
	}
	if event == Claimed || event == Amended {
		e.Detail = a.Intent.String()
		e.DetailHash = ""
		for _, kept := range a.Intent.Messages {
			e.Archive = append(e.Archive, kept.Hash)
		}
	}
	return e
}
