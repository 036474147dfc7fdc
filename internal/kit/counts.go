package kit

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/sqldb"
)

// Repeats is what reserve has turned away, over the rows that a flow still has.
type Repeats struct {
	Keys      int64 `json:"keys"`
	Calls     int64 `json:"calls"`
	Conflicts int64 `json:"conflicts"`
	HeldBack  int64 `json:"held_back"`
	// LastHour and DayBefore count a key's repeats at the time of its latest.
	LastHour  int64 `json:"last_hour"`
	DayBefore int64 `json:"day_before"`
}

// CountRepeats reads the rows that meet a flow's Belongs.
func CountRepeats(ctx context.Context, db sqldb.Querier, belongs string) (Repeats, error) {
	var r Repeats
	err := readJSON(ctx, db, &r, `SELECT json_build_object('keys', count(*) FILTER (WHERE repeats + conflicts > 0),
		'calls', sum(repeats), 'conflicts', sum(conflicts), 'held_back', sum(held_back),
		'last_hour', sum(repeats) FILTER (WHERE repeated_at > now() - interval '1 hour'),
		'day_before', sum(repeats) FILTER (WHERE repeated_at BETWEEN now() - interval '25 hours'
			AND now() - interval '1 hour'))
		FROM reprise_kit.intentions WHERE (repeats > 0 OR conflicts > 0 OR held_back > 0) AND `+belongs, nil)
	return r, err
}

// Arrivals is what one source has sent.
type Arrivals struct {
	Stored     int64 `json:"stored"`
	Duplicates int64 `json:"duplicates"`
	// Breaches counts the ids that came with other content, and RecentBreaches those within the window.
	Breaches       int64 `json:"breaches"`
	RecentBreaches int64 `json:"recent_breaches"`
}

// CountArrivals gives each source that has sent something.
func CountArrivals(ctx context.Context, db sqldb.Querier, window time.Duration) (map[string]Arrivals, error) {
	var found map[string]Arrivals
	err := readJSON(ctx, db, &found, `SELECT coalesce(json_object_agg(source, s), '{}') FROM (
		SELECT source, count(*) AS stored, sum(repeats) AS duplicates, count(conflict_at) AS breaches,
		       count(*) FILTER (WHERE conflict_at > now() - CAST(@window AS interval)) AS recent_breaches
		FROM reprise_kit.webhooks GROUP BY source) s`,
		sqldb.Args{"window": sqldb.Text(fmt.Sprint(window.Milliseconds(), " milliseconds"))})
	return found, err
}

// Receipts is what the inbox has seen, for all consumers.
type Receipts struct {
	Messages   int64 `json:"messages"`
	Duplicates int64 `json:"duplicates"`
}

// CountReceipts returns nil when there is no inbox that the role may read.
func CountReceipts(ctx context.Context, db sqldb.Querier) (*Receipts, error) {
	if ok, err := readable(ctx, db, "inbox_messages"); !ok {
		return nil, err
	}
	var r *Receipts
	err := readJSON(ctx, db, &r, `SELECT json_build_object('messages', count(*), 'duplicates', sum(repeats))
		FROM reprise_kit.inbox_messages`, nil)
	return r, err
}

// readJSON decodes the one JSON value that a query gives.
func readJSON[T any](ctx context.Context, db sqldb.Querier, target *T, query string, args sqldb.Args) error {
	text, err := sqldb.Value(ctx, db, query, args)
	if sqldb.Rejected(err) {
		return fmt.Errorf(`the kit's tables cannot be read: %w; run "reprise migrate --kit", and grant SELECT on them`, err)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), target)
}
