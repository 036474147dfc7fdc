package sqldb

import (
	"context"
	"fmt"
	"strconv"
	"time"
)

// Skew measures how far the server's clock is ahead of now. The server reads its clock at some moment
// of the round trip, so a slow link is never taken for a wrong clock.
func Skew(ctx context.Context, db Querier, now func() time.Time) (time.Duration, error) {
	statement := "SELECT extract(epoch FROM clock_timestamp())"
	if db.Dialect() == MySQL {
		statement = "SELECT UNIX_TIMESTAMP(NOW(6))"
	}
	before := now()
	text, err := Value(ctx, db, statement, nil)
	if err != nil {
		return 0, fmt.Errorf("reading the database's clock: %w", err)
	}
	after := now()
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, fmt.Errorf("reading the database's clock: %w", err)
	}
	theirs := time.UnixMicro(int64(seconds * 1e6))
	switch {
	case theirs.After(after):
		return theirs.Sub(after), nil
	case theirs.Before(before):
		return theirs.Sub(before), nil
	}
	return 0, nil
}
