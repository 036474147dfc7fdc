package draft

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/setup/sample"
)

// binding is one entry under "queues": the classes of a queue that hold their fields in the same places.
type binding struct {
	*queue
	taken  []*class
	fields map[string]string
	// confirmed says that the fields were found by comparing messages with their intentions.
	confirmed bool
}

// bind chooses the flow's messages: those that point to its intentions or, failing that, the one class that reads as a charge.
func (s *Survey) bind() []binding {
	var bindings []binding
	for _, q := range s.queues {
		for _, c := range q.classes {
			if s.store == nil || s.store.links[c] == nil {
				continue
			}
			fields := s.store.links[c]
			if i := slices.IndexFunc(bindings, func(b binding) bool { return b.queue == q && maps.Equal(b.fields, fields) }); i >= 0 {
				bindings[i].taken = append(bindings[i].taken, c)
			} else {
				bindings = append(bindings, binding{queue: q, taken: []*class{c}, fields: fields, confirmed: true})
			}
		}
	}
	if len(bindings) > 0 || len(s.queues) == 0 {
		return bindings
	}
	q := slices.MaxFunc(s.queues, func(a, b *queue) int { return cmp.Compare(a.sample.Failed, b.sample.Failed) })
	likely := slices.DeleteFunc(slices.Clone(q.classes), func(c *class) bool { return c.byName()["key"] == "" || (c.name != "" && !charges(c.short())) })
	if len(likely) != 1 {
		return []binding{{queue: q}}
	}
	return []binding{{queue: q, taken: likely, fields: likely[0].byName()}}
}

func (w *writer) queueList(replay bool) {
	var left []string
	for _, q := range w.queues {
		for _, c := range q.classes {
			if !slices.ContainsFunc(w.bindings, func(b binding) bool { return slices.Contains(b.taken, c) || (b.queue == q && b.taken == nil) }) {
				left = append(left, cmp.Or(c.name, "messages")+" in "+q.table)
			}
		}
	}
	if len(left) > 0 {
		w.comment("Left out, since nothing ties them to this flow: %s.", listed(left))
	}
	if len(w.bindings) == 0 {
		return
	}
	w.under("queues:", func() {
		for _, b := range w.bindings {
			w.under("- type: "+b.kind, func() {
				w.block(strings.Join(b.options, "\n"))
				w.queueZone(b)
				w.messages(&b)
				w.fields(b)
				w.liveQueue(b, replay)
			})
		}
	})
}

// queueZone notices a Symfony that writes UTC beside an application that does not.
func (w *writer) queueZone(b binding) {
	stamped := slices.DeleteFunc(slices.Clone(b.sample.Messages), func(m *sample.Message) bool { return m.Stamped.IsZero() })
	off := func(zone *time.Location) bool {
		return slices.ContainsFunc(stamped, func(m *sample.Message) bool { return m.Shift(zone) != 0 })
	}
	if w.zone != nil && off(w.zone) && !off(time.UTC) {
		w.set("timezone", "UTC", "The messages' stamps show that this table's dates are in UTC.")
	}
}

func (w *writer) messages(b *binding) {
	var types []string
	for _, c := range b.taken {
		types = append(types, c.name)
	}
	switch {
	case slices.Contains(types, ""):
	case len(types) > 0:
		w.line("messages: %s", sequence(types))
	case len(b.classes) == 1 && b.classes[0].name == "":
		b.taken = b.classes
	default:
		q := Question{Title: "Which message makes the payment?", Example: `App\Message\ChargeOrder`,
			Help: "The class or kind of this flow's messages. The queue is empty, so none could be seen."}
		for _, c := range b.classes {
			types = append(types, c.name)
		}
		if len(types) > 0 {
			q.Help = "The class or kind of this flow's messages. The queue holds: " + listed(types) + "."
		}
		if i := slices.Index(types, w.answer("messages", q)); i >= 0 {
			b.taken = b.classes[i : i+1]
			b.fields = b.classes[i].byName()
		}
	}
}

func (w *writer) fields(b binding) {
	var paths []string
	for _, c := range b.taken {
		paths = append(paths, c.paths()...)
	}
	if b.confirmed {
		w.comment("Found by comparing sample messages with their intentions.")
	} else if b.fields["key"] != "" {
		w.comment("Guessed from their names, among: %s.", listed(paths))
	}
	w.under("fields:", func() {
		if b.fields["key"]+b.fields["match"] == "" {
			help := "The property that holds the idempotency key, as a dotted path."
			if len(paths) > 0 {
				help += " The messages have: " + listed(paths) + "."
			}
			w.answer("key", Question{Title: "Where does a message hold its key?", Example: "idempotencyKey", Help: help})
		}
		for _, name := range config.MessageFields {
			if b.fields[name] != "" {
				w.set(name, b.fields[name], "")
			}
		}
	})
}

// transports pairs each Symfony transport that the queue's messages came from with its likely queue_name.
// It is the same for all of a queue's bindings, so that they share one scan.
func (q *queue) transports() string {
	var pairs []string
	for _, transport := range origins(q.classes) {
		name := "default"
		if slices.Contains(q.waiting, transport) {
			name = transport
		}
		pairs = append(pairs, scalar(transport)+": "+scalar(name))
	}
	return "{" + cmp.Or(strings.Join(pairs, ", "), "async: default") + "}"
}

func (w *writer) liveQueue(b binding, replay bool) {
	switch b.kind {
	case "symfony":
		w.comment(`Each Doctrine transport, with its queue_name: "default", unless its DSN sets one. Leave out those on a broker.`)
		w.line("%stransports: %s", commentUnless(replay), b.transports())
	case "laravel":
		if from := origins(b.classes); b.live != "" && slices.ContainsFunc(from, func(name string) bool { return name != "database" }) {
			w.comment("Jobs came from %s. List the connections that use the database driver:", listed(from))
			w.line("# connections: [database]")
		}
	case "table":
		if !slices.Contains(b.options, "live: |") {
			w.comment("Lets reprise see that a key is already on its way:")
			w.line("# live: SELECT id, payload FROM waiting_messages")
		}
	}
}

func commentUnless(active bool) string {
	if active {
		return ""
	}
	return "# "
}

// canHandBack reports whether every queue's workers seem to read this database.
func (w *writer) canHandBack() bool {
	return len(w.bindings) > 0 && !slices.ContainsFunc(w.bindings, func(b binding) bool {
		return b.kind == "table" || (b.kind == "laravel" && (b.live == "" || slices.ContainsFunc(origins(b.taken), func(name string) bool { return name != "database" })))
	})
}

// wantsReplay needs a person's yes.
func (w *writer) wantsReplay() bool {
	if !w.canHandBack() || w.provider == "" {
		return false
	}
	help := "Only when you run reprise replay, and only what is proven safe. Answer no if the workers read a broker."
	if b := w.bindings[0]; b.kind == "symfony" {
		if len(origins(b.classes)) == 0 {
			return false
		}
		help += " Transports go to these queue_names: " + b.transports() + "."
	}
	return w.ask(Question{Name: "replay", Title: "May reprise hand failed messages back to the workers?", Help: help, Options: []string{"no", "yes"}}) == "yes"
}

func (w *writer) replay(active bool) {
	if active {
		w.line("replay: {via: queue}")
		return
	}
	w.comment("reprise sends nothing until one of these is set. Until then, what is safe to replay shows as no-command.")
	if w.canHandBack() {
		w.line("# replay: {via: queue}")
	}
	kind := ""
	if len(w.bindings) > 0 {
		kind = w.bindings[0].kind
	}
	switch kind {
	case "symfony":
		w.line(`# replay: {via: command, command: [bin/console, "messenger:failed:retry", "{id}", --force]}`)
	case "laravel":
		w.line(`# replay: {via: command, command: [php, artisan, "queue:retry", "{uuid}"]}`)
	default:
		w.line(`# replay: {via: http, url: "https://shop.internal/payments"}`)
	}
}
