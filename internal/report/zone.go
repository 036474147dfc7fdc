package report

import (
	"cmp"
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/audit"
)

// Zone writes times for people. It is the configuration's zone, not the machine's, so that operators in two
// countries read the same thing. The zero Zone is UTC. JSON and CSV are always in UTC.
type Zone struct {
	Location *time.Location
}

func (z Zone) in(t time.Time) time.Time { return t.In(cmp.Or(z.Location, time.UTC)) }

// String is the zone's name, such as "Europe/Paris".
func (z Zone) String() string { return cmp.Or(z.Location, time.UTC).String() }

// Moment writes "2026-12-24 18:30:00 CET", or "2026-12-24 17:30:00Z" in UTC.
func (z Zone) Moment(t time.Time) string {
	switch {
	case t.IsZero():
		return "-"
	case z.String() == "UTC":
		return z.in(t).Format("2006-01-02 15:04:05Z")
	}
	return z.in(t).Format("2006-01-02 15:04:05 MST")
}

// HaltNotice says who halted sending.
func (z Zone) HaltNotice(halt *audit.Halt) string {
	return "Sending is halted " + z.HaltedBy(halt)
}

// HaltedBy is what follows the words "sending is halted".
func (z Zone) HaltedBy(halt *audit.Halt) string {
	return fmt.Sprintf("by %s, as of %s (%s); \"reprise unhalt\" allows it again", halt.Author, z.Moment(halt.At),
		halt.Reason)
}
