package symfony

import (
	"errors"
	"strings"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/amqpqueue"
	"github.com/reprise/reprise/internal/queues/phpser"
)

// With a dead-letter exchange, RabbitMQ keeps a copy of each try that a Messenger worker rejects.
// This file lets "type: rabbitmq" read those copies.

// IsEnvelope reports whether one of Messenger's two serializers wrote a message.
func IsEnvelope(m amqpqueue.Message) bool {
	for name := range m.Headers {
		if IsStampHeader(name) {
			return true
		}
	}
	return isSerializedByPHP(m.Body)
}

// IsStampHeader reports whether a header holds stamps.
func IsStampHeader(name string) bool { return strings.HasPrefix(name, stampHeader) }

// DeadLetterReader decodes one stream of messages.
type DeadLetterReader struct{ document *phpser.Document }

// NewDeadLetterReader returns a reader whose payloads are valid until its next Read.
func NewDeadLetterReader() DeadLetterReader { return DeadLetterReader{new(phpser.Document)} }

// Read fills a row from a message for which IsEnvelope is true. It returns why that cannot be decoded.
func (r DeadLetterReader) Read(row *queues.Row, m amqpqueue.Message) error {
	opened, class, err := openUnwrapped(r.document, encodedOfMessage(m))
	row.Type = class
	if err != nil {
		return err
	}
	row.Payload = opened
	opened.report(row)
	// A copy goes back as it is. With the failure stamp on it, Messenger would not keep its next failure.
	if _, err := opened.origin(); !errors.Is(err, errNoStamp) && !errors.Is(err, errSigned) {
		row.CannotRequeue = `it comes from a failure transport; use "type: symfony", with that transport's DSN as "failed"`
	}
	return nil
}
