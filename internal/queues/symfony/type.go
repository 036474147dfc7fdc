package symfony

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
)

// Type describes "type: symfony".
var Type = queues.Type{
	Name:    "symfony",
	Options: Options{},
	Open:    openQueue,
	Detect:  detect,
	Example: `{type: symfony, failed: "${FAILED_DSN}", transports: {async: "${ASYNC_DSN}"}, fields: {key: key}}`,
}

func openQueue(options config.Block, env queues.Env) (queues.Queue, error) {
	q, err := newQueue(options, env)
	if err != nil {
		return queues.Queue{}, err
	}
	opened := queues.Queue{Reader: q.reader(), Writer: q, Description: q.describe()}
	if q.usesRedis() || q.usesAMQP() {
		opened.Writer = mixed{q}
		opened.CheckWrites = q.checkBrokerWrites
	}
	return opened, nil
}

func (q *queue) describe() queues.Description {
	description := queues.Description{
		Capabilities: queues.Capabilities{SeesLive: true, CanTakeBack: true, CountsTries: true},
		Origins: &queues.Origins{
			Noun:     "transport",
			Key:      "transports",
			Known:    slices.Sorted(maps.Keys(q.Transports)),
			OnBroker: "if it is on Redis or RabbitMQ, add it there with its DSN",
		},
		Clues:      clues,
		FindUnread: q.unreadTransports,
		WrongZone:  `give the queue its own "timezone"; Symfony writes UTC from 6.3, and PHP's default zone before`,
		LostErrors: `pass the HTTP status as the exception's code, since Symfony 6.4 and later keep ` +
			`only the first of the errors that one line throws with one code`,
	}
	if len(q.liveAMQP) > 0 {
		description.Capabilities = queues.Capabilities{
			ExpiresHandBacks: true,
			RetryWindow:      time.Duration(q.RetryWindow),
			CountsTries:      true,
		}
	}
	for _, dead := range q.deadLetters {
		description.Backlogs = append(description.Backlogs, dead)
	}
	if q.failed != nil {
		description.FailedTable = q.Table
	}
	if q.live != nil {
		description.LiveTable = q.LiveTable
	}
	return description
}

func (q *queue) checkBrokerWrites(ctx context.Context) error {
	for _, s := range slices.Concat(q.failureStreams, q.liveStreams) {
		if err := s.server.CheckWrites(ctx, s.key()); err != nil {
			return err
		}
	}
	for _, live := range q.liveAMQP {
		if err := live.CheckWrites(ctx); err != nil {
			return err
		}
	}
	return nil
}

// stampField reads a property of one of Messenger's own stamps.
func stampField(row *queues.Row, path string) string {
	value, _ := row.Payload.Field(stampPath + ownStamps + path)
	return value
}

func clues(row *queues.Row, original queues.Original) queues.Clues {
	if row.Payload == nil {
		return queues.Clues{}
	}
	found := queues.Clues{Origin: stampField(row, "SentToFailureTransportStamp.originalReceiverName")}
	stamped := lastRedelivery(row)
	written, err := time.Parse(time.DateTime, string(original.Get("created_at")))
	if row.Place == dossier.InFailureQueue && !stamped.IsZero() && err == nil {
		found.Written = written
		found.Stamped = stamped
	}
	return found
}

// lastRedelivery reads the date of the last RedeliveryStamp, as either serializer writes it. It is zero without one.
func lastRedelivery(row *queues.Row) time.Time {
	const path = "RedeliveryStamp.redeliveredAt"
	if at, err := time.Parse(time.RFC3339, stampField(row, path)); err == nil {
		return at
	}
	date := stampField(row, path+".date")
	zoneName := stampField(row, path+".timezone")
	if at, err := time.Parse(time.DateTime+"Z07:00", date+zoneName); err == nil {
		return at
	}
	zone, err := time.LoadLocation(zoneName)
	if err != nil || zoneName == "" {
		return time.Time{}
	}
	at, _ := time.ParseInLocation(time.DateTime, date, zone)
	return at
}
