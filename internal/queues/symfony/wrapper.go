package symfony

import (
	"fmt"
	"iter"
	"strings"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/phpser"
)

// From Symfony 8.1, a worker that cannot decode a message wraps its body and headers in this exception, which then
// fails like any message. A worker that gets the wrapper decodes the original again, and adds the wrapper's stamps.
const (
	decodingFailure = `Symfony\Component\Messenger\Exception\MessageDecodingFailedException`
	encodedEnvelope = "encodedEnvelope"
)

// encodedRow is a row with only a body and headers.
func encodedRow(body, headers []byte) queues.Original {
	if len(headers) == 0 {
		headers = []byte("[]")
	}
	return queues.Original{{Name: "body", Value: body}, {Name: "headers", Value: headers}}
}

// openUnwrapped is openEnvelope, but reads a wrapper as the message inside it.
func openUnwrapped(document *phpser.Document, row queues.Original) (envelope, string, error) {
	outer, class, err := openEnvelope(document, row)
	if err != nil || class != decodingFailure {
		return outer, class, err
	}
	inner, class, err := openEnvelope(new(phpser.Document), outer.wrapped())
	if err != nil {
		return nil, class, fmt.Errorf("in the message that Symfony could not decode, %w", err)
	}
	return wrapper{envelope: outer, inner: inner}, class, nil
}

// wrapper has the content of the inner message. It is the outer one that goes back to the workers.
type wrapper struct {
	envelope
	inner envelope
}

// Field prefers the wrapper's stamps, which are the later ones.
func (w wrapper) Field(path string) (string, bool) {
	if strings.HasPrefix(path, stampPath) {
		if value, found := w.envelope.Field(path); found {
			return value, true
		}
	}
	return w.inner.Field(path)
}

func (w wrapper) Members(path string) []string { return w.inner.Members(path) }

func (w wrapper) Fields() iter.Seq2[string, string] { return w.inner.Fields() }

func (w wrapper) Command() []byte { return w.inner.Command() }

// report keeps the tries that the message had before it stopped decoding: one of them may have reached the provider.
func (w wrapper) report(row *queues.Row) {
	var earlier queues.Row
	w.inner.report(&earlier)
	w.envelope.report(row)
	row.Errors = append(earlier.Errors, row.Errors...)
	row.Handled = row.Handled || earlier.Handled
	if len(earlier.Errors) > 0 {
		row.Tries += earlier.Tries
	}
}
