package dossier

import "time"

// ClockTolerance is how far apart two clocks may be, and still count as one.
const ClockTolerance = 5 * time.Second

// Clocks says how far the database's and the provider's clocks are from this machine's. Nobody knows
// which is right, so each rule takes the one that makes it more cautious. The zero value means that they agree.
type Clocks struct {
	behind, ahead time.Duration
}

// With adds a clock that is skew ahead of this machine's, or behind it if skew is negative.
func (c Clocks) With(skew time.Duration) Clocks {
	if skew.Abs() > ClockTolerance {
		c.behind = max(c.behind, -skew)
		c.ahead = max(c.ahead, skew)
	}
	return c
}

// Earliest is the time on the slowest clock, when this machine's shows at. Use it to wait for something.
func (c Clocks) Earliest(at time.Time) time.Time { return at.Add(-c.behind) }

// Latest is the time on the fastest clock, when this machine's shows at. Use it for what expires.
func (c Clocks) Latest(at time.Time) time.Time { return at.Add(c.ahead) }

// Everywhere is the time on this machine's clock at which every clock has reached t.
func (c Clocks) Everywhere(t time.Time) time.Time { return t.Add(c.behind) }
