package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/queues"
)

// Collection is one run's visit to one dead-letter queue. Its row stays in the journal unless it ends well,
// so that the next one knows that deliveries may have been spent.
type Collection struct {
	// CutShort lists the earlier collections of this source that did not end well.
	CutShort []int64

	run    *Run
	id     int64
	source string
}

// CollectionsCutShort lists the collections of a source that did not end well, since the last one that did.
// Those of own count too: a run makes one at a time. own may be 0.
func (r *Reader) CollectionsCutShort(ctx context.Context, source string, own RunID) ([]int64, error) {
	if err := r.require(ctx, lettersSince); err != nil {
		return nil, unlessNotMigrated(err)
	}
	rows, _ := r.pool.Query(ctx, `SELECT id FROM reprise.collections
		WHERE source = $1 AND (run = $2 OR run NOT IN `+liveRuns+`)`, source, int32(own))
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	return ids, r.Explain(err)
}

// BeginCollection announces that messages are about to be taken from a broker.
func (r *Run) BeginCollection(ctx context.Context, source string, waiting int, cutShort []int64) (*Collection, error) {
	c := &Collection{CutShort: cutShort, run: r, source: source}
	return c, r.write(ctx, func(tx pgx.Tx) ([]Entry, error) {
		err := tx.QueryRow(ctx, `INSERT INTO reprise.collections (source, run) VALUES ($1, $2) RETURNING id`,
			source, int32(r.ID)).Scan(&c.id)
		return []Entry{{Event: Collecting, Detail: "collect " + counted(waiting, "message") + " from " + source}}, err
	})
}

// Store commits deliveries to the table and to the archive. It returns how many of them were new.
func (c *Collection) Store(ctx context.Context, deliveries []queues.Delivery) (int, error) {
	entry := Entry{Event: Collected}
	err := c.run.writeInTurn(ctx, func(tx pgx.Tx) ([]Entry, error) {
		originals := Originals{}
		for _, delivery := range deliveries {
			letter, isNew, err := c.add(ctx, tx, delivery)
			if err != nil {
				return nil, err
			}
			if isNew {
				data := letter.Original().Encode()
				hash := Hash(data)
				originals[hash] = data
				entry.Archive = append(entry.Archive, hash)
			}
		}
		entry.Detail = fmt.Sprintf("store %s from %s, of %d delivered",
			counted(len(entry.Archive), "message"), c.source, len(deliveries))
		return []Entry{entry}, archive(ctx, tx, []Entry{entry}, originals)
	})
	if err != nil {
		return 0, err
	}
	return len(entry.Archive), nil
}

// add stores a delivery, unless it repeats a row that an earlier collection did not acknowledge. Two messages can
// be identical, so each such row stands for one delivery only.
func (c *Collection) add(ctx context.Context, tx pgx.Tx, d queues.Delivery) (_ queues.Letter, isNew bool, _ error) {
	letter := d.Letter
	if d.Redelivered && len(c.CutShort) > 0 {
		err := tx.QueryRow(ctx, `
			UPDATE reprise.collected SET owed_by = $1 WHERE id = (
				SELECT id FROM reprise.collected WHERE owed_by = ANY($2) AND properties = $3 AND body = $4 LIMIT 1)
			RETURNING id`, c.id, c.CutShort, letter.Properties, letter.Body).Scan(&letter.ID)
		if !errors.Is(err, pgx.ErrNoRows) {
			return letter, false, err
		}
	}
	err := tx.QueryRow(ctx, `INSERT INTO reprise.collected (source, properties, body, owed_by) VALUES ($1, $2, $3, $4)
		RETURNING id, collected_at`, c.source, letter.Properties, letter.Body, c.id).Scan(&letter.ID, &letter.CollectedAt)
	return letter, true, err
}

// Acknowledged notes that the broker has let go of all that was stored.
func (c *Collection) Acknowledged(ctx context.Context) error {
	_, err := c.run.journal.pool.Exec(ctx, `UPDATE reprise.collected SET owed_by = NULL WHERE owed_by = $1`, c.id)
	return c.run.journal.Explain(err)
}

// End records that the collection ended well, which also clears those that were cut short.
func (c *Collection) End(ctx context.Context) error {
	return c.forget(ctx, append([]int64{c.id}, c.CutShort...))
}

// Withdraw ends a collection that stopped early, but is sure to have spent no delivery.
func (c *Collection) Withdraw(ctx context.Context) error { return c.forget(ctx, []int64{c.id}) }

func (c *Collection) forget(ctx context.Context, ids []int64) error {
	_, err := c.run.journal.pool.Exec(ctx, `DELETE FROM reprise.collections WHERE id = ANY($1)`, ids)
	return c.run.journal.Explain(err)
}

// AnnounceReturn journals and archives the letters that are about to go back to their broker.
func (r *Run) AnnounceReturn(ctx context.Context, source string, letters []queues.Letter) error {
	entry := Entry{Event: Returning, Detail: "return " + counted(len(letters), "message") + " to " + source}
	originals := Originals{}
	for _, letter := range letters {
		data := letter.Original().Encode()
		hash := Hash(data)
		originals[hash] = data
		entry.Archive = append(entry.Archive, hash)
	}
	return r.writeInTurn(ctx, func(tx pgx.Tx) ([]Entry, error) {
		return []Entry{entry}, archive(ctx, tx, []Entry{entry}, originals)
	})
}
