package wire

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// openQueue is a queue with its database.
type openQueue struct {
	queues.Queue
	db sqldb.DB
}

// queue opens a queue once. Blocks that differ only in "messages" and "fields" share it, and so share one scan.
func (a *App) queue(configured config.Queue) (openQueue, error) {
	url := cmp.Or(configured.Database, a.Config.Database)
	zone := cmp.Or(configured.Timezone.Location, a.Config.Timezone.Location)
	identity := fmt.Sprintf("%q %q %q %s", configured.Type, url, zone, configured.Options.Canonical())
	if opened, known := a.queues[identity]; known {
		return opened, nil
	}
	kind, known := a.Adapters.Queue(configured.Type)
	if !known {
		return openQueue{}, configured.Source.At("type").Unknown(`queue "type"`, configured.Type, a.Adapters.QueueNames())
	}
	db, err := a.database(url, configured.Source.At("database"))
	if err != nil {
		return openQueue{}, err
	}
	env := queues.Env{DB: db.ReadOnly(), Zone: zone, Dir: a.Config.Dir, Clock: a.Sources.Clock, Letters: a.engine.Journal}
	queue, err := kind.Open(configured.Options, env)
	if err != nil {
		return openQueue{}, err
	}
	a.queues[identity] = openQueue{Queue: queue, db: db}
	return a.queues[identity], nil
}

// bind gives a flow one of its queues.
func (a *App) bind(flow *preview.Flow, queue config.Queue) error {
	opened, err := a.queue(queue)
	if err != nil {
		return err
	}
	binding := &preview.Binding{
		Queue:       queue,
		Name:        opened.Reader.Name(),
		Flow:        flow,
		Reader:      opened.Reader,
		DB:          opened.db.ReadOnly(),
		Description: opened.Description,
	}
	for n := 2; flow.Binding(binding.Name) != nil; n++ {
		binding.Name = fmt.Sprintf("%s~%d", opened.Reader.Name(), n)
	}
	for other := range a.engine.Queues {
		if other.Reader == binding.Reader && overlap(other, binding) {
			return queue.Source.At("messages").Errorf(`flow %s already takes these messages of %s; `+
				`list under "messages" the types that each queue is for`, other.Flow.Name, other.Name)
		}
	}
	if err := a.checkOutOfSight(binding); err != nil {
		return err
	}
	if opened.ExpiresHandBacks {
		flow.Policy.LiveOutOfSight = true
		flow.Policy.RetryWindow = max(flow.Policy.RetryWindow, opened.RetryWindow)
	}
	flow.Bindings = append(flow.Bindings, binding)
	a.engine.Queues[binding] = change.Queue{DB: opened.db, Writer: opened.Writer}
	return nil
}

// checkOutOfSight refuses what cannot work with a broker that cannot be looked into.
func (a *App) checkOutOfSight(binding *preview.Binding) error {
	flow := binding.Flow
	if binding.Description.ExpiresHandBacks && flow.Policy.ViaQueue && flow.Finish.Via == config.ViaReplay {
		return flow.Source.At("finish").Fault("RabbitMQ does not show when a handler has ended, so a replay cannot finish",
			`finish with "via: http" or "via: command"`)
	}
	for other := range a.engine.Queues {
		for _, theirs := range other.Description.Backlogs {
			clashes := func(ours queues.Backlog) bool {
				return ours.Source() == theirs.Source() && ours.Broker() != theirs.Broker()
			}
			if slices.ContainsFunc(binding.Description.Backlogs, clashes) {
				return binding.Source.Fault(
					fmt.Sprintf("flow %s collects a queue %s from another broker, and the journal could not tell them apart",
						other.Flow.Name, theirs.Name()),
					"give one broker the same host everywhere, or rename one of the two queues")
			}
		}
	}
	return nil
}

// overlap allows one binding that names types beside one that takes all the others.
func overlap(a, b *preview.Binding) bool {
	if len(a.Messages) == 0 || len(b.Messages) == 0 {
		return len(a.Messages) == len(b.Messages)
	}
	return slices.ContainsFunc(a.Messages, b.Takes)
}
