package kit

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strconv"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

const messageColumns = `position, id, source, topic, state, attempts, error, updated_at,
	coalesce(convert_to(payload::text, 'UTF8'),
		(SELECT body FROM reprise_kit.webhooks w WHERE o.source <> '' AND w.id = o.id)) AS body`

// QueueReader shows the outbox as a queue whose worker is the relay: pending events are live
// messages, and those that it gave up on are failed ones.
// A message's type is the name of its flow.
type QueueReader struct{ db sqldb.Querier }

// Name implements queues.Reader.
func (*QueueReader) Name() string { return OutboxTable }

// Scan implements queues.Reader.
func (r *QueueReader) Scan(ctx context.Context, visit func(*queues.Row) error) error {
	return r.read(ctx, "TRUE", nil, func(row *queues.Row, _ queues.Original) error { return visit(row) })
}

// List implements queues.Reader.
func (r *QueueReader) List(ctx context.Context, visit func(queues.Ref)) error {
	return r.list(ctx, "TRUE", visit)
}

// ListLive implements queues.Reader.
func (r *QueueReader) ListLive(ctx context.Context, visit func(queues.Ref)) error {
	return r.list(ctx, "state = 'pending'", visit)
}

func (r *QueueReader) list(ctx context.Context, condition string, visit func(queues.Ref)) error {
	return r.query(ctx, "position, state, attempts", condition, nil, func(row sqldb.Row) error {
		visit(refOf(originalOf(row)))
		return nil
	})
}

// Load implements queues.Reader.
func (r *QueueReader) Load(ctx context.Context, ids []string, visit func(*queues.Row, queues.Original) error) error {
	condition, list := sqldb.Postgres.Among(sqldb.Column{Name: "position", Kind: sqldb.KindInteger}, "ids", ids)
	return r.read(ctx, condition, sqldb.Args{"ids": list}, visit)
}

func (r *QueueReader) read(
	ctx context.Context, condition string, args sqldb.Args, visit func(*queues.Row, queues.Original) error,
) error {
	return r.query(ctx, messageColumns, condition, args, func(raw sqldb.Row) error {
		original := originalOf(raw)
		row, err := r.Decode(original)
		if err != nil {
			return err
		}
		return visit(row, original)
	})
}

func (r *QueueReader) query(
	ctx context.Context, columns, condition string, args sqldb.Args, visit func(sqldb.Row) error,
) error {
	statement := "SELECT " + columns + " FROM reprise_kit.outbox o WHERE state IN ('pending', 'failed') AND " + condition
	err := r.db.Query(ctx, statement, args, visit)
	if sqldb.Rejected(err) {
		return config.Block{}.Errorf(`the outbox cannot be read: %v; `+
			`install it with "reprise migrate --kit", or grant SELECT`, err)
	}
	return err
}

func refOf(original queues.Original) queues.Ref {
	ref := queues.Ref{ID: string(original.Get("position"))}
	switch {
	case string(original.Get("state")) != "pending":
		ref.Place = dossier.InFailureQueue
	case string(original.Get("attempts")) == "0":
		ref.Place = dossier.InLiveQueue
	default:
		ref.Place = dossier.WithWorker
	}
	return ref
}

func originalOf(row sqldb.Row) queues.Original {
	original := make(queues.Original, len(row.Columns))
	for i, column := range row.Columns {
		binary := column.Kind == sqldb.KindBytes
		original[i] = queues.Cell{Name: column.Name, Value: slices.Clone(row.Values[i]), Binary: binary}
	}
	return original
}

// Decode implements queues.Reader.
func (r *QueueReader) Decode(original queues.Original) (*queues.Row, error) {
	attempts, err := strconv.ParseInt(string(original.Get("attempts")), 10, 32)
	if err != nil {
		return nil, errors.New("the message is not a row of the outbox")
	}
	row := &queues.Row{Ref: refOf(original), Type: config.OutboxFlow, Tries: int32(attempts), Payload: message(original)}
	if len(original.Get("source")) > 0 {
		row.Type = config.WebhooksFlow
	}
	if row.Place == dossier.InFailureQueue {
		row.Errors = []string{dossier.CleanError(string(original.Get("error")))}
		row.FailedAt, _, err = sqldb.ParseTime(string(original.Get("updated_at")), nil)
		if err != nil {
			row.Invalid = "updated_at: " + err.Error()
		}
	}
	if original.Get("body") == nil {
		row.Undecodable = "its body has been erased"
		row.Payload = nil
	}
	return row, nil
}

// message is the payload of an event: a few of its row's columns.
type message queues.Original

var messageFields = []string{"id", "source", "topic", "body"}

func (m message) Field(path string) (string, bool) {
	if !slices.Contains(messageFields, path) {
		return "", false
	}
	return string(queues.Original(m).Get(path)), true
}

func (m message) Members(path string) []string {
	if path != "" {
		return nil
	}
	return slices.Clone(messageFields)
}

func (m message) Fields() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, name := range messageFields {
			if value, _ := m.Field(name); !yield(name, value) {
				return
			}
		}
	}
}

func (m message) Command() []byte { return queues.Original(m).Get("body") }
