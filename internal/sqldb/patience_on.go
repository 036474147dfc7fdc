//go:build crashpoints

package sqldb

import (
	"os"
	"time"
)

// defaultPatience lets the fault suite shorten every wait, so that a stall costs it seconds.
func defaultPatience() time.Duration {
	if short, err := time.ParseDuration(os.Getenv("REPRISE_PATIENCE")); err == nil {
		return short
	}
	return TxPatience
}
