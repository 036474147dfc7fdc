package queuetest

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/amqptest"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// Collected describes to the suite an adapter whose failed and live messages are in RabbitMQ.
type Collected struct {
	Type queues.Type
	// Options are the queue's keys. The suite replaces AMQP by a URL, and LIVE and DEAD by the queues' names.
	Options string
	// Failed holds at least two messages that can be handed back, whose bodies have "pay-". The suite rejects each.
	Failed []amqp.Publishing
	// Key is the path of a field that they have.
	Key string
}

// RunCollected runs the suite, with the rules of a queues.Copier in place of those on live messages.
func RunCollected(t *testing.T, c Collected) {
	shared := func(test func(*testing.T, *run)) func(*testing.T, *collectedRun) {
		return func(t *testing.T, r *collectedRun) { test(t, r.run) }
	}
	for name, test := range map[string]func(*testing.T, *collectedRun){
		"readers agree":                             shared(readersAgree),
		"a bad row hides no other":                  shared(badRow),
		"close, then restore":                       shared(closeAndRestore),
		"a changed row is left alone":               shared(changedRow),
		"a rolled back change leaves no row":        shared(rolledBack),
		"looking spends no delivery":                lookingSpendsNothing,
		"a copy reaches one queue, and a row stays": copyReachesOneQueue,
		"a copy that no worker takes expires":       copyExpires,
		"a refused copy was not sent":               copyRefused,
		"a lost confirmation is not sent again":     lostConfirmation,
		"a wrong address is no empty queue":         wrongAddress,
	} {
		t.Run(name, func(t *testing.T) { test(t, startCollected(t, c)) })
	}
}

type collectedRun struct {
	*run
	described Collected
	broker    *amqptest.Broker
	journal   *audit.Journal
}

func startCollected(t *testing.T, c Collected) *collectedRun {
	r := &collectedRun{described: c, broker: amqptest.Start(t), run: &run{Subject: Subject{
		Key: c.Key,
		Edit: `UPDATE reprise.collected
			SET body = convert_to(replace(convert_from(body, 'UTF8'), 'pay-', 'PAY-'), 'UTF8')`,
		Damage: `UPDATE reprise.collected SET body = substr(body, 1, length(body) - 2) WHERE 'collected-' || id = '%s'`,
	}}}
	url := dbtest.Postgres(t)
	r.Queue = &Queue{T: t, URL: url, DB: dbtest.Open(t, url)}
	pool, err := sqldb.OpenPool(url)
	r.must(err)
	t.Cleanup(pool.Close)
	r.journal = audit.NewJournal(audit.NewReader(pool))
	_, err = r.journal.Migrate(t.Context())
	r.must(err)
	r.Queue = r.through(r.broker.URL(amqptest.Operator))
	r.broker.Declare(amqptest.Quorum)
	r.fail()
	r.collect(len(c.Failed))
	r.before = r.Messages()
	for _, m := range r.before {
		if m.CannotRequeue != "" || m.Fields[c.Key] == "" {
			t.Fatalf("staged %+v", m.Row)
		}
		r.failed = append(r.failed, m)
	}
	slices.SortFunc(r.failed, func(a, b Message) int { return strings.Compare(a.ID, b.ID) })
	return r
}

// through opens the same queue through another URL of RabbitMQ.
func (r *collectedRun) through(url string) *Queue {
	options := strings.NewReplacer("AMQP", url, "LIVE", r.broker.Live, "DEAD", r.broker.Dead).Replace(r.described.Options)
	opened, err := r.described.Type.Open(Options(r.T, options), queues.Env{DB: r.DB.ReadOnly(), Letters: r.journal})
	r.must(err)
	return &Queue{Reader: opened.Reader, Writer: opened.Writer, T: r.T, URL: r.URL, DB: r.DB}
}

func (r *collectedRun) fail() {
	for _, m := range r.described.Failed {
		r.broker.Fail(m)
	}
	r.awaitDead(len(r.described.Failed))
}

func (r *collectedRun) awaitDead(count int) {
	clitest.Eventually(r.T, "the dead letters", func() bool { return r.broker.Count(r.broker.Dead) == count })
}

// collect moves so many dead letters to the journal, as the engine does.
func (r *collectedRun) collect(count int) {
	ctx := r.T.Context()
	queue := r.Writer.(queues.Collector).DeadLetterQueues()[0]
	receiver, err := queue.Receive(ctx)
	r.must(err)
	defer receiver.Close()
	deliveries := make([]queues.Delivery, count)
	for i := range deliveries {
		deliveries[i], _, err = receiver.Next()
		r.must(err)
	}
	run, err := r.journal.Start(ctx, audit.Actor{Command: "collect", Author: "the suite"})
	r.must(err)
	defer run.Close()
	collection, err := run.BeginCollection(ctx, queue.Source(), count, nil)
	r.must(err)
	_, err = collection.Store(ctx, deliveries)
	r.must(errors.Join(err, receiver.Acknowledge(), collection.End(ctx)))
}

func publishCopy(q *Queue, m Message, lifetime time.Duration) error {
	q.must(q.Change(q.Requeue, m.Original))
	return q.Writer.(queues.Copier).PublishCopy(q.T.Context(), m.Original, time.Now().Add(lifetime))
}

// A quorum queue would drop a message after 21 deliveries.
func lookingSpendsNothing(t *testing.T, r *collectedRun) {
	r.fail()
	looker := r.through(r.broker.URL(amqptest.Looker))
	for range 100 {
		r.must(looker.Scan(t.Context(), func(*queues.Row) error { return nil }))
	}
	left := r.broker.Drain(r.broker.Dead)
	if len(left) != len(r.described.Failed) || len(looker.Messages()) != len(r.before) {
		t.Fatalf("%d messages are left in the broker, or a user with no rights cannot load the others", len(left))
	}
	for i, delivery := range left {
		if delivery.Redelivered || string(delivery.Body) != string(r.described.Failed[i].Body) {
			t.Errorf("message %d was delivered before, or has moved", i)
		}
	}
}

func copyReachesOneQueue(t *testing.T, r *collectedRun) {
	r.must(publishCopy(r.Queue, r.failed[0], time.Hour))
	r.expectUnchanged()
	live := r.broker.Drain(r.broker.Live)
	if len(live) != 1 || r.broker.Count(r.broker.Dead) != 0 {
		t.Fatalf("the workers have %d messages, and %d are dead", len(live), r.broker.Count(r.broker.Dead))
	}
	got := live[0]
	milliseconds, _ := strconv.ParseInt(got.Expiration, 10, 64)
	if !strings.Contains(string(got.Body), r.failed[0].Fields[r.Key]) || got.DeliveryMode != amqp.Persistent ||
		got.Headers["x-death"] != nil || milliseconds < 1 || milliseconds > time.Hour.Milliseconds() {
		t.Errorf("handed back with the headers %v, mode %d and expiration %q", got.Headers, got.DeliveryMode, got.Expiration)
	}
	// With Messenger's failure stamp on it, the message would vanish at its next failure.
	const stamp = "SentToFailureTransportStamp"
	for name := range got.Headers {
		if strings.Contains(name, stamp) || strings.Contains(string(got.Body), stamp) {
			t.Error("the hand-back has the failure stamp")
		}
	}
}

func copyExpires(t *testing.T, r *collectedRun) {
	r.must(publishCopy(r.Queue, r.failed[0], time.Second))
	r.awaitDead(1)
	if late := r.broker.Drain(r.broker.Live); len(late) > 0 {
		t.Error("a worker got the copy late")
	}
}

func copyRefused(t *testing.T, r *collectedRun) {
	m := r.failed[0]
	refused := map[string]error{
		"as a user that may not publish": publishCopy(r.through(r.broker.URL(amqptest.Looker)), m, time.Hour),
		"after its time":                 publishCopy(r.Queue, m, -time.Second),
	}
	if r.broker.Count(r.broker.Live) > 0 {
		t.Error("a refused copy has arrived")
	}
	_, err := r.broker.Channel.QueueDelete(r.broker.Live, false, false, false)
	r.must(err)
	refused["to a queue that is gone"] = publishCopy(r.Queue, m, time.Hour)
	for how, err := range refused {
		if !errors.Is(err, queues.ErrNotSent) || strings.Contains(err.Error(), amqptest.Password) {
			t.Errorf("handing back %s: %v", how, err)
		}
	}
}

func lostConfirmation(t *testing.T, r *collectedRun) {
	proxy := r.broker.Proxy()
	proxy.LoseConfirmations(true)
	err := publishCopy(r.through(proxy.URL), r.failed[0], time.Hour)
	if err == nil || errors.Is(err, queues.ErrNotSent) || errors.Is(err, queues.ErrChanged) {
		t.Fatalf("a lost confirmation was reported as %v", err)
	}
	if live := r.broker.Count(r.broker.Live); live != 1 || proxy.Publishes() != 1 {
		t.Errorf("%d publishes gave %d messages", proxy.Publishes(), live)
	}
}

func wrongAddress(t *testing.T, r *collectedRun) {
	expect := func(url, says string, kind func(error) bool) {
		t.Helper()
		q := r.through(url)
		for _, err := range []error{q.Scan(t.Context(), nil), q.List(t.Context(), nil), q.Load(t.Context(), nil, nil)} {
			if !kind(err) || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), amqptest.Password) {
				t.Errorf("got %v, want %q", err, says)
			}
		}
	}
	isFault := func(err error) bool {
		_, fault := errors.AsType[*config.Error](err)
		return fault
	}
	url := r.broker.URL(amqptest.Operator)
	expect(strings.Replace(url, "%2f", "shop", 1), `"shop"`, isFault)
	proxy := r.broker.Proxy()
	proxy.Stop()
	expect(proxy.URL, "refused", func(err error) bool { return errors.Is(err, queues.ErrBrokerUnreadable) })
	_, err := r.broker.Channel.QueueDelete(r.broker.Dead, false, false, false)
	r.must(err)
	expect(url, "no queue", isFault)
}

// SampleDeliveries reads a file of testdata/rows that has one of RabbitMQ's deliveries on each line.
// It keeps the headers that the application wrote.
func SampleDeliveries(t testing.TB, name string) []amqp.Publishing {
	t.Helper()
	lines, err := os.ReadFile(testkit.Path(t, "testdata", "rows", name+".jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var all []amqp.Publishing
	for line := range bytes.Lines(lines) {
		var sample struct {
			ContentType, Body string
			Headers           amqp.Table
		}
		if err := json.Unmarshal(line, &sample); err != nil {
			t.Fatal(err)
		}
		maps.DeleteFunc(sample.Headers, func(name string, _ any) bool { return strings.HasPrefix(name, "x-") })
		all = append(all, amqp.Publishing{ContentType: sample.ContentType, Headers: sample.Headers, Body: []byte(sample.Body)})
	}
	return all
}
