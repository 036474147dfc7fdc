package classify

import (
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// A stored date stands for an interval, as long as its precision. Where two intervals overlap, their order is unknown.

// precision is the length of the interval that a date stands for. It is read from the date, since an application may
// write whole seconds into a finer column. Microseconds count as exact.
func precision(t time.Time) time.Duration {
	for _, unit := range [...]time.Duration{time.Second, time.Millisecond} {
		if time.Duration(t.Nanosecond())%unit == 0 {
			return unit
		}
	}
	return 0
}

// mayHaveFailedAfter reports whether a message may have failed after its intention was last written.
func mayHaveFailedAfter(m *dossier.Message, in *dossier.Intention) bool {
	failedBy := m.FailedAt.Add(precision(m.FailedAt))
	writtenFrom := in.TouchedAt.Add(-in.TouchedSpan)
	if coarse := precision(writtenFrom); coarse > precision(m.FailedAt) {
		writtenFrom = writtenFrom.Add(-coarse / 2) // the column may have rounded it up
	}
	return failedBy.After(writtenFrom)
}

// recordingUntil is when the try that made the effect can no longer be about to record it. It is zero unless the row
// is in progress with no updated_at, so that only the effect's date tells when that try ran.
func (f *facts) recordingUntil() time.Time {
	undated := f.State() == dossier.InProgress && !f.Intention.HasUpdatedAt
	if !undated || f.evidence != dossier.Produced || len(f.effects) != 1 || f.effects[0].CreatedAt.IsZero() {
		return time.Time{}
	}
	return f.Clocks.Everywhere(f.effects[0].CreatedAt.Add(f.policy.StaleAfter))
}

// aboutToBeRecorded is the part of in-flight for such a try.
func aboutToBeRecorded(f *facts) string {
	return because(f.at.Before(f.recordingUntil()),
		"It is in progress with no updated_at, and its effect is so recent that the try may still be running.")
}
