package replicas

import (
	"context"
	"time"
)

// Turn books a provider's next request, a gap after the last one of any replica, and says how long to wait for it.
func (s Store) Turn(ctx context.Context, provider string, gap time.Duration) (time.Duration, error) {
	var wait time.Duration
	err := s.journal.Pool().QueryRow(ctx, `
		INSERT INTO reprise.rates AS r VALUES ($1, clock_timestamp() + $2::interval)
		ON CONFLICT (provider) DO UPDATE SET next_at = greatest(r.next_at, clock_timestamp()) + $2
		RETURNING next_at - $2 - clock_timestamp()`, provider, gap).Scan(&wait)
	return wait, s.journal.Explain(err)
}
