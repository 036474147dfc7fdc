package table

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/queues/sqlqueue"
	"github.com/reprise/reprise/internal/sqldb"
)

const (
	columnPath = "column:"
	noRequeue  = `the queue has no "requeue" statement; add one, or use "via: http" or "via: command"`
)

var firstTable = regexp.MustCompile("(?i)\\bFROM\\s+([\\w.\"`]+)")

// queryName names a query after the first table that it reads.
func queryName(query string) string {
	if match := firstTable.FindStringSubmatch(query); match != nil {
		return strings.NewReplacer(`"`, "", "`", "").Replace(match[1])
	}
	return "query"
}

func (q *queue) decode(row *queues.Row, original queues.Original) error {
	columns := Columns{ID: "id", Payload: "payload", Type: "type"}
	if row.Place == dossier.InFailureQueue {
		columns = q.options.Columns
		row.Tries = 1
		if text := original.Get(columns.Error); len(text) > 0 {
			row.Errors = []string{string(text)}
		}
		if len(q.options.Requeue) == 0 {
			row.CannotRequeue = noRequeue
		}
	} else if runAt := original.Get("run_at"); len(runAt) > 0 {
		// A date that cannot be read leaves the message in flight, which is the cautious reading.
		row.RunsAt, _, _ = sqldb.ParseTime(string(runAt), q.zone)
	}
	row.Type = string(original.Get(columns.Type))
	body := original.Get(columns.Payload)
	root, err := jsondoc.Parse(body)
	if err != nil {
		row.Undecodable = err.Error()
	}
	row.Payload = payload{jsondoc.Payload{Root: root, Body: body}, original, columns}
	return sqlqueue.ReadFailedAt(row, original, columns.FailedAt, q.zone, q.block)
}

// payload is the JSON document. "column:name" reads another column of the row, and "globalid:Model" a record's id.
type payload struct {
	jsondoc.Payload
	row     queues.Original
	columns Columns
}

func (p payload) Field(path string) (string, bool) {
	if name, ok := strings.CutPrefix(path, columnPath); ok {
		value := p.row.Get(name)
		return string(value), value != nil
	}
	if wanted, ok := strings.CutPrefix(path, globalIDPath); ok {
		id, found := p.records()[wanted]
		return id, found
	}
	return p.Payload.Field(path)
}

// Fields leaves out the columns that describe the failure rather than the message.
func (p payload) Fields() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if !queues.Scalars(p.Root, "", yield) {
			return
		}
		records := p.records()
		for _, model := range slices.Sorted(maps.Keys(records)) {
			if !yield(globalIDPath+model, records[model]) {
				return
			}
		}
		for _, cell := range p.row {
			switch cell.Name {
			case p.columns.ID, p.columns.Payload, p.columns.Error, p.columns.FailedAt, p.columns.Type:
			default:
				if cell.Value != nil && !cell.Binary && !yield(columnPath+cell.Name, string(cell.Value)) {
					return
				}
			}
		}
	}
}
