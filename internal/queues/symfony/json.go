package symfony

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
)

// stampHeader starts the name of each header that holds one class's stamps, as JSON inside a string.
const stampHeader = "X-Message-Stamp-"

// jsonEnvelope is what the Symfony Serializer writes: the message as the body, and the rest as headers.
type jsonEnvelope struct {
	stamped[jsondoc.Value]
	body    []byte
	headers jsondoc.Value
}

func openJSON(body []byte, headers jsondoc.Value) (envelope, string, error) {
	e := &jsonEnvelope{body: body, headers: headers}
	var class string
	var err error
	byClass := map[string]jsondoc.Value{}
	for name, header := range headers.Members() {
		if stamp, ok := strings.CutPrefix(name, stampHeader); ok && err == nil {
			byClass[stamp], err = jsondoc.Parse(header.Bytes())
			if err != nil {
				err = fmt.Errorf("in a stamp's header, %w", err)
			}
		}
		switch name {
		case "type":
			class, _ = header.Text()
		case signatureHeader:
			e.signed = true
		}
	}
	if err != nil {
		return nil, class, err
	}
	e.message, err = jsondoc.Parse(body)
	if err != nil {
		return nil, class, fmt.Errorf("in the body, %w", err)
	}
	e.stamps = func(class string) jsondoc.Value { return byClass[class] }
	e.classes = maps.All(byClass)
	e.date = jsonDate
	return e, class, nil
}

// Command is the body.
func (e *jsonEnvelope) Command() []byte { return e.body }

func (e *jsonEnvelope) withoutFailureStamp(row queues.Original) (queues.Original, error) {
	return sqlqueue.With(row, "headers", e.headers.Without(stampHeader+failureStamp)), nil
}

func (e *jsonEnvelope) wrapped() queues.Original {
	encoded := e.message.Get(encodedEnvelope)
	return encodedRow(encoded.Get("body").Bytes(), encoded.Get("headers").Raw())
}

func jsonDate(value jsondoc.Value) time.Time {
	text, _ := value.Text()
	date, _ := time.Parse(time.RFC3339, text)
	return date
}
