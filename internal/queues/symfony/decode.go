package symfony

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/queues/phpser"
	"github.com/reprise/reprise/internal/queues/redisqueue"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

const (
	ownStamps       = `Symfony\Component\Messenger\Stamp\`
	failureStamp    = ownStamps + "SentToFailureTransportStamp"
	redeliveryStamp = ownStamps + "RedeliveryStamp"
	errorStamp      = ownStamps + "ErrorDetailsStamp"
	handledStamp    = ownStamps + "HandledStamp"

	signatureHeader = "Body-Sign"
	stampPath       = "stamp:"
	// maxCauses bounds the chain of previous exceptions, which a reference can make endless.
	maxCauses = 10
)

var (
	errSigned  = errors.New(`the message is signed, so it cannot be edited; use "via: command"`)
	errNoStamp = errors.New("the message does not say from which transport it came")
)

// envelope is a message with its stamps, from either serializer.
type envelope interface {
	queues.Payload
	// report fills in what the stamps say about the message's failures.
	report(row *queues.Row)
	// origin names the transport on which the message failed, or says why its failure stamp must stay.
	origin() (string, error)
	// wrapped gives the body and headers of the message that a decoding failure carries, or nil.
	wrapped() queues.Original
	// withoutFailureStamp returns the row with that stamp removed.
	withoutFailureStamp(row queues.Original) (queues.Original, error)
}

// openEnvelope reads a row. It returns the message's class whenever that can be told, even with an error.
func openEnvelope(document *phpser.Document, row queues.Original) (opened envelope, class string, err error) {
	headers, err := jsondoc.Parse(row.Get("headers"))
	body := row.Get("body")
	if isSerializedByPHP(body) {
		return openPHP(document, body, headers)
	}
	if err != nil {
		return nil, "", fmt.Errorf("in the headers, %w", err)
	}
	return openJSON(body, headers)
}

func isSerializedByPHP(body []byte) bool {
	// The second prefix is the first in base64.
	return bytes.HasPrefix(body, []byte("O:")) || bytes.HasPrefix(body, []byte("Tzo"))
}

func (q *queue) newDecoder() queues.Decoder {
	document := new(phpser.Document)
	return func(row *queues.Row, original queues.Original) error {
		inRedis := redisqueue.InRedis(original)
		letter, collected := queues.LetterOf(original)
		if !inRedis && !collected {
			row.HeldSince = q.heldSince(original)
			if err := sqlqueue.ReadFailedAt(row, original, "created_at", q.zone, q.block); err != nil {
				return err
			}
		}
		if err := q.readEnvelope(document, row, original); err != nil {
			row.Undecodable = err.Error()
		}
		if inRedis && row.Failed() {
			row.FailedAt = failedInStream(row.FailedAt, original)
		}
		if collected {
			row.FailedAt = failedBefore(letter.CollectedAt.UTC(), row.FailedAt)
		}
		return nil
	}
}

// readEnvelope fills a row from its body and headers. It returns why they cannot be decoded.
func (q *queue) readEnvelope(document *phpser.Document, row *queues.Row, original queues.Original) error {
	encoded, err := encodedOf(original)
	if err != nil {
		return err
	}
	opened, class, err := openUnwrapped(document, encoded)
	row.Type = class
	if err != nil {
		return err
	}
	row.Payload = opened
	opened.report(row)
	if _, err := q.destination(opened); err != nil && row.Failed() {
		row.CannotRequeue = err.Error()
	}
	return nil
}

// heldSince is when "messenger:consume failed" took a row of a failure transport, or else zero.
func (q *queue) heldSince(row queues.Original) time.Time {
	delivered := row.Get("delivered_at")
	if delivered == nil || !slices.Contains(q.failedNames, string(row.Get("queue_name"))) {
		return time.Time{}
	}
	_, latest, _ := sqldb.ParseTime(string(delivered), q.zone)
	return latest
}

// destination is where a message goes back. The stamp names a transport, which is not the same as a queue_name.
func (q *queue) destination(opened envelope) (transport, error) {
	name, err := opened.origin()
	if err != nil {
		return transport{}, err
	}
	to, mapped := q.transports[name]
	if !mapped {
		return to, fmt.Errorf(`transport %.100q is not under "transports"; add it with its queue_name or its DSN, `+
			`or use "via: command" if it is on another broker`, name)
	}
	return to, nil
}

// stamped is the part of an envelope that is the same for both serializers. V is a PHP or a JSON value.
type stamped[V queues.Node[V]] struct {
	message V
	// stamps gives the list of one class's stamps, and classes all those lists.
	stamps  func(class string) V
	classes iter.Seq2[string, V]
	// date reads a DateTime, and gives the zero time when it cannot.
	date   func(V) time.Time
	signed bool
}

// Field reads the message, or with "stamp:Class.path" the last stamp of a class.
func (s *stamped[V]) Field(path string) (string, bool) {
	if rest, ok := strings.CutPrefix(path, stampPath); ok {
		class, path, _ := strings.Cut(rest, ".")
		return queues.At(queues.Last(s.stamps(strings.TrimPrefix(class, `\`))), path).Text()
	}
	return queues.At(s.message, path).Text()
}

// Members names what is at a path of the message.
func (s *stamped[V]) Members(path string) []string { return queues.MemberNames(s.message, path) }

// Fields yields the message's scalars, then those of the application's own stamps.
func (s *stamped[V]) Fields() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if !queues.Scalars(s.message, "", yield) {
			return
		}
		for class, list := range s.classes {
			if !strings.HasPrefix(class, `Symfony\`) && !queues.Scalars(queues.Last(list), stampPath+class+".", yield) {
				return
			}
		}
	}
}

func (s *stamped[V]) report(row *queues.Row) {
	row.Handled = queues.Last(s.stamps(handledStamp)).Exists()
	for stamp := range s.stamps(errorStamp).Items() {
		chain := []string{queues.TextOf(stamp, "exceptionClass") + ": " + queues.TextOf(stamp, "exceptionMessage")}
		// An application often wraps the provider's own error, which is the one that patterns name.
		cause := stamp.Get("flattenException").Get("previous")
		for cause.Exists() && len(chain) < maxCauses {
			chain = append(chain, queues.TextOf(cause, "class")+": "+queues.TextOf(cause, "message"))
			cause = cause.Get("previous")
		}
		row.Errors = append(row.Errors, queues.Causes(chain))
	}
	var last V
	for stamp := range s.stamps(redeliveryStamp).Items() {
		last = stamp
		row.Tries++
	}
	if !row.Failed() {
		return
	}
	row.Tries = max(row.Tries, 1)
	// The stamp carries its zone, so a wrong "timezone" cannot make a failure look older than it is.
	if failedAt := s.date(last.Get("redeliveredAt")); failedAt.After(row.FailedAt) {
		row.FailedAt = failedAt.UTC()
	}
}

func (s *stamped[V]) origin() (string, error) {
	transport, found := queues.Last(s.stamps(failureStamp)).Get("originalReceiverName").Text()
	switch {
	case s.signed:
		return "", errSigned
	case !found:
		return "", errNoStamp
	}
	return transport, nil
}
