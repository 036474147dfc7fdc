package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/join"
	"github.com/reprise/reprise/internal/queues"
)

// Takes reports whether a message of this type belongs to the binding. PHP's class names ignore case.
func (b *Binding) Takes(messageType string) bool {
	return len(b.Messages) == 0 || slices.ContainsFunc(b.Messages, func(name string) bool {
		return strings.EqualFold(strings.TrimPrefix(name, `\`), strings.TrimPrefix(messageType, `\`))
	})
}

// route picks a row's binding: one that names its type, else one that takes any. A row that cannot
// even be typed goes to the first, so that it is seen.
func route(bindings []*Binding, row *queues.Row) *Binding {
	var fallback *Binding
	for _, binding := range bindings {
		if len(binding.Messages) > 0 && binding.Takes(row.Type) {
			return binding
		}
		if len(binding.Messages) == 0 && fallback == nil {
			fallback = binding
		}
	}
	if fallback == nil && row.Type == "" && row.Undecodable != "" {
		return bindings[0]
	}
	return fallback
}

// endDeadHold makes a failed message of a row that a worker took from the failure queue longer than stale_after
// ago. That worker is taken for dead, and what it did for a try.
func (b *Binding) endDeadHold(row *queues.Row, now time.Time) {
	if row.HeldSince.IsZero() || now.Sub(row.HeldSince) < b.Flow.Policy.StaleAfter {
		return
	}
	row.Place = dossier.InFailureQueue
	row.Tries++
	if row.HeldSince.After(row.FailedAt) {
		row.FailedAt = row.HeldSince
	}
}

// readItem turns a queue's row into a message of the binding's flow, with item in place of the "*" of its paths.
// It keeps nothing of the payload but the mapped fields.
func (b *Binding) readItem(row *queues.Row, item string) *join.Message {
	m := &join.Message{Invalid: row.Invalid}
	m.Message = dossier.Message{
		Queue:         b.Name,
		ID:            row.ID,
		Type:          row.Type,
		Place:         row.Place,
		FailedAt:      row.FailedAt,
		Tries:         row.Tries,
		Size:          row.Size,
		Undecodable:   row.Undecodable,
		CannotRequeue: row.CannotRequeue,
		Handled:       row.Handled,
		WorkLeft:      row.WorkLeft,
		Errors:        row.Errors,
	}
	for i, text := range m.Errors {
		m.Errors[i] = dossier.Excerpt(text, b.Flow.Policy.IsIndeterminate)
	}
	if row.Payload == nil {
		m.Undecodable = cmp.Or(m.Undecodable, "it has no payload")
		return m
	}
	m.HasCommand = b.Flow.Policy.ViaHTTP && row.Payload.Command() != nil
	fieldReader{paths: b.Fields, item: item, payload: row.Payload, message: m}.readAll()
	return m
}

// fieldReader copies the mapped fields of a payload into its message, and notes there what is wrong with them.
type fieldReader struct {
	paths   map[string]string
	item    string
	payload queues.Payload
	message *join.Message
}

func (r fieldReader) readAll() {
	m := r.message
	// A message needs a key or a match, and may have both.
	m.Key = r.field("key", r.paths["match"] == "")
	m.Match = r.field("match", m.Key == "")
	m.Scope = r.required("scope")
	m.Params = dossier.Params{
		Reference:     r.required("reference"),
		Account:       r.optional("account"),
		Customer:      r.optional("customer"),
		Parent:        r.optional("parent"),
		Fingerprint:   r.required("fingerprint"),
		CorrelationID: r.optional("correlation_id"),
		Aggregate:     r.required("aggregate"),
	}
	r.readAmount()
	r.readSequence()
}

func (r fieldReader) readAmount() {
	m := r.message
	m.Decimal = r.required("amount_decimal")
	minor := r.required("amount_minor")
	currency := r.required("currency")
	var err error
	if minor != "" {
		m.Amount, err = dossier.ParseMinor(minor, currency)
	} else {
		m.Amount.Currency, err = dossier.ParseCurrency(currency)
	}
	if err != nil {
		m.Distrust("the message's " + err.Error())
	}
}

func (r fieldReader) readSequence() {
	text := r.required("sequence")
	if text == "" {
		return
	}
	sequence, err := strconv.ParseInt(text, 10, 64)
	r.message.Sequence = sequence
	r.message.HasSequence = err == nil
	if err != nil {
		r.message.Distrust(fmt.Sprintf("the message's sequence %q is not a whole number", text))
	}
}

// required reads a field that must have a value if it is mapped.
func (r fieldReader) required(name string) string { return r.field(name, true) }

func (r fieldReader) optional(name string) string { return r.field(name, false) }

func (r fieldReader) field(name string, required bool) string {
	path, mapped := r.paths[name]
	if !mapped {
		return ""
	}
	path = queues.ForItem(path, r.item)
	value, _ := r.payload.Field(path)
	switch {
	case !dossier.Storable(value):
		r.message.Distrust(fmt.Sprintf("the message's %s is binary or longer than %d bytes", name, dossier.MaxNameBytes))
		return ""
	case value == "" && required:
		r.message.Distrust(fmt.Sprintf("the message has no %s at %q", name, path))
	}
	return value
}
