//go:build !crashpoints

package sqldb

import "time"

func defaultPatience() time.Duration { return TxPatience }
