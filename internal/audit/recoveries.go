package audit

import (
	"context"
	"time"
)

// Recoveries describes the dossiers that reprise has brought to an end lately.
type Recoveries struct {
	Count int
	// Manual counts those that took a replay or a person's decision.
	Manual int
	// Median and P95 run from a dossier's start, and are nil when there is none.
	Median, P95 *time.Duration
}

// Recoveries describes those that ended within the window. dated says that the flow's first tries are known;
// if they are not, times run from the last try.
func (r *Reader) Recoveries(ctx context.Context, flow string, window time.Duration, dated bool) (Recoveries, error) {
	var found Recoveries
	if err := r.Ready(ctx); err != nil {
		return found, err
	}
	err := r.pool.QueryRow(ctx, `
		WITH recent AS (
			SELECT key, scope, row_name, action, settled_at,
			       (intent ->> CASE WHEN $3 THEN 'first_try' ELSE 'last_try' END)::timestamptz AS began,
			       outcome = 'succeeded' AND (action IN ('converge', 'send') OR (action = 'decide'
			           AND intent #>> '{decision,decision}' IN ('produced', 'abandon', 'replace', 'compensated'))) AS ends
			FROM reprise.attempts
			WHERE flow = $1 AND settled_at > now() - $2::interval AND outcome <> 'skipped'
			AND (action <> 'decide' OR intent #>> '{decision,decision}' <> 'note')
		), dossiers AS (
			SELECT bool_or(action IN ('send', 'decide')) AS manual, bool_or(ends) AS ended,
			       max(settled_at) FILTER (WHERE ends) - min(began) FILTER (WHERE began > '2000-01-01') AS took
			FROM recent GROUP BY key, scope, row_name
		)
		SELECT count(*), count(*) FILTER (WHERE manual),
		       percentile_disc(0.5) WITHIN GROUP (ORDER BY took), percentile_disc(0.95) WITHIN GROUP (ORDER BY took)
		FROM dossiers WHERE ended`,
		flow, window, dated).Scan(&found.Count, &found.Manual, &found.Median, &found.P95)
	return found, r.Explain(err)
}
