package audit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Verification is what Verify found.
type Verification struct {
	Entries  int64  `json:"entries"`
	Archived int64  `json:"archived"`
	Head     string `json:"head"`
	// Fault describes the first thing that is wrong, and Seq names its entry, if it has one.
	Fault string `json:"fault,omitempty"`
	Seq   int64  `json:"seq,omitempty"`
}

var errFaultFound = errors.New("a fault was found")

// Verify checks the chain, then the archive, in one snapshot. A chain cannot show that its own
// tail was cut: knownHead, if given, is an earlier head that must still be in it.
func (r *Reader) Verify(ctx context.Context, knownHead string) (Verification, error) {
	var v Verification
	if err := r.Ready(ctx); err != nil {
		return v, err
	}
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err := pgx.BeginTxFunc(ctx, r.pool, options, func(tx pgx.Tx) error {
		owed, err := v.checkChain(ctx, tx, knownHead)
		if err != nil {
			return err
		}
		return v.checkArchive(ctx, tx, owed)
	})
	if errors.Is(err, errFaultFound) {
		return v, nil
	}
	return v, r.Explain(err)
}

func (v *Verification) fault(seq int64, format string, args ...any) error {
	v.Seq = seq
	v.Fault = fmt.Sprintf(format, args...)
	return errFaultFound
}

// checkChain returns the hashes that the archive must hold, each with the entry that first named it.
func (v *Verification) checkChain(ctx context.Context, tx pgx.Tx, knownHead string) (map[string]int64, error) {
	owed := map[string]int64{}
	var (
		seq                                int64
		at                                 time.Time
		run                                int32
		role, event, flow, key, text, hash string
	)
	rows, _ := tx.Query(ctx, `SELECT seq, at, run, role, event, flow, key, entry, hash FROM reprise.journal ORDER BY seq`)
	_, err := pgx.ForEachRow(rows, []any{&seq, &at, &run, &role, &event, &flow, &key, &text, &hash}, func() error {
		var e Entry
		next := v.Entries + 1
		switch {
		case seq != next:
			return v.fault(next, "entry %d is missing", next)
		case json.Unmarshal([]byte(text), &e) != nil:
			return v.fault(seq, "entry %d was edited: it cannot be read", seq)
		case e.Seq != seq:
			return v.fault(seq, "entry %d was moved or removed: entry %d stands in its place", seq, e.Seq)
		case chain(v.Head, text) != hash:
			return v.fault(seq, "entry %d was edited: it does not match its hash", seq)
		case !e.Time.Equal(at) || e.Run != RunID(run) || e.Role != role || string(e.Event) != event || e.Flow != flow || e.Name() != key:
			return v.fault(seq, "entry %d was edited: its columns do not match its text", seq)
		}
		for _, name := range e.Archive {
			if e.Event == Purged {
				delete(owed, name)
			} else if owed[name] == 0 {
				owed[name] = seq
			}
		}
		v.Entries = seq
		v.Head = hash
		if hash == knownHead {
			knownHead = ""
		}
		return nil
	})
	if err == nil && knownHead != "" {
		err = v.fault(0, "head %s is not in the chain: the tail was cut or rewritten", knownHead)
	}
	return owed, err
}

func (v *Verification) checkArchive(ctx context.Context, tx pgx.Tx, owed map[string]int64) error {
	var hash string
	var intact bool
	damaged := map[string]bool{}
	rows, _ := tx.Query(ctx, `SELECT hash, hash = encode(sha256(bytes), 'hex') FROM reprise.archive`)
	_, err := pgx.ForEachRow(rows, []any{&hash, &intact}, func() error {
		v.Archived++
		if intact {
			delete(owed, hash)
		} else {
			damaged[hash] = true
		}
		return nil
	})
	if err != nil || len(owed) == 0 {
		return err
	}
	first := ""
	for hash, seq := range owed {
		if first == "" || seq < owed[first] || (seq == owed[first] && hash < first) {
			first = hash
		}
	}
	if damaged[first] {
		return v.fault(owed[first], "the archive's message %s, of entry %d, is damaged", first, owed[first])
	}
	return v.fault(owed[first], "the archive's message %s, of entry %d, is missing", first, owed[first])
}
