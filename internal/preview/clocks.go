package preview

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/sqldb"
)

// remeasureAfter is how long a measure of the database's clock is trusted. Either clock may be set meanwhile.
const remeasureAfter = time.Minute

// databaseClock is how far the database's clock was ahead of this machine's when it was last read.
type databaseClock struct {
	skew       time.Duration
	measuredAt time.Time
}

// readDatabaseClock measures the skew, unless that was done lately.
func (v *View) readDatabaseClock(ctx context.Context) error {
	// Round(0) compares wall clocks, so that a clock that has jumped is measured again.
	if v.Clock.Now().Round(0).Sub(v.database.measuredAt).Abs() < remeasureAfter {
		return nil
	}
	skew, err := sqldb.Skew(ctx, v.DB, v.Clock.Now)
	if err != nil {
		return err
	}
	*v.database = databaseClock{skew: skew, measuredAt: v.Clock.Now().Round(0)}
	return nil
}

// clocks compares this machine's clock with the database's, and with that of the flow's provider if it has answered.
func (v *View) clocks(flow *Flow) dossier.Clocks {
	clocks := dossier.Clocks{}.With(v.database.skew)
	if provider, dated := v.sessions[flow.Provider].(providers.Clock); dated {
		clocks = clocks.With(provider.Skew())
	}
	return clocks
}
