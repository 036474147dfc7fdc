package purge

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/sqldb"
)

// batchSize keeps each transaction, and so each lock that the application may meet, short.
const batchSize = 1000

// Count fills in what each erasure would erase and spare. It changes nothing.
func Count(ctx context.Context, view *preview.View, erasures []*Erasure) error {
	return (&batcher{view: view}).all(ctx, erasures)
}

// Total adds up the erasures' counts.
func Total(erasures []*Erasure) (total int) {
	for _, erasure := range erasures {
		total += erasure.Count
	}
	return total
}

// Apply erases in one run of the journal, and leaves in each erasure what it did. Cancelling ctx stops it between two batches.
func Apply(ctx context.Context, engine *change.Engine, view *preview.View, actor audit.Actor, erasures []*Erasure) (audit.RunID, error) {
	run, err := engine.Journal.Start(ctx, actor)
	if err != nil {
		return 0, err
	}
	defer run.Close()
	stop := (&batcher{view: view, run: run, db: engine.DB}).all(ctx, erasures)
	report := audit.Report{Before: []audit.Group{}, After: []audit.Group{}, Outcomes: map[dossier.Outcome]int{}}
	if stop != nil {
		report.Stopped = dossier.CleanError(stop.Error())
	}
	if err := run.Finish(context.WithoutCancel(ctx), report); stop == nil {
		stop = err
	}
	return run.ID, stop
}

// batcher goes through erasures in batches. Without a run, it only counts.
type batcher struct {
	view *preview.View
	run  *audit.Run
	db   sqldb.DB
}

// inArchive lists the kinds that the journal's archive holds.
var inArchive = map[Kind]audit.Content{ArchivedMessages: audit.Messages, ErrorTexts: audit.ErrorTexts}

func (s *batcher) all(ctx context.Context, erasures []*Erasure) error {
	for _, erasure := range erasures {
		erasure.Count = 0
		erasure.Spared = 0
	}
	for _, erasure := range erasures {
		do := s.rows
		if inArchive[erasure.Kind] != "" {
			do = s.archive
		}
		if erasure.Kind == ClosedRows {
			do = s.closedRows
		}
		if err := do(ctx, erasure, &needs{view: s.view, erasure: erasure}); err != nil {
			return err
		}
	}
	return nil
}

func (s *batcher) rows(ctx context.Context, erasure *Erasure, needed *needs) error {
	for last := (kit.Row{}); ; {
		rows, err := erasure.rows.Next(ctx, s.view.DB, last, batchSize)
		if err != nil || len(rows) == 0 {
			return err
		}
		if err := needed.refresh(ctx); err != nil {
			return err
		}
		listed := len(rows)
		last = rows[listed-1]
		rows, err = s.atRest(ctx, erasure, slices.DeleteFunc(rows, needed.row))
		if err != nil {
			return err
		}
		count := len(rows)
		erasure.Spared += listed - count
		if s.run != nil && count > 0 {
			work := context.WithoutCancel(ctx)
			if err := s.run.AnnouncePurge(work, erasure.ID, erasure.describe(count)); err != nil {
				return err
			}
			count, err = erasure.rows.Erase(work, s.db, rows)
			if err != nil {
				return err
			}
		}
		erasure.Count += count
	}
}

// atRest leaves out the intentions that reprise has changed within the retention. Its writes move none of a row's dates.
func (s *batcher) atRest(ctx context.Context, erasure *Erasure, rows []kit.Row) ([]kit.Row, error) {
	if erasure.Kind != Intentions {
		return rows, nil
	}
	keys := make([]string, len(rows))
	for i, row := range rows {
		keys[i] = row.Key
	}
	changed, err := s.view.Journal.ChangedSince(ctx, erasure.Flow, keys, erasure.Before)
	return slices.DeleteFunc(rows, func(row kit.Row) bool { return slices.Contains(changed, row.Key) }), err
}

func (s *batcher) archive(ctx context.Context, erasure *Erasure, needed *needs) error {
	var names []string
	if erasure.Name() != "" {
		names = append(names, erasure.Name())
	}
	var holdings []*audit.Holding
	for _, flow := range erasure.flow.Names() {
		held, err := s.view.Journal.Holdings(ctx, inArchive[erasure.Kind], flow, names...)
		if err != nil {
			return err
		}
		holdings = append(holdings, held...)
	}
	// After a change of mapping, two dossiers can name one message.
	holders := map[string][]*audit.Holding{}
	for _, h := range holdings {
		for _, hash := range h.Hashes {
			holders[hash] = append(holders[hash], h)
		}
	}
	outside := func(h *audit.Holding) bool {
		id := h.ID
		id.Flow = erasure.Flow // it may be held under a former name
		return id != erasure.ID && !h.At.Before(erasure.Before)
	}
	kept := func(hash string) bool {
		return slices.ContainsFunc(holders[hash], func(h *audit.Holding) bool { return outside(h) || needed.has(keyName, h.Name()) })
	}
	holdings = slices.DeleteFunc(holdings, outside)
	for batch := range slices.Chunk(holdings, batchSize) {
		if err := needed.refresh(ctx); err != nil {
			return err
		}
		var free []*audit.Holding
		count := 0
		for _, h := range batch {
			if slices.ContainsFunc(h.Hashes, kept) {
				erasure.Spared += len(h.Hashes)
			} else {
				free = append(free, h)
				count += len(h.Hashes)
			}
		}
		if s.run != nil && count > 0 {
			var err error
			count, err = s.run.Erase(context.WithoutCancel(ctx), free)
			if err != nil {
				return err
			}
		}
		erasure.Count += count
	}
	return nil
}

// Words is the kind in a sentence.
func (k Kind) Words() string { return strings.ReplaceAll(string(k), "_", " ") }

func (c *Erasure) describe(count int) string {
	text := fmt.Sprintf("erase %s: %d", c.Kind.Words(), count)
	if !c.Before.IsZero() {
		text += ", older than " + c.Before.UTC().Format(time.RFC3339)
	}
	return text
}
