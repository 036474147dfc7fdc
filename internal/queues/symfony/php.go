package symfony

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/queues/phpser"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

// phpEnvelope is what PhpSerializer writes: addslashes(serialize($envelope)), in base64 if that is not UTF-8.
type phpEnvelope struct {
	stamped[phpser.Value]
	byClass phpser.Value
	base64  bool
}

// messageClass finds the class in an envelope that does not parse.
var messageClass = regexp.MustCompile(`^Envelope\\0message\\";O:\d+:\\"([^"]{1,500})\\"`)

func openPHP(document *phpser.Document, body []byte, headers jsondoc.Value) (envelope, string, error) {
	e := &phpEnvelope{base64: body[0] != 'O'}
	var err error
	if e.base64 {
		body, err = base64.StdEncoding.AppendDecode(nil, body)
		if err != nil {
			err = errors.New("the body's base64 is damaged")
		}
	}
	if err == nil {
		err = document.Parse(body, phpser.Slashed)
	}
	if err != nil {
		return nil, classOfDamaged(body), err
	}
	root := document.Root()
	e.byClass = root.Get("stamps")
	e.stamped = stamped[phpser.Value]{
		message: root.Get("message"), stamps: e.byClass.Get, classes: e.byClass.Members(),
		date: phpDate, signed: headers.Get(signatureHeader).Exists(),
	}
	class := e.message.Class()
	if class == "" || root.Class() != `Symfony\Component\Messenger\Envelope` {
		return nil, "", errors.New("the body is not a Messenger envelope")
	}
	return e, class, nil
}

// classOfDamaged finds the message's class in an envelope that does not parse, or gives "".
func classOfDamaged(body []byte) string {
	start := max(bytes.LastIndex(body, []byte(`Envelope\0message\"`)), 0)
	match := messageClass.FindSubmatch(body[start:])
	if match == nil {
		return ""
	}
	return strings.ReplaceAll(string(match[1]), `\\`, `\`)
}

// Command is nil: only PHP can read the message.
func (e *phpEnvelope) Command() []byte { return nil }

func (e *phpEnvelope) origin() (string, error) {
	transport, err := e.stamped.origin()
	if err != nil {
		return "", err
	}
	if err := e.byClass.CanRemove(failureStamp); err != nil {
		return "", fmt.Errorf(`the failure stamp cannot be removed, because %w; use "via: command"`, err)
	}
	return transport, nil
}

func (e *phpEnvelope) withoutFailureStamp(row queues.Original) (queues.Original, error) {
	body, err := e.byClass.Without(failureStamp)
	if e.base64 {
		body = base64.StdEncoding.AppendEncode(nil, body)
	}
	return sqlqueue.With(row, "body", body), err
}

func (e *phpEnvelope) wrapped() queues.Original {
	encoded := e.message.Get(encodedEnvelope)
	headers := map[string]string{}
	for name, header := range encoded.Get("headers").Members() {
		headers[name], _ = header.Text()
	}
	asJSON, _ := json.Marshal(headers) // strings always encode
	return encodedRow([]byte(queues.TextOf(encoded, "body")), asJSON)
}

// zones caches the zones that exist, since loading one reads a file.
var zones sync.Map

// phpDate reads a serialized DateTime, whose zone is an offset or a name.
func phpDate(value phpser.Value) time.Time {
	wall := queues.TextOf(value, "date")
	name := queues.TextOf(value, "timezone")
	var zone *time.Location
	if strings.HasPrefix(name, "+") || strings.HasPrefix(name, "-") {
		wall += name
	} else {
		zone = zoneNamed(name)
	}
	_, latest, _ := sqldb.ParseTime(wall, zone)
	return latest
}

// zoneNamed gives nil for a name that is no zone.
func zoneNamed(name string) *time.Location {
	if cached, ok := zones.Load(name); ok {
		return cached.(*time.Location)
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	zones.Store(name, zone)
	return zone
}
