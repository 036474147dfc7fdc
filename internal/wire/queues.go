package wire

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

type builtQueue struct {
	reader queues.Reader
	change.Queue
}

// bind gives a flow one of its queues. Blocks that differ only in "messages" and "fields" share a reader.
func (a *App) bind(flow *preview.Flow, queue config.Queue) error {
	url := cmp.Or(queue.Database, a.Config.Database)
	zone := cmp.Or(queue.Timezone.Location, a.Config.Timezone.Location)
	identity := fmt.Sprintf("%q %q %q %s", queue.Type, url, zone, queue.Options.Canonical())
	built, known := a.queues[identity]
	if !known {
		build := QueueTypes[queue.Type]
		if build == nil {
			return queue.Source.At("type").Errorf("%s", config.UnknownName(`queue "type"`, queue.Type, slices.Collect(maps.Keys(QueueTypes))))
		}
		var err error
		built.DB, err = a.database(url, queue.Source.At("database"))
		if err != nil {
			return err
		}
		built.reader, built.Writer, err = build(built.DB.ReadOnly(), zone, queue.Options)
		if err != nil {
			return err
		}
		a.queues[identity] = built
	}
	binding := &preview.Binding{Queue: queue, Name: built.reader.Name(), Flow: flow, Reader: built.reader, DB: built.DB.ReadOnly()}
	for n := 2; flow.Binding(binding.Name) != nil; n++ {
		binding.Name = fmt.Sprintf("%s~%d", built.reader.Name(), n)
	}
	for other := range a.engine.Queues {
		if other.Reader == binding.Reader && overlap(other, binding) {
			return queue.Source.At("messages").Errorf(`flow %s already takes these messages of %s; list under "messages" the types that each queue is for`,
				other.Flow.Name, other.Name)
		}
	}
	flow.Bindings = append(flow.Bindings, binding)
	a.engine.Queues[binding] = built.Queue
	return nil
}

// overlap allows one binding that names types beside one that takes all the others.
func overlap(a, b *preview.Binding) bool {
	if len(a.Messages) == 0 || len(b.Messages) == 0 {
		return len(a.Messages) == len(b.Messages)
	}
	return slices.ContainsFunc(a.Messages, b.Takes)
}
