package symfony

import (
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
)

// Type describes "type: symfony".
var Type = queues.Type{Name: "symfony", Options: Options{}, Open: openQueue, Detect: detect}

func openQueue(options config.Block, env queues.Env) (queues.Queue, error) {
	reader, writer, err := New(env.DB, env.Zone, options)
	if err != nil {
		return queues.Queue{}, err
	}
	return queues.Queue{Reader: reader, Writer: writer, Description: writer.(*queue).describe()}, nil
}

func (q *queue) describe() queues.Description {
	return queues.Description{
		Capabilities: queues.Capabilities{SeesLive: true, CanTakeBack: true, CountsTries: true},
		FailedTable:  q.Table,
		LiveTable:    q.LiveTable,
		Origins:      &queues.Origins{Noun: "transport", Key: "transports", Known: slices.Sorted(maps.Keys(q.Transports))},
		Clues:        clues,
		WrongZone:    `give the queue its own "timezone"; Symfony writes UTC from 6.3, and PHP's default zone before`,
	}
}

// stampField reads a property of one of Messenger's own stamps.
func stampField(row *queues.Row, path string) string {
	value, _ := row.Payload.Field(`stamp:Symfony\Component\Messenger\Stamp\` + path)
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
