package symfony

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/amqpqueue"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/queues/phpser"
	"github.com/reprise/reprise/internal/queues/redisqueue"
)

// encodedOf gives a message's body and headers as a Doctrine row has them, wherever it is stored. In
// Redis they are one JSON object, which phpredis may have wrapped in a PHP string.
func encodedOf(stored queues.Original) (queues.Original, error) {
	if letter, collected := queues.LetterOf(stored); collected {
		m, err := amqpqueue.Open(letter)
		return encodedOfMessage(m), err
	}
	if !redisqueue.InRedis(stored) {
		return stored, nil
	}
	content := stored.Get("message")
	if bytes.HasPrefix(content, []byte("s:")) {
		var wrapped phpser.Document
		if err := wrapped.Parse(content, phpser.Plain); err != nil {
			return nil, err
		}
		text, _ := wrapped.Root().Text()
		content = []byte(text)
	}
	entry, err := jsondoc.Parse(content)
	if err != nil {
		return nil, err
	}
	body := entry.Get("body").Bytes()
	if body == nil {
		return nil, errors.New("the entry has no body")
	}
	return encodedRow(body, entry.Get("headers").Raw()), nil
}

// content is the reverse of encodedOf, for this stream.
func (s *stream) content(encoded queues.Original) ([]byte, error) {
	headers := encoded.Get("headers")
	if !utf8.Valid(encoded.Get("body")) || !json.Valid(headers) {
		return nil, errors.New("the message cannot be written as JSON, which its Redis transport needs")
	}
	body, err := json.Marshal(string(encoded.Get("body")))
	if err != nil {
		return nil, err
	}
	content := fmt.Appendf(nil, `{"body":%s,"headers":%s}`, body, headers)
	if s.serialized {
		content = fmt.Appendf(nil, `s:%d:"%s";`, len(content), content)
	}
	return content, nil
}

// failedInStream dates the failure of a message in Redis. stamped is the date of its last stamp, or zero.
//
// An entry's id says when it was added, but a restored entry has a new id. The stamp is then the better witness,
// though it may be cut to the second.
func failedInStream(stamped time.Time, stored queues.Original) time.Time {
	text := string(stored.Get("id"))
	if due := stored.Get("due"); due != nil {
		text = string(due) + "-0"
	}
	id, _ := parseEntryID(text)
	return failedBefore(time.UnixMilli(int64(id[0])).UTC(), stamped)
}

// failedBefore is the latest moment of a failure, given when its message was added to a store and its stamp's date.
func failedBefore(added, stamped time.Time) time.Time {
	latest := stamped
	if stamped.Nanosecond() == 0 {
		latest = stamped.Add(time.Second)
	}
	if stamped.IsZero() || added.Before(latest) {
		return added
	}
	return latest
}
