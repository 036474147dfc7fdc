package kit

import (
	"cmp"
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

// QueueWriter changes the state of the outbox's rows, and never removes one.
type QueueWriter struct{}

// Close abandons an event, and lets the next one of its aggregate go.
func (QueueWriter) Close(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	if err := leaveFailed(ctx, tx, "state = 'abandoned'", failed); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, wakeNext("done.position = @position"), argsOf(failed))
	return err
}

// Requeue gives the event back to the relay, with all its attempts.
func (QueueWriter) Requeue(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
	const set = "state = 'pending', attempts = 0, first_attempt_at = NULL, due_at = now(), updated_at = now()"
	return leaveFailed(ctx, tx, set, failed)
}

// TakeBack implements queues.Writer.
func (QueueWriter) TakeBack(ctx context.Context, tx sqldb.Tx, failed, live queues.Original) (bool, error) {
	if string(live.Get("position")) != string(failed.Get("position")) {
		return false, nil
	}
	matched, err := tx.Exec(ctx, `UPDATE reprise_kit.outbox
		SET state = 'failed', attempts = @attempts, updated_at = @updated_at
		WHERE position = @position AND state = 'pending' AND attempts = 0`, argsOf(failed))
	return matched == 1, err
}

// Restore undoes Close. The row is also the intention, whose state this transaction may have just restored.
func (QueueWriter) Restore(ctx context.Context, tx sqldb.Tx, failed queues.Original) (queues.Original, error) {
	var restored queues.Original
	err := tx.Query(ctx, `UPDATE reprise_kit.outbox o SET state = 'failed' WHERE position = @position
		AND (state = 'abandoned' OR state = 'failed' AND xmin = pg_current_xact_id()::xid) RETURNING `+
		messageColumns, argsOf(failed), func(row sqldb.Row) error {
		restored = originalOf(row)
		return nil
	})
	if err == nil && restored == nil {
		err = queues.ErrChanged
	}
	return restored, err
}

// leaveFailed updates a failed event, or returns ErrChanged when it is no longer as it was read.
func leaveFailed(ctx context.Context, tx sqldb.Tx, set string, failed queues.Original) error {
	unchanged := false
	const lock = "SELECT " + messageColumns + ` FROM reprise_kit.outbox o
		WHERE position = @position AND state = 'failed' FOR NO KEY UPDATE`
	err := tx.Query(ctx, lock, argsOf(failed), func(row sqldb.Row) error {
		unchanged = originalOf(row).Equal(failed)
		return nil
	})
	if err != nil || !unchanged {
		return cmp.Or(err, queues.ErrChanged)
	}
	_, err = tx.Exec(ctx, "UPDATE reprise_kit.outbox SET "+set+" WHERE position = @position", argsOf(failed))
	return err
}

func argsOf(original queues.Original) sqldb.Args {
	args := sqldb.Args{}
	for _, name := range []string{"position", "attempts", "updated_at"} {
		args[name] = sqldb.Raw(original.Get(name), false)
	}
	return args
}
