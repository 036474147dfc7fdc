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

// KeysUsing lists the dossiers of these flows that have a key, and have had one of the references.
func (r *Reader) KeysUsing(ctx context.Context, flows, references []string) ([]dossier.ID, error) {
	if err := r.Ready(ctx); err != nil || len(references) == 0 {
		return nil, unlessNotMigrated(err)
	}
	rows, _ := r.pool.Query(ctx, `SELECT DISTINCT flow, scope, key, row_name FROM reprise.attempts
		WHERE reference = ANY($2) AND flow = ANY($1) AND row_name = ''`, flows, references)
	ids, err := pgx.CollectRows(rows, pgx.RowToStructByPos[dossier.ID])
	return ids, r.Explain(err)
}

// FlowNames lists the flows that have attempts.
func (r *Reader) FlowNames(ctx context.Context) ([]string, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	rows, _ := r.pool.Query(ctx, `SELECT DISTINCT flow FROM reprise.attempts ORDER BY flow`)
	names, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return names, r.Explain(err)
}
