package replicas

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// The alert's row stays locked while it is posted. The time limit frees it from a replica that is frozen.
const beginAnnouncement = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '1min'"

// Announce calls post if an alert's state is not the one last announced, and records the new one if post succeeds.
// seen is when the reading began. A reading that is older than the last change may be behind it, and is ignored.
func (s Store) Announce(ctx context.Context, name, subject string, firing bool, seen time.Time, post func() error) error {
	pool := s.journal.Pool()
	if firing {
		_, err := pool.Exec(ctx, `INSERT INTO reprise.alerts (name, subject) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
			name, subject)
		if err != nil {
			return s.journal.Explain(err)
		}
	}
	err := pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: beginAnnouncement}, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `
			UPDATE reprise.alerts SET firing = $3, changed_at = clock_timestamp()
			WHERE (name, subject) IN (
				SELECT name, subject FROM reprise.alerts
				WHERE name = $1 AND subject = $2 AND firing <> $3 AND changed_at < now() - $4::interval
				FOR UPDATE SKIP LOCKED)`,
			name, subject, firing, time.Since(seen))
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		return post()
	})
	return s.journal.Explain(err)
}
