package audit

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Relation says what an attempt has to do with the dossier that has its key in the flow being read.
type Relation uint8

// The relations.
const (
	// Unrelated is an attempt on something else that happens to have the key.
	Unrelated Relation = iota
	// SameFlow is an attempt of the flow itself, under its name or a former one.
	SameFlow
	// SameRow is an attempt of another flow that reads the same intention.
	SameRow
	// UnknownFlow is an attempt of a flow that the configuration does not name.
	UnknownFlow
)

// HistoryQuery asks for the histories of some keys of a flow, under whatever flow they were recorded.
type HistoryQuery struct {
	Flow string
	Keys []string
	// Own is the caller's run, whose open attempts do not hold a dossier.
	Own RunID
	// Ignored lists flows whose attempts need not be read.
	Ignored []string
	// Relate sorts the other attempts.
	Relate func(*Attempt) Relation
}

// RelatedHistories adds up the attempts on some keys. Before migrate, there are none.
func (r *Reader) RelatedHistories(ctx context.Context, q HistoryQuery) (map[dossier.ID]*dossier.History, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	histories := map[dossier.ID]*dossier.History{}
	add := func(a *Attempt) {
		relation := q.Relate(a)
		if relation == Unrelated {
			return
		}
		id := a.ID
		id.Flow = q.Flow
		if histories[id] == nil {
			histories[id] = &dossier.History{}
		}
		foldRelated(histories[id], a, relation, q.Own)
	}
	for chunk := range slices.Chunk(q.Keys, sqldb.ListSize) {
		query := attemptQuery{
			condition: `a.key = ANY(@keys) AND a.flow <> ALL(@ignored)`,
			args:      pgx.NamedArgs{"keys": chunk, "ignored": append([]string{}, q.Ignored...)}, // nil would be NULL
			intent:    foldedIntent,
		}
		if err := r.attempts(ctx, query, add); err != nil {
			return nil, err
		}
	}
	return histories, r.forgetPurged(ctx, histories)
}

// foldRelated adds as much of an attempt as its relation allows.
func foldRelated(h *dossier.History, a *Attempt, relation Relation, own RunID) {
	if relation == UnknownFlow {
		h.UnknownFlow = a.Flow
		if decision := a.Intent.Decision; decision != nil && decision.Ruling.Closes() && a.Outcome == dossier.OutcomeSucceeded {
			h.ClosedInUnknownFlow = true
		}
		return
	}
	// It ends what earlier attempts left unfinished. Settling does that too, but only under one flow's name.
	if a.finishes() {
		h.Unfinished = false
		h.FinishOwed = false
	}
	before := *h
	fold(h, a, own)
	if relation == SameRow {
		// Only its own flow can send a message again, and has to see its try to the end.
		h.Archived = before.Archived
		h.ArchiveHash = before.ArchiveHash
		h.Unfinished = before.Unfinished || h.FinishOwed
	} else if a.Result.Tried && a.Intent.Sent != nil {
		h.Archived.Params = a.Intent.Params
	}
	if a.Outcome == dossier.OutcomeSucceeded && a.Intent.Action == Converge {
		h.Reconciled = true
	} else if len(h.Decisions) > 0 && h.Latest().Attempt == a.Number {
		h.Reconciled = false
	}
	if a.Outcome == "" {
		h.ClaimedIn = a.Flow
	}
	h.LatestIn = a.Flow
}

// forgetPurged drops the archived messages whose bytes are gone, and gives the others their size.
func (r *Reader) forgetPurged(ctx context.Context, histories map[dossier.ID]*dossier.History) error {
	var wanted []string
	for _, h := range histories {
		if h.Archived != nil {
			wanted = append(wanted, h.ArchiveHash)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	sizes := map[string]int32{}
	var hash string
	var size int32
	rows, _ := r.pool.Query(ctx, `SELECT hash, octet_length(bytes) FROM reprise.archive WHERE hash = ANY($1)`, wanted)
	_, err := pgx.ForEachRow(rows, []any{&hash, &size}, func() error {
		sizes[hash] = size
		return nil
	})
	if err != nil {
		return r.Explain(err)
	}
	for _, h := range histories {
		if size, present := sizes[h.ArchiveHash]; present {
			h.Archived.Size = size
		} else {
			h.Archived = nil
			h.ArchiveHash = ""
		}
	}
	return nil
}
