package preview

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
)

// record is a queue row that belongs to a flow.
type record struct {
	dossier.Message
	binding           *Binding
	key, scope, match string
	// decimal is an amount that waits for the intention's currency.
	decimal string
	invalid string
}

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

func newRecord(b *Binding, row *queues.Row) *record {
	r := &record{binding: b, invalid: row.Invalid, Message: dossier.Message{
		Queue: b.Name, ID: row.ID, Type: row.Type, Place: row.Place, FailedAt: row.FailedAt, Tries: row.Tries, Size: row.Size,
		Undecodable: row.Undecodable, CannotRequeue: row.CannotRequeue, Handled: row.Handled, Errors: row.Errors,
	}}
	for i, text := range r.Errors {
		r.Errors[i] = dossier.Excerpt(text, b.Flow.Policy.IsIndeterminate)
	}
	if row.Payload == nil {
		r.Undecodable = cmp.Or(r.Undecodable, "it has no payload")
		return r
	}
	r.HasCommand = b.Flow.Policy.ViaHTTP && row.Payload.Command() != nil
	r.readFields(row.Payload)
	return r
}

func (r *record) readFields(payload queues.Payload) {
	fields := r.binding.Fields
	read := func(name string, required bool) string {
		path, mapped := fields[name]
		if !mapped {
			return ""
		}
		value, _ := payload.Field(path)
		switch {
		case !dossier.Storable(value):
			r.refuse(fmt.Sprintf("the message's %s is binary or longer than %d bytes", name, dossier.MaxNameBytes))
			return ""
		case value == "" && required:
			r.refuse(fmt.Sprintf("the message has no %s at %q", name, path))
		}
		return value
	}
	r.key = read("key", fields["match"] == "")
	r.match = read("match", r.key == "")
	r.scope = read("scope", true)
	r.Params = dossier.Params{
		Reference: read("reference", true), Account: read("account", false), Fingerprint: read("fingerprint", true),
		CorrelationID: read("correlation_id", false), Aggregate: read("aggregate", true),
	}
	r.decimal = read("amount_decimal", true)
	var err error
	if minor, currency := read("amount_minor", true), read("currency", true); minor != "" {
		r.Amount, err = dossier.ParseMinor(minor, currency)
	} else {
		r.Amount.Currency, err = dossier.ParseCurrency(currency)
	}
	if err != nil {
		r.refuse("the message's " + err.Error())
	}
	if text := read("sequence", true); text != "" {
		r.Sequence, err = strconv.ParseInt(text, 10, 64)
		r.HasSequence = err == nil
		if err != nil {
			r.refuse(fmt.Sprintf("the message's sequence %q is not a whole number", text))
		}
	}
}

func (r *record) refuse(why string) { r.invalid = cmp.Or(r.invalid, why) }
