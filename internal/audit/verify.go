package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/sqldb"
)

// Verification is what Verify found.
type Verification struct {
	Entries int64 `json:"entries"`
	// Archived counts the messages in the archive.
	Archived int64  `json:"archived"`
	Head     string `json:"head"`
	// Fault describes the first thing that is wrong, and Seq names its entry, if it has one.
	Fault string `json:"fault,omitempty"`
	Seq   int64  `json:"seq,omitempty"`
}

// errFaultFound ends the checks. The fault itself is in the Verification.
var errFaultFound = errors.New("a fault was found")

// verifier reads the chain, notes what it says of the other tables, then reads those.
// It compares texts as they are stored, without undoing the escapes of text.go.
type verifier struct {
	Verification
	tx pgx.Tx
	// owed holds the hashes that the archive must have, each with the entry that first named it.
	owed     map[string]int64
	runs     map[RunID]*recordedRun
	attempts map[int64]recordedAttempt
	// finishedBy holds, for a key and its scope, the last attempt that ended the doubt left by earlier sends.
	finishedBy map[[2]string]int64
	// notes holds the halts and approvals, as describeHalt and describeApproval word them, each with its entry.
	notes map[string]int64
}

// Verify checks the chain, then holds runs, attempts, halts, approvals and the archive against it, all in one snapshot.
// A chain cannot show that its own tail was cut: knownHead, if given, is an earlier head that must still be in it.
func (r *Reader) Verify(ctx context.Context, knownHead string) (Verification, error) {
	if err := r.Ready(ctx); err != nil {
		return Verification{}, err
	}
	v := &verifier{
		owed:       map[string]int64{},
		runs:       map[RunID]*recordedRun{},
		attempts:   map[int64]recordedAttempt{},
		finishedBy: map[[2]string]int64{},
		notes:      map[string]int64{},
	}
	options := pgx.TxOptions{BeginQuery: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; " + sqldb.TxLimits()}
	err := pgx.BeginTxFunc(ctx, r.pool.raw, options, func(tx pgx.Tx) error {
		v.tx = tx
		if err := v.checkChain(ctx, knownHead); err != nil {
			return err
		}
		for _, check := range []func(context.Context) error{v.checkRuns, v.checkAttempts, v.checkNotes, v.checkArchive} {
			if err := check(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, errFaultFound) {
		return v.Verification, nil
	}
	return v.Verification, r.Explain(err)
}

func (v *verifier) fault(seq int64, format string, args ...any) error {
	v.Seq = seq
	v.Fault = fmt.Sprintf(format, args...)
	return errFaultFound
}

// journalRow is an entry's text, with the columns that repeat it for searches.
type journalRow struct {
	seq                                int64
	at                                 time.Time
	run                                int32
	role, event, flow, key, text, hash string
}

func (row *journalRow) repeats(e *Entry) bool {
	return e.Time.Equal(row.at) && e.Run == RunID(row.run) && e.Role == row.role &&
		string(e.Event) == row.event && e.Flow == row.flow && e.Name() == row.key
}

func (v *verifier) checkChain(ctx context.Context, knownHead string) error {
	var row journalRow
	targets := []any{&row.seq, &row.at, &row.run, &row.role, &row.event, &row.flow, &row.key, &row.text, &row.hash}
	rows, _ := v.tx.Query(ctx, `SELECT seq, at, run, role, event, flow, key, entry, hash FROM reprise.journal ORDER BY seq`)
	_, err := pgx.ForEachRow(rows, targets, func() error {
		var e Entry
		seq := v.Entries + 1
		switch {
		case row.seq != seq:
			return v.fault(seq, "entry %d is missing", seq)
		case json.Unmarshal([]byte(row.text), &e) != nil:
			return v.fault(seq, "entry %d was edited: it cannot be read", seq)
		case e.Seq != seq:
			return v.fault(seq, "entry %d was moved or removed: entry %d stands in its place", seq, e.Seq)
		case Hash([]byte(v.Head+row.text)) != row.hash:
			return v.fault(seq, "entry %d was edited: it does not match its hash", seq)
		case !row.repeats(&e):
			return v.fault(seq, "entry %d was edited: its columns do not match its text", seq)
		}
		v.Entries = seq
		v.Head = row.hash
		if row.hash == knownHead {
			knownHead = ""
		}
		v.noteArchive(&e)
		return v.noteRows(&e)
	})
	if err == nil && knownHead != "" {
		return v.fault(0, "head %s is not in the chain: the tail was cut or rewritten", knownHead)
	}
	return err
}

// noteArchive keeps track of what the archive must hold.
func (v *verifier) noteArchive(e *Entry) {
	if e.DetailHash != "" {
		v.owed[e.DetailHash] = e.Seq
	}
	for _, hash := range e.Archive {
		if e.Event == Purged {
			delete(v.owed, hash)
		} else if v.owed[hash] == 0 {
			v.owed[hash] = e.Seq
		}
	}
}

func (v *verifier) checkArchive(ctx context.Context) error {
	var hash string
	var intact, isDetail bool
	damaged := map[string]bool{}
	rows, _ := v.tx.Query(ctx, `
		SELECT hash, hash = encode(sha256(bytes), 'hex'), substr(bytes, 1, length($1::bytea)) = $1
		FROM reprise.archive`, []byte(detailMark))
	_, err := pgx.ForEachRow(rows, []any{&hash, &intact, &isDetail}, func() error {
		if !isDetail {
			v.Archived++
		}
		if intact {
			delete(v.owed, hash)
		} else {
			damaged[hash] = true
		}
		return nil
	})
	if err != nil || len(v.owed) == 0 {
		return err
	}
	first, seq := earliest(v.owed, func(seq int64) int64 { return seq })
	if damaged[first] {
		return v.fault(seq, "the archive's message %s, of entry %d, is damaged", first, seq)
	}
	return v.fault(seq, "the archive's message %s, of entry %d, is missing", first, seq)
}
