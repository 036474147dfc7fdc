package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Histories folds the attempts on these keys of a flow. Before migrate, there are none. The open
// attempts of the run called own are left out: they are the caller's.
func (r *Reader) Histories(ctx context.Context, flow string, keys []string, own RunID) (map[dossier.ID]*dossier.History, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	histories := map[dossier.ID]*dossier.History{}
	for chunk := range slices.Chunk(keys, sqldb.ListSize) {
		err := r.attempts(ctx, foldedIntent, `a.key = ANY(@keys) AND a.flow = @flow`, pgx.NamedArgs{"keys": chunk, "flow": flow}, func(a *Attempt) {
			if histories[a.ID] == nil {
				histories[a.ID] = &dossier.History{}
			}
			fold(histories[a.ID], a, own)
		})
		if err != nil {
			return nil, err
		}
	}
	return histories, r.forgetPurged(ctx, histories)
}

func unlessNotMigrated(err error) error {
	if errors.Is(err, ErrNotMigrated) {
		return nil
	}
	return err
}

// foldedIntent leaves out the bulk of what fold does not read.
const foldedIntent = `CASE WHEN a.outcome IS NULL THEN a.intent - '{before,messages,sent}'::text[] ELSE a.intent - 'messages' END`

func fold(h *dossier.History, a *Attempt, own RunID) {
	h.Params = a.Intent.Params
	h.FirstTry = a.Intent.FirstTry
	h.LastTry = a.Intent.LastTry
	if a.Outcome == "" {
		if a.Holder != own {
			h.HeldBy = fmt.Sprintf("run %s of %s", a.Run, a.Author)
		}
		if a.SentAt != nil {
			h.LastSend = a.SentAt.UTC()
		}
		return
	}
	if after := a.Result.After; after != nil && len(after.Effects) > 0 {
		h.ExternalID = after.Effects[0].ID
	}
	if a.Result.Tried {
		// The command may have been at work until the attempt was settled.
		h.LastSend = a.SettledAt.UTC()
		h.Replays++
		h.Unfinished = a.Unfinished
		h.EndedUnknown = h.EndedUnknown || a.Outcome == dossier.OutcomeUnknown
		h.Indeterminate = h.Indeterminate || a.Result.Indeterminate
		if sent := a.Intent.Sent; sent != nil {
			h.Archived = &dossier.Message{Queue: sent.Queue, ID: sent.ID, HasCommand: sent.HasCommand, CannotRequeue: sent.CannotRequeue}
			h.ArchiveHash = sent.Hash
		}
	}
	if after := a.Result.After; after != nil && after.State == dossier.Succeeded && a.Intent.State == dossier.Succeeded &&
		a.Intent.Before.State != dossier.Succeeded && a.Intent.Close {
		h.ConvergedAt = a.SettledAt.UTC()
	}
	if a.Outcome == dossier.OutcomeSucceeded && a.Intent.Action == Undo {
		h.SupersededAt = time.Time{}
	} else if a.Outcome == dossier.OutcomeSucceeded && a.Intent.Action == Converge && a.Intent.Before.Code == dossier.Superseded {
		h.SupersededAt = a.SettledAt.UTC()
	}
	if decision := a.Intent.Decision; decision != nil && a.Outcome == dossier.OutcomeSucceeded && decision.Ruling != dossier.RulingNote {
		decision.Author = a.Author
		decision.Reason = a.Reason
		decision.At = a.SettledAt.UTC()
		decision.Facts = a.Result.Facts
		h.Decision = decision
	}
}

// forgetPurged drops the archived messages whose bytes are gone.
func (r *Reader) forgetPurged(ctx context.Context, histories map[dossier.ID]*dossier.History) error {
	kept := map[string]bool{}
	for _, h := range histories {
		if h.Archived != nil {
			kept[h.ArchiveHash] = false
		}
	}
	if len(kept) == 0 {
		return nil
	}
	rows, _ := r.pool.Query(ctx, `SELECT hash FROM reprise.archive WHERE hash = ANY($1)`, slices.Collect(maps.Keys(kept)))
	var hash string
	if _, err := pgx.ForEachRow(rows, []any{&hash}, func() error { kept[hash] = true; return nil }); err != nil {
		return r.Explain(err)
	}
	for _, h := range histories {
		if !kept[h.ArchiveHash] {
			h.Archived = nil
			h.ArchiveHash = ""
		}
	}
	return nil
}

// Unfinished lists the dossiers of a flow that the journal alone keeps open.
func (r *Reader) Unfinished(ctx context.Context, flow string) ([]dossier.ID, error) {
	return r.ids(ctx, flow, "", `(unfinished OR outcome IS NULL) AND $2 = ''`)
}

// Find lists the dossiers of a flow that the journal knows by this key, row, reference, external
// id or correlation id. An empty name finds them all.
func (r *Reader) Find(ctx context.Context, flow, name string) ([]dossier.ID, error) {
	return r.ids(ctx, flow, name, `$2 IN ('', key, row_name, reference, external_id, correlation_id)`)
}

func (r *Reader) ids(ctx context.Context, flow, name, condition string) ([]dossier.ID, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	rows, _ := r.pool.Query(ctx, `SELECT DISTINCT flow, scope, key, row_name FROM reprise.attempts WHERE flow = $1 AND `+condition, flow, name)
	ids, err := pgx.CollectRows(rows, pgx.RowToStructByPos[dossier.ID])
	return ids, r.Explain(err)
}

// ErrPurged means that the archive no longer holds a message.
var ErrPurged = errors.New("the message is no longer in the archive")

// Original reads a message's bytes from the archive, and checks them.
func (r *Reader) Original(ctx context.Context, hash string) ([]byte, error) {
	var data []byte
	err := r.pool.QueryRow(ctx, `SELECT bytes FROM reprise.archive WHERE hash = $1`, hash).Scan(&data)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, ErrPurged
	case err != nil:
		return nil, r.Explain(err)
	case Hash(data) != hash:
		return nil, errors.New(`the archived message is damaged; run "reprise audit verify"`)
	}
	return data, nil
}
