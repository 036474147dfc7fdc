package amqpqueue

import (
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	deathHeader = "x-death"
	// failedAtHeader is on a hand-back. It holds the date of the failure that was replayed, in Unix microseconds.
	failedAtHeader = "x-reprise-failed-at"
	expired        = "expired"
)

// Death is the broker's record of why a message left one queue.
type Death struct {
	Queue, Reason string
	// Count is how often that happened, and First the second in which it first did.
	Count int64
	First time.Time
}

// Deaths lists them, newest first. A message that the application itself moved to the queue may have none.
func (m Message) Deaths() []Death {
	var deaths []Death
	entries, _ := m.Headers[deathHeader].([]any)
	for _, entry := range entries {
		table, _ := entry.(amqp.Table)
		var death Death
		death.Queue, _ = table["queue"].(string)
		death.Reason, _ = table["reason"].(string)
		death.Count, _ = table["count"].(int64)
		death.First, _ = table["time"].(time.Time)
		if death.Queue != "" {
			deaths = append(deaths, death)
		}
	}
	return deaths
}

// Failure picks the death in the workers' queue. Those in which it only expired are mostly delay queues.
func (m Message) Failure() (Death, bool) {
	deaths := m.Deaths()
	for _, death := range deaths {
		if death.Reason != expired {
			return death, true
		}
	}
	if len(deaths) == 0 {
		return Death{}, false
	}
	return deaths[0], true
}

// MarkHandBack notes the date of the failure, for FailedAt to find if the copy expires.
func (m Message) MarkHandBack(failedAt time.Time) {
	m.Headers[failedAtHeader] = failedAt.UnixMicro()
}

// FailedAt is the latest moment at which the message can have failed. Where the broker's record does not
// date the last failure, that is when it was collected.
func (m Message) FailedAt(collectedAt time.Time) time.Time {
	deaths := m.Deaths()
	if len(deaths) == 0 || deaths[0].Count != 1 || deaths[0].First.IsZero() {
		return collectedAt
	}
	latest := deaths[0].First.Add(time.Second - time.Microsecond) // the broker cuts its date to the second
	if deaths[0].Reason == expired {
		// A hand-back that only expired has not failed again. Any other may have been tried since it left a delay queue.
		microseconds, handedBack := m.Headers[failedAtHeader].(int64)
		if !handedBack || len(deaths) > 1 {
			return collectedAt
		}
		latest = time.UnixMicro(microseconds)
	}
	if latest.After(collectedAt) {
		return collectedAt
	}
	return latest.UTC()
}
