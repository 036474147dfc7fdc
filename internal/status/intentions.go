package status

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/sqldb"
)

// readIntentions lets the database do the counting, so that memory does not grow with the table.
func (r Reader) readIntentions(ctx context.Context, flow *preview.Flow, f *Flow) error {
	if flow.Records == nil {
		return nil
	}
	mapping, err := flow.Records.Mapping(ctx)
	if err != nil {
		return err
	}
	db := r.Sources.DB
	state := db.Dialect().Quote(mapping.Columns["state"].Name)
	created := db.Dialect().Quote(mapping.Columns["created_at"].Name)
	var total int64
	states := map[dossier.State]int64{}
	oldest := map[dossier.State]time.Time{}
	undated := map[dossier.State]bool{}
	for _, meaning := range mapping.States {
		states[meaning] = 0
	}
	query := fmt.Sprintf("SELECT %[1]s, count(*), min(%[2]s) FROM %[3]s WHERE %[4]s GROUP BY %[1]s",
		state, created, mapping.From, mapping.Where)
	err = db.Query(ctx, query, nil, func(row sqldb.Row) error {
		count, err := strconv.ParseInt(string(row.Values[1]), 10, 64)
		total += count
		if meaning := mapping.Meaning(string(row.Values[0])); meaning != "" {
			first, _, dateErr := sqldb.ParseTime(string(row.Values[2]), r.Config.Timezone.Location)
			states[meaning] += count
			oldest[meaning] = earlier(oldest[meaning], first)
			undated[meaning] = undated[meaning] || dateErr != nil
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("counting the intentions of flow %s: %w", flow.Name, err)
	}
	f.States = states
	f.Values[Intentions] = float64(total)
	setAge := func(name Name, among ...dossier.State) {
		var first time.Time
		for _, state := range among {
			if _, mapped := states[state]; !mapped || undated[state] {
				return
			}
			first = earlier(first, oldest[state])
		}
		f.Values[name] = age(first, f.At)
	}
	if flow.Relay {
		setAge(OldestOutboxEvent, dossier.InProgress, dossier.FailedRetryable)
	}
	setAge(OldestInProgress, dossier.InProgress)
	setAge(OldestUnknown, dossier.Unknown)
	if !flow.Intentions.Kit {
		return nil
	}
	repeats, err := kit.CountRepeats(ctx, db, mapping.Where)
	if err != nil {
		return err
	}
	f.Values[RepeatedKeys] = float64(repeats.Keys)
	f.Values[NeutralisedDuplicates] = float64(repeats.Calls)
	f.Values[RefusedCollisions] = float64(repeats.Conflicts)
	f.Values[HeldBackCalls] = float64(repeats.HeldBack)
	f.Values[DuplicatesLastHour] = float64(repeats.LastHour)
	f.Values[DuplicatesUsualHour] = float64(repeats.DayBefore) / 24
	return nil
}
