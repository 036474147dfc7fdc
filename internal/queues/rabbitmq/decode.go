package rabbitmq

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/amqpqueue"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/queues/symfony"
)

// The paths of fields that are outside the body.
const (
	headerPath   = "header:"
	propertyPath = "property:"
)

func (q *queue) newDecoder() queues.Decoder {
	envelopes := symfony.NewDeadLetterReader()
	return func(row *queues.Row, original queues.Original) error {
		letter, _ := queues.LetterOf(original)
		m, err := amqpqueue.Open(letter)
		row.FailedAt = m.FailedAt(letter.CollectedAt)
		switch {
		case err != nil:
		case symfony.IsEnvelope(m):
			err = envelopes.Read(row, m)
		default:
			err = readJSON(row, m)
		}
		if err != nil {
			row.Undecodable = err.Error()
			return nil //nolint:nilerr // a bad message is reported in its row
		}
		row.Payload = payload{Payload: row.Payload, outside: fieldsOutsideBody(m)}
		reportFailure(row, m)
		if _, err := q.destination(m); err != nil {
			row.CannotRequeue = cmp.Or(row.CannotRequeue, err.Error())
		}
		return nil
	}
}

func readJSON(row *queues.Row, m amqpqueue.Message) error {
	row.Type = cmp.Or(m.Type, m.TextHeaders()["type"])
	body, err := jsondoc.Parse(m.Body)
	row.Payload = jsondoc.Payload{Root: body, Body: m.Body}
	return err
}

// reportFailure adds what the broker knows of the failure, which is never the application's error.
func reportFailure(row *queues.Row, m amqpqueue.Message) {
	row.Tries = max(row.Tries, 1)
	failure, found := m.Failure()
	if found && len(row.Errors) == 0 {
		row.Errors = []string{fmt.Sprintf("dead-lettered from queue %s: %s", failure.Queue, failure.Reason)}
	}
}

func fieldsOutsideBody(m amqpqueue.Message) map[string]string {
	fields := map[string]string{}
	for name, text := range m.TextProperties() {
		if *text != "" {
			fields[propertyPath+name] = *text
		}
	}
	for name, text := range m.TextHeaders() {
		if !symfony.IsStampHeader(name) {
			fields[headerPath+name] = text
		}
	}
	return fields
}

// payload is a body, with the headers and the properties that are text.
type payload struct {
	queues.Payload
	outside map[string]string
}

func (p payload) Field(path string) (string, bool) {
	if strings.HasPrefix(path, headerPath) || strings.HasPrefix(path, propertyPath) {
		text, found := p.outside[path]
		return text, found
	}
	return p.Payload.Field(path)
}

func (p payload) Fields() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for path, text := range p.Payload.Fields() {
			if !yield(path, text) {
				return
			}
		}
		for _, path := range slices.Sorted(maps.Keys(p.outside)) {
			if !yield(path, p.outside[path]) {
				return
			}
		}
	}
}
