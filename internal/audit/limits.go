package audit

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
)

// Limits is what a replay ran under. Each operator has a configuration of their own, so only this record shows
// whether a rule was in force.
type Limits struct {
	MaxWave     int      `json:"max_wave"`
	MaxFailures int      `json:"max_failures"`
	Rate        float64  `json:"rate,omitempty"`
	MaxAmount   []string `json:"max_amount,omitempty"`
	// Plan is the digest of the plan, if there was one, and ApprovedBy the other roles that had approved it.
	Plan       string       `json:"plan,omitempty"`
	ApprovedBy []string     `json:"approved_by,omitempty"`
	Flows      []FlowLimits `json:"flows"`
}

// FlowLimits is one flow's part in a replay.
type FlowLimits struct {
	Flow       string `json:"flow"`
	Batch      Stake  `json:"batch"`
	MaxLimit   int    `json:"max_limit"`
	MaxReplays int    `json:"max_replays"`
	// Approval is the rule in words, or "none".
	Approval string `json:"approval"`
}

// Stake is the size of a set of sends. The zero value is ready to use.
type Stake struct {
	Dossiers int `json:"dossiers"`
	// Minor sums their amounts, by currency.
	Minor map[string]int64 `json:"amounts_minor,omitempty"`
	// Unpriced counts those whose amount is not known.
	Unpriced int `json:"unpriced,omitempty"`
}

// maxStake is far above any threshold, and keeps sums from overflowing.
const maxStake = 1 << 61

// Add counts one send.
func (s *Stake) Add(amount dossier.Money) {
	s.Dossiers++
	if !amount.Known || amount.Currency == "" {
		s.Unpriced++
		return
	}
	s.addMinor(amount.Currency, max(amount.Minor, -amount.Minor))
}

// Include adds another stake.
func (s *Stake) Include(other Stake) {
	s.Dossiers += other.Dossiers
	s.Unpriced += other.Unpriced
	for currency, minor := range other.Minor {
		s.addMinor(currency, minor)
	}
}

func (s *Stake) addMinor(currency string, minor int64) {
	if s.Minor == nil {
		s.Minor = map[string]int64{}
	}
	s.Minor[currency] = min(s.Minor[currency]+min(minor, maxStake), maxStake)
}

// UnapprovedSends adds up, by flow, what replays with no approved plan have sent within this long. A replay that is
// still running counts with its whole batch. The run called own is left out.
func (r *Reader) UnapprovedSends(ctx context.Context, window time.Duration, own RunID) (map[string]Stake, error) {
	if err := r.Ready(ctx); err != nil {
		return nil, unlessNotMigrated(err)
	}
	stakes := map[string]Stake{}
	include := func(flow string, more Stake) {
		stake := stakes[flow]
		stake.Include(more)
		stakes[flow] = stake
	}

	var (
		run   int32
		text  []byte
		alive bool
		ended []int32
	)
	rows, _ := r.pool.Query(ctx, `SELECT r.id, j.entry, r.id IN `+liveRuns+`
		FROM reprise.runs r JOIN reprise.journal j ON j.run = r.id AND j.event = $1
		WHERE r.command = 'replay' AND r.id <> $2
		AND (r.finished_at IS NULL OR r.finished_at > now() - make_interval(secs => $3))`,
		string(RunStarted), int32(own), window.Seconds())
	_, err := pgx.ForEachRow(rows, []any{&run, &text, &alive}, func() error {
		var first Entry
		if err := json.Unmarshal(text, &first); err != nil {
			return err
		}
		switch {
		case first.Limits != nil && len(first.Limits.ApprovedBy) > 0:
		case first.Limits != nil && alive:
			for _, flow := range first.Limits.Flows {
				include(flow.Flow, flow.Batch)
			}
		default:
			ended = append(ended, run)
		}
		return nil
	})
	if err != nil {
		return nil, r.Explain(err)
	}

	var flow string
	rows, _ = r.pool.Query(ctx, `SELECT flow, intent -> 'params' FROM reprise.attempts
		WHERE run = ANY($1) AND action = 'send' AND sent_at > now() - make_interval(secs => $2)
		AND (outcome IS NULL OR result ? 'tried')`, ended, window.Seconds())
	_, err = pgx.ForEachRow(rows, []any{&flow, &text}, func() error {
		var params dossier.Params
		if err := json.Unmarshal(text, &params); err != nil {
			return err
		}
		var one Stake
		one.Add(params.Amount)
		include(flow, one)
		return nil
	})
	return stakes, r.Explain(err)
}
