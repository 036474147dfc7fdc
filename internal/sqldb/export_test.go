package sqldb

import "time"

// Every wait in this package's tests is a fifth of the real one.
func init() { patience = 2 * time.Second }
