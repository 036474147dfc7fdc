package kit

import (
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
)

// Outbox describes the queue that holds what the relay has not delivered.
var Outbox = queues.Type{Name: QueueType, Options: struct{}{}, Open: openOutbox, Internal: true}

func openOutbox(options config.Block, env queues.Env) (queues.Queue, error) {
	err := options.Decode(&struct{}{}) // it takes no options
	description := queues.Description{
		Capabilities: queues.Capabilities{SeesLive: true, CanTakeBack: true, CountsTries: true},
		FailedTable:  OutboxTable,
	}
	return queues.Queue{Reader: &QueueReader{env.DB}, Writer: QueueWriter{}, Description: description}, err
}
