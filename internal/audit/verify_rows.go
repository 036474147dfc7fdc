package audit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Verdicts and authors are read from runs, attempts, halts and approvals, not from the chain. This file checks that
// each of their rows is the one that the chain records, and that none has been added or removed.
//
// An entry's seal covers the whole row. Entries written before version 2 of the schema have no seal: their rows are
// compared on the fields that the entry repeats.

// recordedRun is what the chain says of a run.
type recordedRun struct {
	seq int64 // of the last entry that changed the row
	Actor
	role, host string
	finished   bool
	stopped    string
	seal       string
}

// recordedAttempt is what the chain says of an attempt. It is small, as there may be millions.
type recordedAttempt struct {
	seq     int64 // of its last entry
	run     RunID
	settled bool
	sealed  bool
	// digest is that of its seal, or else of the fields that its last entry repeats.
	digest [sha256.Size]byte
}

// noteRows takes in what an entry says of the other tables.
func (v *verifier) noteRows(e *Entry) error {
	switch e.Event {
	case RunStarted, RunFinished:
		return v.noteRun(e)
	case Claimed, Amended, Settled:
		return v.noteAttempt(e)
	case Halted, Unhalted:
		v.notes[describeHalt(e.Run, e.Event == Halted)] = e.Seq
	case Approved:
		plan, _, _ := strings.Cut(strings.TrimPrefix(e.Detail, "plan "), ":")
		v.notes[describeApproval(e.Run, plan, e.Role)] = e.Seq
	}
	return nil
}

func (v *verifier) noteRun(e *Entry) error {
	run := v.runs[e.Run]
	switch {
	case e.Event == RunStarted && run == nil:
		run = &recordedRun{Actor: Actor{Command: e.Command, Author: e.Author, Reason: e.Reason}, role: e.Role, host: e.Host}
		v.runs[e.Run] = run
	case e.Event == RunFinished && run != nil && !run.finished:
		run.finished = true
		run.stopped = e.Detail
	default:
		return v.fault(e.Seq, "entry %d is out of order for run %s", e.Seq, e.Run)
	}
	run.seq = e.Seq
	run.seal = e.Seal
	return nil
}

func (v *verifier) noteAttempt(e *Entry) error {
	recorded, known := v.attempts[e.Attempt]
	if known == (e.Event == Claimed) || recorded.settled {
		return v.fault(e.Seq, "entry %d is out of order for attempt %d", e.Seq, e.Attempt)
	}
	if e.Event == Claimed {
		recorded.run = e.Run
	}
	recorded.seq = e.Seq
	recorded.settled = e.Event == Settled
	recorded.sealed = e.Seal != ""
	if recorded.sealed {
		recorded.digest = sha256.Sum256([]byte(e.Seal))
	} else {
		recorded.digest = digestRepeatedFields(e)
	}
	v.attempts[e.Attempt] = recorded

	attempt := Attempt{Outcome: e.Outcome, Intent: Intent{Action: e.Action, Decision: e.Decision}}
	if e.Before != nil {
		attempt.Intent.Before = *e.Before
	}
	if recorded.settled && attempt.finishes() {
		name := [2]string{e.Key, e.Scope}
		v.finishedBy[name] = max(v.finishedBy[name], e.Attempt)
	}
	return nil
}

// digestRepeatedFields digests the part of an entry that repeats its attempt.
func digestRepeatedFields(e *Entry) [sha256.Size]byte {
	repeated := Entry{
		ID:            e.ID,
		Reference:     e.Reference,
		CorrelationID: e.CorrelationID,
		Amount:        e.Amount,
		Currency:      e.Currency,
		Action:        e.Action,
		Decision:      e.Decision,
		Before:        e.Before,
		Outcome:       e.Outcome,
		After:         e.After,
	}
	if e.Event == Settled {
		repeated.Detail = e.Detail
	}
	text, _ := json.Marshal(repeated) // it was read from JSON
	return sha256.Sum256(text)
}

func (v *verifier) checkRuns(ctx context.Context) error {
	var id int32
	var row recordedRun
	targets := []any{&id, &row.Command, &row.Author, &row.Reason, &row.role, &row.host, &row.finished, &row.stopped, &row.seal}
	rows, _ := v.tx.Query(ctx, `
		SELECT id, command, author, reason, role, host, finished_at IS NOT NULL, coalesce(report ->> 'stopped', ''), `+runSeal+`
		FROM reprise.runs r ORDER BY id`)
	_, err := pgx.ForEachRow(rows, targets, func() error {
		recorded := v.runs[RunID(id)]
		if recorded == nil {
			return v.fault(0, "run %d has no entry: it was added, or the chain's tail was cut", id)
		}
		delete(v.runs, RunID(id))
		sameAuthor := row.Command == recorded.Command && row.Author == recorded.Author && row.Reason == recorded.Reason &&
			row.role == recorded.role && row.host == recorded.host
		sameEnd := row.finished == recorded.finished && row.stopped == recorded.stopped
		if !sameAuthor || !sameEnd || (recorded.seal != "" && row.seal != recorded.seal) {
			return v.fault(recorded.seq, "run %d was edited: it does not match entry %d", id, recorded.seq)
		}
		return nil
	})
	if err != nil || len(v.runs) == 0 {
		return err
	}
	missing, seq := earliest(v.runs, func(run *recordedRun) int64 { return run.seq })
	return v.fault(seq, "run %s, of entry %d, is missing", missing, seq)
}

func (v *verifier) checkAttempts(ctx context.Context) error {
	var number int64
	var key, scope, seal string
	var leftDoubt, unfinished bool
	var unsealed []int64
	rows, _ := v.tx.Query(ctx, `
		SELECT id, key, scope, coalesce(`+leavesUnfinished+`, false), unfinished, `+attemptSeal+`
		FROM reprise.attempts a ORDER BY id`)
	_, err := pgx.ForEachRow(rows, []any{&number, &key, &scope, &leftDoubt, &unfinished, &seal}, func() error {
		recorded, known := v.attempts[number]
		if !known {
			return v.fault(0, "attempt %d has no entry: it was added, or the chain's tail was cut", number)
		}
		finishedSince := v.finishedBy[[2]string{key, scope}] > number
		if (unfinished && !leftDoubt) || (leftDoubt && !unfinished && !finishedSince) {
			return v.attemptEdited(number)
		}
		if !recorded.sealed {
			unsealed = append(unsealed, number)
			return nil
		}
		if sha256.Sum256([]byte(seal)) != recorded.digest {
			return v.attemptEdited(number)
		}
		delete(v.attempts, number)
		return nil
	})
	if err != nil {
		return err
	}
	for numbers := range slices.Chunk(unsealed, sqldb.ListSize) {
		if err := v.checkUnsealed(ctx, numbers); err != nil {
			return err
		}
	}
	if len(v.attempts) == 0 {
		return nil
	}
	missing, seq := earliest(v.attempts, func(a recordedAttempt) int64 { return a.seq })
	return v.fault(seq, "attempt %d, of entry %d, is missing", missing, seq)
}

func (v *verifier) checkUnsealed(ctx context.Context, numbers []int64) error {
	var a Attempt
	var intent, result []byte
	targets := []any{&a.Number, (*int32)(&a.Run), &a.Flow, &a.Scope, &a.Key, &a.Row, &a.Outcome, &intent, &result}
	rows, _ := v.tx.Query(ctx, `
		SELECT id, run, flow, scope, key, row_name, coalesce(outcome, ''), intent, coalesce(result, '{}')
		FROM reprise.attempts WHERE id = ANY($1) ORDER BY id`, numbers)
	_, err := pgx.ForEachRow(rows, targets, func() error {
		a.Intent = Intent{}
		a.Result = Result{}
		if json.Unmarshal(intent, &a.Intent) != nil || json.Unmarshal(result, &a.Result) != nil {
			return v.attemptEdited(a.Number)
		}
		recorded := v.attempts[a.Number]
		entry := a.entry(Claimed)
		if recorded.settled {
			entry = a.entry(Settled)
		}
		// No entry repeats "tried", but a send can have these outcomes only after a try.
		needsTry := []dossier.Outcome{dossier.OutcomeSucceeded, dossier.OutcomePending, dossier.OutcomeUnknown}
		lostItsTry := a.Intent.Action == Send && slices.Contains(needsTry, a.Outcome) && !a.Result.Tried
		if lostItsTry || a.Run != recorded.run || digestRepeatedFields(&entry) != recorded.digest {
			return v.attemptEdited(a.Number)
		}
		delete(v.attempts, a.Number)
		return nil
	})
	return err
}

func (v *verifier) attemptEdited(number int64) error {
	seq := v.attempts[number].seq
	return v.fault(seq, "attempt %d was edited: it does not match entry %d", number, seq)
}

func describeHalt(run RunID, halted bool) string {
	if halted {
		return fmt.Sprintf("the halt of run %s", run)
	}
	return fmt.Sprintf("the unhalt of run %s", run)
}

func describeApproval(run RunID, plan, role string) string {
	return fmt.Sprintf("the approval of plan %s by role %s in run %s", plan, role, run)
}

// checkNotes checks the halts and the approvals.
func (v *verifier) checkNotes(ctx context.Context) error {
	var run int32
	var isHalt, halted bool
	var plan, role string
	rows, _ := v.tx.Query(ctx, `
		SELECT run, true, halted, '', '' FROM reprise.halts
		UNION ALL SELECT run, false, false, plan, role FROM reprise.approvals ORDER BY 1`)
	_, err := pgx.ForEachRow(rows, []any{&run, &isHalt, &halted, &plan, &role}, func() error {
		note := describeApproval(RunID(run), plan, role)
		if isHalt {
			note = describeHalt(RunID(run), halted)
		}
		if v.notes[note] == 0 {
			return v.fault(0, "%s has no entry: it was added or edited", note)
		}
		delete(v.notes, note)
		return nil
	})
	if err != nil || len(v.notes) == 0 {
		return err
	}
	missing, seq := earliest(v.notes, func(seq int64) int64 { return seq })
	return v.fault(seq, "%s, of entry %d, is missing", missing, seq)
}

// earliest picks from a map that is not empty the item whose entry comes first, so that a fault is always named alike.
func earliest[K cmp.Ordered, V any](items map[K]V, seqOf func(V) int64) (first K, seq int64) {
	for key, item := range items {
		if other := seqOf(item); seq == 0 || other < seq || (other == seq && key < first) {
			first = key
			seq = other
		}
	}
	return first, seq
}
