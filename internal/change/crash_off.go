//go:build !crashpoints

package change

import "time"

// crashPoint names a step boundary. It does nothing outside the fault suite's build.
func crashPoint(string) {}

func actWithin() time.Duration { return ActWithin }
