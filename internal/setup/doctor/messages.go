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

// sharers lists every flow's bindings to the same table as b.
func (d *doctor) sharers(b *preview.Binding) []*preview.Binding {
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
	sharers := f.sharers(b)
	queue := f.samples[b.Reader]
	if queue == nil {
		var paths []string
		for _, other := range sharers {
			paths = slices.AppendSeq(paths, maps.Values(other.Fields))
		}
		var err error
		queue, err = sample.Read(ctx, b.Reader, paths)
		if err != nil {
			return err
		}
		f.samples[b.Reader] = queue
	}
	var own, strays []*sample.Message
	for _, m := range queue.Messages {
		named := slices.ContainsFunc(sharers, func(o *preview.Binding) bool { return o.Reader == b.Reader && len(o.Messages) > 0 && o.Takes(m.Type) })
		switch {
		case b.Takes(m.Type) && (len(b.Messages) > 0 || !named), m.Type == "" && m.Undecodable != "" && b == sharers[0]:
			own = append(own, m)
		case m.Failed() && !slices.ContainsFunc(sharers, func(o *preview.Binding) bool { return o.Takes(m.Type) }):
			strays = append(strays, m)
		}
	}
	f.messages[b] = own
	c.add(OK, "%s: %s, %d live; %d of this flow's were read", b.Name, count(queue.Failed, "failed message"), queue.Live, len(own))
	undecodable(c, b, own)
	if b == sharers[0] || len(own) == 0 {
		c.strays(b, strays, len(own) == 0)
	}
	return nil
}

func undecodable(c *check, b *preview.Binding, messages []*sample.Message) {
	var locked, damaged []*sample.Message
	for _, m := range messages {
		if strings.Contains(m.Undecodable, `"app_key"`) {
			locked = append(locked, m)
		} else if m.Undecodable != "" {
			damaged = append(damaged, m)
		}
	}
	if len(locked) > 0 {
		c.say(Failure, count(len(locked), "job")+" cannot be read: "+locked[0].Undecodable, `correct "app_key"`).at(b.Source.At("app_key"))
	}
	if len(damaged) > 0 {
		level := Warning
		if len(damaged) == len(messages) && len(messages) > 1 {
			level = Failure
		}
		c.add(level, "%s cannot be decoded, such as row %s: %s", count(len(damaged), "message"), damaged[0].ID, damaged[0].Undecodable).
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
		fix = fmt.Sprintf(`none is a %s: check its spelling under "messages", namespace included`, strings.Join(b.Messages, " or "))
	}
	c.add(Warning, "failed messages of %s belong to no flow: %s", b.Name, some(names)).fix("%s", fix).at(b.Source.At("messages"))
}

// live says where a message could wait, or be at work, without reprise knowing.
func (f *flowDoctor) live(c *check, b *preview.Binding) error {
	const (
		risk   = "a key that is already on its way there may be replayed"
		broker = `if it is a broker, use "via: command", and replay only while that queue is short`
	)
	var known []string
	noun := "transport"
	key := "transports"
	switch b.Type {
	case "table":
		if b.Options.At("live").IsZero() {
			c.add(Warning, "the live queue of %s cannot be seen: %s", b.Name, risk).
				fix(`add "live", a SELECT of the messages that wait or run; %s`, broker).at(b.Source)
		}
	case "symfony":
		known = b.Options.At("transports").Keys()
	case "laravel":
		known = laravelConnections(b)
		noun = "connection"
		key = "connections"
	}
	if b.Type == "symfony" || b.Type == "laravel" {
		origins, _ := sample.Group(f.messages[b], func(m *sample.Message) string { return m.Origin })
		origins = slices.DeleteFunc(origins, func(origin string) bool { return slices.Contains(known, origin) })
		if len(origins) > 0 {
			c.add(Warning, "messages come from %s %s, which is not known to be in this database: %s", noun, some(origins), risk).
				fix("if it is, add it under %q; %s", key, broker).at(b.Source.At(key))
		} else if len(known) == 0 {
			c.add(Warning, "no %s is known to be in this database, so the live queue may be out of sight: %s", noun, risk).
				fix("if one is, add it under %q; %s", key, broker).at(b.Source.At(key))
		}
	}
	c.otherwise("the messages that wait for %s, or that a worker holds, are in sight", b.Name)
	return nil
}

func readable(messages []*sample.Message) []*sample.Message {
	return slices.DeleteFunc(slices.Clone(messages), func(m *sample.Message) bool { return m.Undecodable != "" })
}

// mapped lists the names under a queue's "fields", in a fixed order.
func mapped(b *preview.Binding) []string {
	return slices.DeleteFunc(slices.Clone(config.MessageFields), func(name string) bool { return b.Fields[name] == "" })
}
