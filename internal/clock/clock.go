// Package clock lets a test decide what time it is.
package clock

import "time"

// Clock tells the time. The nil Clock is this machine's.
//
// A test's clock must keep running, as in "the real time plus three days": waits are still real.
type Clock func() time.Time

// Now is the current time.
func (c Clock) Now() time.Time {
	if c == nil {
		return time.Now()
	}
	return c()
}

// Since is the time that has passed since t.
func (c Clock) Since(t time.Time) time.Duration {
	return c.Now().Sub(t)
}
