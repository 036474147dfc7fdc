package laravel

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/queues/phpser"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
)

const (
	modelIdentifier = `Illuminate\Contracts\Database\ModelIdentifier`
	payloadPath     = "payload:"
	maxCauses       = 10
)

// job is a payload: JSON around a serialized, and perhaps encrypted, object.
type job struct {
	root, data jsondoc.Value
	class      string
	retryUntil int64
	// These are missing for a job pushed as a handler's name with plain data.
	serialized []byte
	command    phpser.Value
}

// displayName finds the class in a payload that does not parse.
var displayName = regexp.MustCompile(`"displayName":"([^"]{1,500})"`)

// readJob reads the JSON alone. The job has its class, if that can be told, even with an error.
func readJob(payload []byte) (*job, error) {
	root, err := jsondoc.Parse(payload)
	j := &job{root: root}
	if err != nil {
		if match := displayName.FindSubmatch(payload[:min(len(payload), 1000)]); match != nil {
			j.class = strings.ReplaceAll(string(match[1]), `\\`, `\`)
		}
		return j, err
	}
	namesHandler := false
	for name, member := range root.Members() {
		switch name {
		case "job":
			namesHandler = member.Exists()
		case "data":
			j.data = member
		case "displayName":
			j.class, _ = member.Text()
		case "retryUntil":
			text, _ := member.Text()
			j.retryUntil, _ = strconv.ParseInt(text, 10, 64)
		}
	}
	var name string
	for key, member := range j.data.Members() {
		switch key {
		case "commandName":
			name, _ = member.Text()
		case "command":
			j.serialized = member.Bytes()
		}
	}
	if name == "" {
		j.serialized = nil
	}
	// A job may choose its display name; a listener or a mail is known by nothing else.
	if name != "" && (j.class == "" || !strings.HasPrefix(name, `Illuminate\`)) {
		j.class = name
	}
	if !namesHandler {
		return j, errors.New("the payload is not a Laravel job")
	}
	return j, nil
}

// openCommand parses the serialized object, after decrypting it if need be.
func (j *job) openCommand(document *phpser.Document, keys [][]byte) error {
	command := j.serialized
	if command == nil {
		return nil
	}
	// An encrypted command is JSON in base64, and what it hides was serialized a second time.
	if bytes.HasPrefix(command, []byte("eyJ")) {
		plain, err := decrypt(command, keys)
		if err != nil {
			return err
		}
		if err := document.Parse(plain, phpser.Plain); err != nil {
			return err
		}
		inner, _ := document.Root().Text()
		command = []byte(inner)
	}
	if err := document.Parse(command, phpser.Plain); err != nil {
		return err
	}
	j.command = document.Root()
	return nil
}

// Field reads the job's properties, or with "payload:name" the JSON around them. A model gives its id.
func (j *job) Field(path string) (string, bool) {
	if rest, ok := strings.CutPrefix(path, payloadPath); ok {
		return queues.At(j.root, rest).Text()
	}
	if !j.command.Exists() {
		return queues.At(j.data, path).Text()
	}
	value := queues.At(j.command, path)
	if value.Class() == modelIdentifier {
		value = value.Get("id")
	}
	return value.Text()
}

// Members names what is at a path of the job's properties.
func (j *job) Members(path string) []string {
	if rest, ok := strings.CutPrefix(path, payloadPath); ok {
		return queues.MemberNames(j.root, rest)
	}
	if !j.command.Exists() {
		return queues.MemberNames(j.data, path)
	}
	return queues.MemberNames(j.command, path)
}

// batchID is "" for a job that is in no batch.
func (j *job) batchID() string { return queues.TextOf(j.command, "batchId") }

// workLeft says what would be lost with the job. The jobs chained after it exist only in its payload.
func (j *job) workLeft() string {
	switch chained := len(queues.MemberNames(j.command, "chained")); {
	case chained == 1:
		return "1 job is chained after it"
	case chained > 1:
		return strconv.Itoa(chained) + " jobs are chained after it"
	case j.batchID() != "":
		return "its batch still waits for the job"
	}
	return ""
}

// Fields yields the job's properties.
func (j *job) Fields() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if j.command.Exists() {
			queues.Scalars(j.command, "", yield)
		} else {
			queues.Scalars(j.data, "", yield)
		}
	}
}

// Command is nil: only PHP can read the job.
func (j *job) Command() []byte { return nil }

func (q *queue) newDecoder() queues.Decoder {
	document := new(phpser.Document)
	return func(row *queues.Row, original queues.Original) error {
		j, err := readJob(original.Get("payload"))
		if err == nil {
			err = j.openCommand(document, q.keys)
		}
		row.Type = j.class
		row.Payload = j
		if err != nil {
			row.Undecodable = err.Error()
		}
		if row.Place != dossier.InFailureQueue {
			attempts, _ := strconv.ParseInt(string(original.Get("attempts")), 10, 32)
			row.Tries = int32(attempts)
			return nil
		}
		// Laravel records only the last error, and no count.
		row.Errors = []string{summarize(original.Get("exception"))}
		row.Tries = 1
		row.WorkLeft = j.workLeft()
		if err := q.obstacle(original, j); err != nil {
			row.CannotRequeue = err.Error()
		}
		return sqlqueue.ReadFailedAt(row, original, "failed_at", q.zone, q.block)
	}
}

// summarize keeps each "Class: message" of an exception as PHP prints it: the first cause first,
// each with " in FILE:LINE" and a trace, and the next after "Next".
func summarize(exception []byte) string {
	var chain []string
	for part := range bytes.SplitSeq(exception, []byte("{main}\n\nNext ")) {
		head, _, traced := bytes.Cut(part, []byte("\nStack trace:\n"))
		if place := bytes.LastIndex(head, []byte(" in ")); traced && place > 0 {
			head = head[:place]
		}
		causes := chain[:min(len(chain), maxCauses-1)]
		chain = append([]string{string(head)}, causes...)
	}
	return cmp.Or(queues.Causes(chain), "no error was recorded")
}
