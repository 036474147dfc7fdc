package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/setup/sample"
)

// sameTable lists every flow's bindings to the same table as b.
func (d *doctor) sameTable(b *preview.Binding) []*preview.Binding {
	var all []*preview.Binding
	for _, flow := range d.app.Sources.Flows {
		for _, other := range flow.Bindings {
			if other.Reader.Name() == b.Reader.Name() && d.urlOf(other) == d.urlOf(b) {
				all = append(all, other)
			}
		}
	}
	return all
}

// sample reads a queue once, however many flows share it, and keeps the messages that are this flow's.
func (f *flowDoctor) sample(ctx context.Context, c *check, b *preview.Binding) error {
	neighbours := f.sameTable(b)
	queue := f.samples[b.Reader]
	if queue == nil {
		var paths []string
		for _, other := range neighbours {
			paths = slices.AppendSeq(paths, maps.Values(other.Fields))
		}
		var err error
		queue, err = sample.Read(ctx, b.Reader, b.Description, paths)
		if err != nil {
			return err
		}
		f.samples[b.Reader] = queue
	}
	var own, strays []*sample.Message
	for _, m := range queue.Messages {
		takes := func(other *preview.Binding) bool { return other.Takes(m.Type) }
		if belongsTo(b, m, neighbours) {
			own = append(own, m)
		} else if m.Failed() && !slices.ContainsFunc(neighbours, takes) {
			strays = append(strays, m)
		}
	}
	f.messages[b] = own
	c.add(OK, "%s: %s, %d live; %d of this flow's were read", b.Name, count(queue.Failed, "failed message"), queue.Live,
		len(own))
	undecodable(c, b, own)
	f.lostErrors(c, b)
	if b == neighbours[0] || len(own) == 0 {
		c.strays(b, strays, len(own) == 0)
	}
	return nil
}

// belongsTo reports whether a message is b's, among the bindings that share its table. A binding that lists
// the message's type comes before one that takes every type. A message too damaged to have a type goes to the first.
func belongsTo(b *preview.Binding, m *sample.Message, neighbours []*preview.Binding) bool {
	if m.Type == "" && m.Undecodable != "" && b == neighbours[0] {
		return true
	}
	listsIt := func(other *preview.Binding) bool {
		return other.Reader == b.Reader && len(other.Messages) > 0 && other.Takes(m.Type)
	}
	return listsIt(b) || (b.Takes(m.Type) && !slices.ContainsFunc(neighbours, listsIt))
}

func undecodable(c *check, b *preview.Binding, messages []*sample.Message) {
	var locked, damaged []*sample.Message
	for _, m := range messages {
		if m.LockedBy != "" {
			locked = append(locked, m)
		} else if m.Undecodable != "" {
			damaged = append(damaged, m)
		}
	}
	if len(locked) > 0 {
		setting := locked[0].LockedBy
		text := count(len(locked), "job") + " cannot be read: " + locked[0].Undecodable
		c.addSentence(Failure, text, fmt.Sprintf("correct %q", setting)).at(b.Source.At(setting))
	}
	if len(damaged) > 0 {
		level := Warning
		if len(damaged) == len(messages) && len(messages) > 1 {
			level = Failure
		}
		c.add(level, "%s cannot be decoded, such as row %s: %s", count(len(damaged), "message"), damaged[0].ID,
			damaged[0].Undecodable).
			fix(`check the queue's "type" if all are so; else see: reprise preview --code undecodable`).at(b.Source)
	}
}

func (c *check) strays(b *preview.Binding, strays []*sample.Message, noneTaken bool) {
	types, groups := sample.Group(strays, func(m *sample.Message) string { return cmp.Or(m.Type, "(no type)") })
	if len(types) == 0 {
		return
	}
	var names []string
	for _, name := range types {
		names = append(names, fmt.Sprintf("%s (%d)", name, len(groups[name])))
	}
	fix := `list them under a flow's "messages" if their effect must stay unique; preview only counts them`
	if noneTaken && len(b.Messages) > 0 {
		fix = fmt.Sprintf(`none is a %s: check its spelling under "messages", namespace included`,
			strings.Join(b.Messages, " or "))
	}
	c.add(Warning, "failed messages of %s belong to no flow: %s", b.Name, firstFew(names)).
		fix("%s", fix).at(b.Source.At("messages"))
}

// mappedFields lists the names under a queue's "fields", in a fixed order.
func mappedFields(b *preview.Binding) []string {
	return slices.DeleteFunc(slices.Clone(config.MessageFields), func(name string) bool { return b.Fields[name] == "" })
}
