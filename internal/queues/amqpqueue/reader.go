package amqpqueue

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
)

// idPrefix keeps the ids of letters apart from those of a queue's other rows.
const idPrefix = "collected-"

// Reader is a queues.Reader over collected letters and, for some frameworks, messages that are elsewhere.
//
// It takes nothing from the broker. It only checks that the queues are there, so that a wrong name, or a broker
// that is away, never passes for an empty queue.
type Reader struct {
	Label  string
	Failed []*DeadLetters
	// Live are the workers' queues that the configuration names.
	Live []Queue
	// Others is nil when no part of the queue is in a table or in Redis.
	Others queues.Reader
	// NewDecoder is called once for each stream of letters.
	NewDecoder func() queues.Decoder
}

// Name implements queues.Reader.
func (r *Reader) Name() string { return r.Label }

func (r *Reader) checkBroker(ctx context.Context) error {
	for _, queue := range r.Live {
		if _, err := queue.Waiting(ctx); err != nil {
			return err
		}
	}
	for _, queue := range r.Failed {
		if _, err := queue.Waiting(ctx); err != nil {
			return err
		}
	}
	return nil
}

func refOf(id int64) queues.Ref {
	return queues.Ref{ID: idPrefix + strconv.FormatInt(id, 10), Place: dossier.InFailureQueue}
}

func (r *Reader) read(
	ctx context.Context, from *DeadLetters, ids []int64, visit func(*queues.Row, queues.Original) error,
) error {
	decode := r.NewDecoder()
	return from.table.Letters(ctx, from.Source(), ids, func(letter queues.Letter) error {
		row := &queues.Row{Ref: refOf(letter.ID)}
		original := letter.Original()
		if err := decode.Fill(row, original); err != nil {
			return err
		}
		return visit(row, original)
	})
}

// Scan implements queues.Reader.
func (r *Reader) Scan(ctx context.Context, visit func(*queues.Row) error) error {
	if err := r.checkBroker(ctx); err != nil {
		return err
	}
	if r.Others != nil {
		if err := r.Others.Scan(ctx, visit); err != nil {
			return err
		}
	}
	for _, from := range r.Failed {
		ids, err := from.table.LetterIDs(ctx, from.Source())
		if err != nil {
			return err
		}
		err = r.read(ctx, from, ids, func(row *queues.Row, _ queues.Original) error { return visit(row) })
		if err != nil {
			return err
		}
	}
	return nil
}

// List implements queues.Reader.
func (r *Reader) List(ctx context.Context, visit func(queues.Ref)) error {
	if err := r.checkBroker(ctx); err != nil {
		return err
	}
	if r.Others != nil {
		if err := r.Others.List(ctx, visit); err != nil {
			return err
		}
	}
	for _, from := range r.Failed {
		ids, err := from.table.LetterIDs(ctx, from.Source())
		if err != nil {
			return err
		}
		for _, id := range ids {
			visit(refOf(id))
		}
	}
	return nil
}

// ListLive implements queues.Reader. What is live in RabbitMQ cannot be seen.
func (r *Reader) ListLive(ctx context.Context, visit func(queues.Ref)) error {
	if r.Others == nil {
		return nil
	}
	return r.Others.ListLive(ctx, visit)
}

// Load implements queues.Reader. With no ids it checks that the queue can be read, as a table's Load does.
func (r *Reader) Load(ctx context.Context, ids []string, visit func(*queues.Row, queues.Original) error) error {
	if len(ids) == 0 {
		if err := r.checkBroker(ctx); err != nil {
			return err
		}
	}
	var letters []int64
	var others []string
	for _, id := range ids {
		digits, isLetter := strings.CutPrefix(id, idPrefix)
		if number, err := strconv.ParseInt(digits, 10, 64); isLetter && err == nil {
			letters = append(letters, number)
		} else {
			others = append(others, id)
		}
	}
	if r.Others != nil {
		if err := r.Others.Load(ctx, others, visit); err != nil {
			return err
		}
	}
	for _, from := range r.Failed {
		if err := r.read(ctx, from, letters, visit); err != nil {
			return err
		}
	}
	return nil
}

// Decode implements queues.Reader.
func (r *Reader) Decode(original queues.Original) (*queues.Row, error) {
	letter, collected := queues.LetterOf(original)
	switch {
	case collected:
		row := &queues.Row{Ref: refOf(letter.ID)}
		return row, r.NewDecoder().Fill(row, original)
	case r.Others != nil:
		return r.Others.Decode(original)
	}
	return nil, errOtherQueue(r.Label)
}

func errOtherQueue(name string) error {
	return fmt.Errorf("the archived message is not one of %s; was the queue's configuration changed?", name)
}
