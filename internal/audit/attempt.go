package audit

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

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
	Detail string    `json:"detail,omitempty"`
	After  *Snapshot `json:"after,omitempty"` // nil when the rows could not be read
	// Facts are the dossier's afterwards. A decision is bound to them.
	Facts dossier.Facts `json:"facts"`
	// Tried means that the application may have received the command.
	Tried bool `json:"tried,omitempty"`
	// Indeterminate means that its reply matched errors.indeterminate.
	Indeterminate bool `json:"indeterminate,omitempty"`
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

func (a *Attempt) entry(event Event) Entry {
	e := Entry{
		Event: event, ID: a.ID, Attempt: a.Number, Action: a.Intent.Action, Decision: a.Intent.Decision,
		Reference: a.Intent.Params.Reference, CorrelationID: a.Intent.Params.CorrelationID,
		Amount: a.Intent.Params.Amount.Decimal(), Currency: a.Intent.Params.Amount.Currency,
		Class: a.Intent.Before.Class, Code: a.Intent.Before.Code, Before: &a.Intent.Before,
		Outcome: a.Outcome, Detail: a.Result.Detail, After: a.Result.After,
	}
	if event == Claimed || event == Amended {
		e.Detail = a.Intent.String()
		for _, kept := range a.Intent.Messages {
			e.Archive = append(e.Archive, kept.Hash)
		}
	}
	return e
}

// attempts reads the attempts that meet a condition, oldest first. intent is the SQL of as much of it as is needed.
func (r *Reader) attempts(ctx context.Context, intent, condition string, args pgx.NamedArgs, visit func(*Attempt)) error {
	rows, _ := r.pool.Query(ctx, `
		SELECT a.id, a.run, a.holder, a.flow, a.scope, a.key, a.row_name, `+intent+`, coalesce(a.outcome, ''),
		       coalesce(a.result, '{}'), r.author, r.reason, a.claimed_at, a.sent_at, a.settled_at, a.unfinished
		FROM reprise.attempts a JOIN reprise.runs r ON r.id = a.run WHERE `+condition+` ORDER BY a.id`, args)
	defer rows.Close()
	for rows.Next() {
		a := &Attempt{}
		err := rows.Scan(&a.Number, (*int32)(&a.Run), (*int32)(&a.Holder), &a.Flow, &a.Scope, &a.Key, &a.Row, &a.Intent, &a.Outcome,
			&a.Result, &a.Author, &a.Reason, &a.ClaimedAt, &a.SentAt, &a.SettledAt, &a.Unfinished)
		if err != nil {
			return err
		}
		visit(a)
	}
	return r.Explain(rows.Err())
}

func (r *Reader) collect(ctx context.Context, condition string, args pgx.NamedArgs) ([]*Attempt, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, err
	}
	var all []*Attempt
	err := r.attempts(ctx, "a.intent", condition, args, func(a *Attempt) { all = append(all, a) })
	return all, err
}

// AttemptsOf lists a run's attempts.
func (r *Reader) AttemptsOf(ctx context.Context, run RunID) ([]*Attempt, error) {
	return r.collect(ctx, `a.run = @run`, pgx.NamedArgs{"run": int32(run)})
}

// AttemptsOn lists the attempts on one dossier.
func (r *Reader) AttemptsOn(ctx context.Context, id dossier.ID) ([]*Attempt, error) {
	return r.collect(ctx, `(a.key, a.flow, a.scope, a.row_name) = (@key, @flow, @scope, @row)`,
		pgx.NamedArgs{"key": id.Key, "flow": id.Flow, "scope": id.Scope, "row": id.Row})
}

// Unsettled lists every open attempt.
func (r *Reader) Unsettled(ctx context.Context) ([]*Attempt, error) {
	return r.collect(ctx, `a.outcome IS NULL`, nil)
}
