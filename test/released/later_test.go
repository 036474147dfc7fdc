package released

// What the first release could not store: notes with an assignee, decisions from a file, and collected messages.

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/amqpqueue"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

const (
	firstRelease     = "v1"
	deadLetterSource = "%2F/payments.dead"
	noteText         = "the customer was told"
)

var deadLetter = amqpqueue.Message{
	RoutingKey: "payments.dead",
	Publishing: amqp.Publishing{
		Type:         "charge",
		DeliveryMode: amqp.Persistent,
		Timestamp:    time.Unix(1_700_000_000, 0),
		Headers:      amqp.Table{"x-death": []any{amqp.Table{"queue": "payments", "count": int64(1)}}, "latin1": "caf\xe9"},
		Body:         []byte(`{"key":"pay-9"}`),
	},
}

func assignFromAFile(w *shoptest.World, cli clitest.CLI) {
	decisions := "key,decision,reason,assignee\npay-5,note," + noteText + ",billing\n"
	w.Check(os.WriteFile(filepath.Join(cli.Dir, "decisions.csv"), []byte(decisions), 0o600))
	cli.Must("arbitrate", "--from", "decisions.csv", "--yes", "--reason", "the morning's list")
}

func journalOf(w *shoptest.World) *audit.Journal {
	pool, err := sqldb.OpenPool(w.URL)
	w.Check(err)
	w.T.Cleanup(pool.Close)
	return audit.NewJournal(audit.NewReader(pool))
}

// collectADeadLetter stores what "collect" would, since this package starts no broker.
func collectADeadLetter(w *shoptest.World) {
	ctx := w.T.Context()
	run, err := journalOf(w).Start(ctx, audit.Actor{Command: "collect", Author: "operator"})
	w.Check(err)
	defer run.Close()
	collection, err := run.BeginCollection(ctx, deadLetterSource, 1, nil)
	w.Check(err)
	_, err = collection.Store(ctx, []queues.Delivery{{Letter: deadLetter.Letter(deadLetterSource)}})
	w.Check(err)
	w.Check(collection.Acknowledged(ctx))
	w.Check(collection.End(ctx))
	w.Check(run.Finish(ctx, audit.Report{}))
}

func noteStillShows(t *testing.T, cli clitest.CLI) {
	found := cli.Must("show", "customer5@example.com", "--json").Lines("dossier")[0]
	if found.Text("key") != "pay-5" || found.Text("assignee") != "billing" || found.Text("notes.0.text") != noteText {
		t.Errorf("the note or its assignee is lost: %v", found)
	}
}

func deadLetterStillOpens(t *testing.T, w *shoptest.World) {
	journal := journalOf(w)
	ids, err := journal.LetterIDs(t.Context(), deadLetterSource)
	w.Check(err)
	var messages []amqpqueue.Message
	w.Check(journal.Letters(t.Context(), deadLetterSource, ids, func(letter queues.Letter) error {
		message, err := amqpqueue.Open(letter)
		messages = append(messages, message)
		return err
	}))
	if !reflect.DeepEqual(messages, []amqpqueue.Message{deadLetter}) {
		t.Errorf("the collected message reads as %+v", messages)
	}
}
