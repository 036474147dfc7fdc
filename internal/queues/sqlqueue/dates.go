package sqlqueue

import (
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// ZoneCheck is a Source's Check that refuses a date column with no zone when none is configured.
func ZoneCheck(at config.Block, column string, zone *time.Location) func([]sqldb.Column) error {
	return func(columns []sqldb.Column) error {
		if zone == nil && slices.Contains(columns, sqldb.Column{Name: column, Kind: sqldb.KindLocalTime}) {
			return noZone(at, column)
		}
		return nil
	}
}

func noZone(at config.Block, column string) error {
	return at.Errorf(`the queue's column %s carries no time zone; `+
		`set "timezone", here or at the top, to the one in which it is written`, column)
}

// ReadFailedAt sets a failed row's FailedAt from a column, or its Invalid when that holds no date.
func ReadFailedAt(row *queues.Row, original queues.Original, column string, zone *time.Location, at config.Block) error {
	if !row.Failed() {
		return nil
	}
	_, latest, err := sqldb.ParseTime(string(original.Get(column)), zone)
	switch {
	case errors.Is(err, sqldb.ErrNoZone):
		return noZone(at, column)
	case err != nil:
		row.Invalid = "column " + column + " does not hold a date"
	}
	row.FailedAt = latest
	return nil
}
