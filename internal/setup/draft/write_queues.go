package draft

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/queues"
)

// binding is one entry under "queues": the classes of a queue that hold their fields in the same places.
type binding struct {
	*queue
	// taken is nil while it is not known which classes are the flow's.
	taken  []*class
	fields map[string]string
	// confirmed says that the fields were found by comparing messages with their intentions.
	confirmed bool
}

// bind chooses the flow's messages: those that point to its intentions or, failing that, a guess.
func (s *Survey) bind() []binding {
	bindings := s.linkedBindings()
	if len(bindings) > 0 || len(s.queues) == 0 {
		return bindings
	}
	fullest := slices.MaxFunc(s.queues, func(a, b *queue) int { return cmp.Compare(a.sample.Failed, b.sample.Failed) })
	var likely []*class
	for _, c := range fullest.classes {
		mayCharge := c.name == "" || readsAsCharge(c.shortName())
		if mayCharge && s.guessFields(c)["key"] != "" {
			likely = append(likely, c)
		}
	}
	if len(likely) != 1 {
		return []binding{{queue: fullest}}
	}
	return []binding{{queue: fullest, taken: likely, fields: s.guessFields(likely[0])}}
}

// guessFields goes by names. With no intentions to give it a key, a message that has none is known by its order.
func (s *Survey) guessFields(c *class) map[string]string {
	fields := c.guessFields()
	if s.store == nil && !bystanders.Match(c.shortName()) {
		fields["key"] = cmp.Or(fields["key"], fields["reference"])
	}
	return fields
}

func (s *Survey) linkedBindings() []binding {
	if s.store == nil {
		return nil
	}
	return s.bindClasses(func(c *class) map[string]string { return s.store.links[c] })
}

// bindClasses binds each class for which fieldsOf gives fields.
func (s *Survey) bindClasses(fieldsOf func(*class) map[string]string) []binding {
	var bindings []binding
	for _, q := range s.queues {
		for _, c := range q.classes {
			fields := fieldsOf(c)
			if fields == nil {
				continue
			}
			i := slices.IndexFunc(bindings, func(b binding) bool { return b.queue == q && maps.Equal(b.fields, fields) })
			if i >= 0 {
				bindings[i].taken = append(bindings[i].taken, c)
			} else {
				bindings = append(bindings, binding{queue: q, taken: []*class{c}, fields: fields, confirmed: true})
			}
		}
	}
	return bindings
}

func (b binding) seenOrigins() queues.SeenOrigins {
	return queues.SeenOrigins{InQueue: origins(b.classes), InFlow: origins(b.taken)}
}

func (b binding) handBack() queues.HandBack {
	if b.HandBack == nil {
		return queues.HandBack{}
	}
	return b.HandBack(b.seenOrigins())
}

// leftOut names the classes that no binding takes, or may still take.
func (w *writer) leftOut() []string {
	var names []string
	for _, q := range w.queues {
		for _, c := range q.classes {
			takes := func(b binding) bool { return slices.Contains(b.taken, c) || (b.queue == q && b.taken == nil) }
			if !slices.ContainsFunc(w.bindings, takes) {
				names = append(names, cmp.Or(c.name, "messages")+" in "+q.Table)
			}
		}
	}
	return names
}

func (w *writer) queueList(replays bool) {
	if left := w.leftOut(); len(left) > 0 {
		w.Comment("Left out, since nothing ties them to this flow: %s.", form.Listed(left))
	}
	if len(w.bindings) == 0 {
		w.brokerExamples()
		return
	}
	w.Under("queues:", func() {
		for _, b := range w.bindings {
			w.queueEntry(b.queue, func() {
				w.queueZone(b)
				w.messages(&b)
				w.fields(b)
				if b.WriteLive != nil {
					b.WriteLive(&w.Page, b.seenOrigins(), replays)
				}
			})
		}
	})
}

// queueEntry writes a queue's type and options, then calls rest.
func (w *writer) queueEntry(q *queue, rest func()) {
	if q.recipe != nil {
		w.Comment("%s. %s", q.recipe.Title, q.recipe.Queue.Note)
	}
	w.Under("- type: "+q.kind.Name, func() {
		if q.recipe != nil && q.recipe.Queue.Timezone != "" {
			w.Set("timezone", q.recipe.Queue.Timezone, "")
		}
		w.Lines(strings.Join(q.Options, "\n"))
		rest()
	})
}

// brokerExamples shows the queues that are in no table, since the database cannot tell of them.
func (w *writer) brokerExamples() {
	var examples []string
	for _, kind := range w.adapters.Queues {
		if kind.Example != "" {
			examples = append(examples, "#   - "+kind.Example)
		}
	}
	if len(examples) > 0 {
		w.Comment("No failure queue is in this database. If yours is in a broker, start from one of these:")
		w.Line("# queues:")
		w.Lines(strings.Join(examples, "\n"))
	}
}

// queueZone notices a queue that is written in UTC beside an application that is not.
func (w *writer) queueZone(b binding) {
	fits := func(zone *time.Location) bool {
		for _, m := range b.sample.Messages {
			if !m.Stamped.IsZero() && m.Shift(zone) != 0 {
				return false
			}
		}
		return true
	}
	if w.zone != nil && !fits(w.zone) && fits(time.UTC) {
		w.Set("timezone", "UTC", "The messages' stamps show that this table's dates are in UTC.")
	}
}

func classNames(classes []*class) []string {
	var names []string
	for _, c := range classes {
		names = append(names, c.name)
	}
	return names
}

// messages writes which types are the flow's, and asks when that is not known.
func (w *writer) messages(b *binding) {
	taken := classNames(b.taken)
	present := classNames(b.classes)
	switch {
	case slices.Contains(taken, ""):
		// Messages with no type cannot be listed, so the flow takes them all.
	case len(taken) > 0:
		w.Line("messages: %s", form.Sequence(taken))
	case slices.Equal(present, []string{""}):
		b.taken = b.classes
	default:
		seen := "The queue is empty, so none could be seen."
		if len(present) > 0 {
			seen = "The queue holds: " + form.Listed(present) + "."
		}
		answer := w.Answer("messages", form.Question{
			Title:   "Which message makes the payment?",
			Help:    "The class or kind of this flow's messages. " + seen,
			Example: `App\Message\ChargeOrder`,
		})
		if i := slices.Index(present, answer); i >= 0 {
			b.taken = b.classes[i : i+1]
			b.fields = w.guessFields(b.classes[i])
		}
	}
}

func (w *writer) fields(b binding) {
	var paths []string
	for _, c := range b.taken {
		paths = append(paths, c.paths()...)
	}
	if b.confirmed {
		w.Comment("Found by comparing sample messages with their intentions.")
	} else if b.fields["key"] != "" {
		w.Comment("Guessed from their names, among: %s.", form.Listed(paths))
	}
	w.Under("fields:", func() {
		if b.fields["key"] == "" && b.fields["match"] == "" {
			help := "The property that holds the idempotency key, as a dotted path."
			if len(paths) > 0 {
				help += " The messages have: " + form.Listed(paths) + "."
			}
			w.Answer("key", form.Question{Title: "Where does a message hold its key?", Help: help,
				Example: "idempotencyKey"})
		}
		for _, name := range config.MessageFields {
			if b.fields[name] != "" {
				w.Set(name, b.fields[name], "")
			}
		}
	})
}
