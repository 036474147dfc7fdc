// Package queuetest is the conformance suite that every queue adapter passes on real servers.
package queuetest

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// Queue is an adapter on a test's database. Its methods end the test on an unexpected error.
type Queue struct {
	queues.Reader
	queues.Writer
	T   testing.TB
	URL string
	DB  sqldb.DB
}

// Message is a row, with what its payload showed during the visit.
type Message struct {
	queues.Row
	Original queues.Original
	Fields   map[string]string
	Command  string
}

// Open builds an adapter, in UTC, from options in YAML.
func Open(t testing.TB, kind queues.Type, url, options string) *Queue {
	t.Helper()
	q := &Queue{T: t, URL: url, DB: dbtest.Open(t, url)}
	opened, err := kind.Open(Options(t, options), queues.Env{DB: q.DB.ReadOnly(), Zone: time.UTC})
	q.must(err)
	q.Reader = opened.Reader
	q.Writer = opened.Writer
	return q
}

// Options parses a queue's own keys.
func Options(t testing.TB, yaml string) config.Block {
	t.Helper()
	block, err := config.ParseBlock([]byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	return block
}

// Rows loads a dump from testdata/rows, such as "laravel8-mysql", into a new database, and returns its URL.
func Rows(t testing.TB, name string) string {
	t.Helper()
	dump, err := os.ReadFile(testkit.Path(t, "testdata", "rows", name+".sql"))
	if err != nil {
		t.Fatal(err)
	}
	create := dbtest.Postgres
	if strings.HasSuffix(name, "mysql") {
		create = dbtest.MariaDB
	}
	url := create(t)
	dbtest.Script(t, url, string(dump))
	return url
}

func (q *Queue) must(err error) {
	q.T.Helper()
	if err != nil {
		q.T.Fatal(err)
	}
}

// SQL runs statements.
func (q *Queue) SQL(statements string) {
	q.T.Helper()
	dbtest.Script(q.T, q.URL, statements)
}

// Keep copies a row during its visit. It checks that Field and Members agree with Fields.
func (q *Queue) Keep(row *queues.Row, original queues.Original) Message {
	q.T.Helper()
	m := Message{Row: *row, Original: original}
	m.Payload = nil
	if row.Payload != nil {
		m.Fields = maps.Collect(row.Payload.Fields())
		m.Command = string(row.Payload.Command())
	}
	for path, want := range m.Fields {
		if got, ok := row.Payload.Field(path); !ok || got != want {
			q.T.Errorf("Fields gave %s = %q, and Field %q, %v", path, want, got, ok)
		}
	}
	for path := range m.Fields {
		parent := ""
		name := path
		if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
			parent = path[:dot]
			name = path[dot+1:]
		}
		// A path with a colon is outside the message, as a stamp or a column is.
		if members := row.Payload.Members(parent); !strings.Contains(path, ":") && !slices.Contains(members, name) {
			q.T.Errorf("Fields gave %s, and Members(%q) %q", path, parent, members)
		}
	}
	return m
}

// Messages lists and loads every message, by id.
func (q *Queue) Messages() map[string]Message {
	q.T.Helper()
	var ids []string
	q.must(q.List(context.Background(), func(ref queues.Ref) { ids = append(ids, ref.ID) }))
	found := map[string]Message{}
	q.must(q.Load(context.Background(), ids, func(row *queues.Row, original queues.Original) error {
		found[row.ID] = q.Keep(row, original)
		return nil
	}))
	if len(found) != len(ids) {
		q.T.Fatalf("listed %q, and loaded %d", ids, len(found))
	}
	return found
}

// Change runs one change in a transaction, which it commits unless the change fails.
func (q *Queue) Change(change func(context.Context, sqldb.Tx, queues.Original) error, row queues.Original) error {
	ctx := context.Background()
	tx, err := q.DB.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx)
	if err := change(ctx, tx, row); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

// Discard closes a failed message, as the engine does.
func (q *Queue) Discard(failed queues.Original) error {
	err := q.Change(q.Close, failed)
	if broker, isBroker := q.Writer.(queues.Remover); isBroker && err == nil {
		return broker.Remove(context.Background(), failed)
	}
	return err
}

// HandBack gives a failed message to the workers, as the engine does.
func (q *Queue) HandBack(failed queues.Original) error {
	return q.finishHandBack(q.Change(q.Requeue, failed), failed)
}

// finishHandBack does what follows the commit of Requeue, which ended in err.
func (q *Queue) finishHandBack(err error, failed queues.Original) error {
	broker, isBroker := q.Writer.(queues.Broker)
	switch {
	case err != nil || !isBroker:
		return err
	case broker.Publishes(failed):
		return broker.Publish(context.Background(), failed)
	}
	return broker.Remove(context.Background(), failed)
}

// Undo is TakeBack in a transaction.
func (q *Queue) Undo(failed, live queues.Original) (taken bool) {
	q.T.Helper()
	q.must(q.Change(func(ctx context.Context, tx sqldb.Tx, _ queues.Original) (err error) {
		taken, err = q.TakeBack(ctx, tx, failed, live)
		return err
	}, nil))
	return taken
}

// PutBack is Restore in a transaction.
func (q *Queue) PutBack(failed queues.Original) (restored queues.Original, err error) {
	err = q.Change(func(ctx context.Context, tx sqldb.Tx, _ queues.Original) (err error) {
		restored, err = q.Restore(ctx, tx, failed)
		return err
	}, nil)
	return restored, err
}
