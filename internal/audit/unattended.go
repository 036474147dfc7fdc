package audit

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Pass is where a flow's scheduled reconciliation stands. Ages are by the database's clock, and nil means never.
type Pass struct {
	SinceEnded, SinceCompleted *time.Duration
	// Error is why the latest scheduled pass failed, or "".
	Error string
}

// LastPass reads where a flow stands.
func (r *Reader) LastPass(ctx context.Context, flow string) (Pass, error) {
	var p Pass
	if err := r.Ready(ctx); err != nil {
		return p, err
	}
	err := r.pool.QueryRow(ctx, `SELECT clock_timestamp() - ended_at, clock_timestamp() - completed_at, error
		FROM reprise.passes WHERE flow = $1`, flow).Scan(&p.SinceEnded, &p.SinceCompleted, &p.Error)
	if errors.Is(err, pgx.ErrNoRows) {
		return p, nil
	}
	return p, r.explain(err)
}

// EndPass notes the end of a scheduled pass, and its failure if it had one.
func (j *Journal) EndPass(ctx context.Context, flow string, failure error) error {
	text := ""
	if failure != nil {
		text = dossier.CleanError(failure.Error())
	}
	_, err := j.pool.Exec(ctx, `INSERT INTO reprise.passes AS p (flow, ended_at, error, completed_at)
		VALUES ($1, now(), $2, CASE WHEN $2 = '' THEN now() END) ON CONFLICT (flow) DO UPDATE
		SET ended_at = excluded.ended_at, error = excluded.error, completed_at = coalesce(excluded.completed_at, p.completed_at)`, flow, text)
	return j.explain(err)
}

// CompletePass notes that a whole flow was reconciled outside the schedule.
func (j *Journal) CompletePass(ctx context.Context, flow string) error {
	_, err := j.pool.Exec(ctx, `INSERT INTO reprise.passes (flow, completed_at) VALUES ($1, now())
		ON CONFLICT (flow) DO UPDATE SET completed_at = excluded.completed_at`, flow)
	return j.explain(err)
}

// LookUp is what a provider last said of a dossier that stays open.
type LookUp struct {
	// Rows digests what the application's database showed.
	Rows   string         `json:"rows"`
	Code   dossier.Code   `json:"code"`
	Answer dossier.Answer `json:"answer"`
	At     time.Time      `json:"at"`
	// Since is the first look-up that found all this, and Next is when to ask again.
	Since time.Time `json:"since"`
	Next  time.Time `json:"next"`
}

// LookUps reads a flow's look-ups. Before migrate, there are none.
func (r *Reader) LookUps(ctx context.Context, flow string) (map[dossier.ID]*LookUp, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	found := map[dossier.ID]*LookUp{}
	id := dossier.ID{Flow: flow}
	var text []byte
	rows, _ := r.pool.Query(ctx, `SELECT scope, key, row_name, look_up FROM reprise.look_ups WHERE flow = $1`, flow)
	_, err := pgx.ForEachRow(rows, []any{&id.Scope, &id.Key, &id.Row, &text}, func() error {
		// One that cannot be read is simply made again.
		if l := new(LookUp); json.Unmarshal(text, l) == nil {
			found[id] = l
		}
		return nil
	})
	return found, r.explain(err)
}

// KeepLookUps stores look-ups of a flow, and forgets those that are nil.
func (j *Journal) KeepLookUps(ctx context.Context, flow string, lookUps map[dossier.ID]*LookUp) error {
	for ids := range slices.Chunk(slices.SortedFunc(maps.Keys(lookUps), dossier.ID.Compare), sqldb.ListSize) {
		var scopes, keys, rowNames []string
		var values []*LookUp
		for _, id := range ids {
			scopes = append(scopes, id.Scope)
			keys = append(keys, id.Key)
			rowNames = append(rowNames, id.Row)
			values = append(values, lookUps[id])
		}
		_, err := j.pool.Exec(ctx, `
			WITH given AS (SELECT * FROM unnest($2::text[], $3::text[], $4::text[], $5::json[]) AS g(scope, key, row_name, look_up)),
			forgotten AS (DELETE FROM reprise.look_ups l USING given g
			              WHERE g.look_up IS NULL AND (l.flow, l.key, l.scope, l.row_name) = ($1, g.key, g.scope, g.row_name))
			INSERT INTO reprise.look_ups (flow, scope, key, row_name, look_up) SELECT $1, * FROM given WHERE look_up IS NOT NULL
			ON CONFLICT (flow, key, scope, row_name) DO UPDATE SET look_up = excluded.look_up`, flow, scopes, keys, rowNames, values)
		if err != nil {
			return j.explain(err)
		}
	}
	return nil
}

// Turn books a provider's next request, a gap after the last one of any replica, and says how long to wait for it.
func (j *Journal) Turn(ctx context.Context, provider string, gap time.Duration) (wait time.Duration, err error) {
	err = j.pool.QueryRow(ctx, `INSERT INTO reprise.rates AS r VALUES ($1, clock_timestamp() + $2::interval)
		ON CONFLICT (provider) DO UPDATE SET next_at = greatest(r.next_at, clock_timestamp()) + $2
		RETURNING next_at - $2 - clock_timestamp()`, provider, gap).Scan(&wait)
	return wait, j.explain(err)
}

// Announce calls post if an alert's state is not the one last announced, and records the new one if post succeeds.
// seen is when the reading began. One that is older than the last change may be behind it, and is ignored.
func (j *Journal) Announce(ctx context.Context, name, subject string, firing bool, seen time.Time, post func() error) error {
	if firing {
		if _, err := j.pool.Exec(ctx, `INSERT INTO reprise.alerts (name, subject) VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, subject); err != nil {
			return j.explain(err)
		}
	}
	// The row stays locked while post runs. The time limit frees it from a replica that is frozen.
	begin := pgx.TxOptions{BeginQuery: "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '1min'"}
	return j.explain(pgx.BeginTxFunc(ctx, j.pool, begin, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `UPDATE reprise.alerts SET firing = $3, changed_at = clock_timestamp()
			WHERE (name, subject) IN (SELECT name, subject FROM reprise.alerts
			    WHERE name = $1 AND subject = $2 AND firing <> $3 AND changed_at < now() - $4::interval FOR UPDATE SKIP LOCKED)`,
			name, subject, firing, time.Since(seen))
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		return post()
	}))
}

// Recoveries describes the dossiers that reprise has brought to an end lately.
type Recoveries struct {
	Count int
	// Manual counts those that took a replay or a person's decision.
	Manual int
	// Median and P95 run from a dossier's start, and are nil when there is none.
	Median, P95 *time.Duration
}

// Recoveries looks so far back. dated says that the flow's first tries are known; if not, times run from the last.
func (r *Reader) Recoveries(ctx context.Context, flow string, window time.Duration, dated bool) (Recoveries, error) {
	var found Recoveries
	if err := r.Ready(ctx); err != nil {
		return found, err
	}
	err := r.pool.QueryRow(ctx, `
		WITH dossiers AS (
			SELECT bool_or(action IN ('send', 'decide')) AS manual,
			       max(settled_at) FILTER (WHERE ends) - min(began) FILTER (WHERE began > '2000-01-01') AS took, bool_or(ends) AS ended
			FROM (SELECT key, scope, row_name, action, settled_at, (intent ->> CASE WHEN $3 THEN 'first_try' ELSE 'last_try' END)::timestamptz AS began,
			             outcome = 'succeeded' AND (action IN ('converge', 'send') OR action = 'decide'
			                 AND intent #>> '{decision,decision}' IN ('produced', 'abandon', 'replace', 'compensated')) AS ends
			      FROM reprise.attempts WHERE flow = $1 AND settled_at > now() - $2::interval AND outcome <> 'skipped'
			      AND (action <> 'decide' OR intent #>> '{decision,decision}' <> 'note')) a
			GROUP BY key, scope, row_name)
		SELECT count(*), count(*) FILTER (WHERE manual), percentile_disc(0.5) WITHIN GROUP (ORDER BY took),
		       percentile_disc(0.95) WITHIN GROUP (ORDER BY took) FROM dossiers WHERE ended`,
		flow, window, dated).Scan(&found.Count, &found.Manual, &found.Median, &found.P95)
	return found, r.explain(err)
}
