//go:build stacks

package symfony_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/symfony"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/queuetest"
	"github.com/reprise/reprise/internal/testkit/redistest"
)

// moveToStream moves the rows of a queue_name to a stream, as the Redis transport would have written them.
func moveToStream(t testing.TB, server *redistest.Server, url, queueName, stream string) {
	server.Do("XGROUP", "CREATE", stream, "symfony", 0, "MKSTREAM")
	rows := " FROM messenger_messages WHERE queue_name = '" + queueName + "'"
	n := 0
	err := dbtest.Open(t, url).ReadOnly().Query(t.Context(), "SELECT body, headers"+rows, nil, func(row sqldb.Row) error {
		entry, err := json.Marshal(map[string]any{"body": string(row.Values[0]), "headers": json.RawMessage(row.Values[1])})
		n++
		// The id is a day after the stamps, as that of a restored entry would be.
		server.Do("XADD", stream, fmt.Sprint("1798299000000-", n), "message", fmt.Sprintf(`s:%d:"%s";`, len(entry), entry))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	dbtest.Script(t, url, "DELETE"+rows)
}

// rewrite replaces text in entries of the failure stream. An entry cannot change, so it is added anew.
const rewrite = queuetest.Lua + `
	local function rewrite(first, last, old, new)
		for _, entry in ipairs(redis.call('XRANGE', 'failed', first, last)) do
			redis.call('XDEL', 'failed', entry[1])
			redis.call('XADD', 'failed', '*', 'message', (string.gsub(entry[2][2], old, new)))
		end
	end
`

func failingToRedis(s queuetest.Subject) queuetest.Subject {
	s.NewIDs = true
	s.Edit = rewrite + `rewrite('-', '+', 'CMD', 'cmd')`
	s.Damage = rewrite + `local id = string.match('%s', '[^/]*$'); rewrite(id, id, '}","headers"', ' ","headers"')`
	s.Hold = queuetest.Lua + `
		redis.call('XREADGROUP', 'GROUP', 'symfony', 'dead', 'STREAMS', 'failed', '>')
		redis.call('XREADGROUP', 'GROUP', 'symfony', 'dead', 'STREAMS', 'failed', '0')`
	return s
}

func TestConformanceOnRedis(t *testing.T) {
	const deliver = queuetest.Lua + `redis.call('XREADGROUP', 'GROUP', 'symfony', 'worker', 'STREAMS', 'messages', '>')`
	moving := func(streams map[string]string) func(testing.TB, *redistest.Server, string) {
		return func(t testing.TB, server *redistest.Server, url string) {
			for queueName, stream := range streams {
				moveToStream(t, server, url, queueName, stream)
			}
		}
	}
	for _, dump := range []string{"symfony72-php-pgsql", "symfony54-json-mysql"} {
		t.Run(dump+", live on Redis", func(t *testing.T) {
			s := subject(dump, "", "messenger_messages")
			s.Options = "transports: {async: 'REDIS'}"
			s.StageRedis = moving(map[string]string{"default": "messages"})
			s.Deliver = deliver
			queuetest.Run(t, s)
		})
	}
	for _, dump := range []string{"symfony72-php-pgsql", "symfony72-json-pgsql"} {
		t.Run(dump+", all on Redis", func(t *testing.T) {
			s := failingToRedis(subject(dump, "", "messenger_messages"))
			s.Options = "failed: 'REDIS/failed'\ntransports: {async: 'REDIS/messages/symfony/consumer?auto_setup=0'}"
			s.StageRedis = moving(map[string]string{"default": "messages", "failed": "failed"})
			s.Deliver = deliver
			queuetest.Run(t, s)
		})
	}
	t.Run("failed on Redis", func(t *testing.T) {
		s := failingToRedis(subject("symfony72-json-pgsql", "", "messenger_messages"))
		s.Options = "failed: 'REDIS/failed'\ntransports: {async: 'doctrine://default'}"
		s.StageRedis = moving(map[string]string{"failed": "failed"})
		s.Unguarded = true
		queuetest.Run(t, s)
	})
}

func TestStreamsOnTwoServers(t *testing.T) {
	url := queuetest.Rows(t, "symfony72-php-pgsql")
	failures := redistest.Start(t)
	workers := redistest.Start(t)
	moveToStream(t, failures, url, "failed", "failed")
	moveToStream(t, workers, url, "default", "messages")
	q := queuetest.Open(t, symfony.Type, url,
		fmt.Sprintf("failed: %s/failed\ntransports: {async: '%s?serializer=0'}", failures.URL, workers.URL))
	before := q.Messages()
	if err := q.HandBack(before["stream/failed/1798299000000-1"].Original); err != nil {
		t.Fatal(err)
	}
	for id, m := range q.Messages() {
		isNew := before[id].Original == nil
		if isNew && (m.Place != dossier.InLiveQueue || !strings.HasPrefix(string(m.Original.Get("message")), `{"body":`)) {
			t.Errorf("handed back as %+v", m.Row)
		}
	}
	if failures.Do("XLEN", "failed") != int64(4) || workers.Do("XLEN", "messages") != int64(2) {
		t.Error("the message did not move")
	}
}

func TestHandledEntriesAreNotMessagesAndDelayedOnesAre(t *testing.T) {
	url := queuetest.Rows(t, "symfony72-json-pgsql")
	server := redistest.Start(t)
	moveToStream(t, server, url, "failed", "failed")
	moveToStream(t, server, url, "default", "messages")
	server.Do("XREADGROUP", "GROUP", "symfony", "worker", "STREAMS", "messages", ">")
	server.Do("XACK", "messages", "symfony", "1798299000000-1")
	const retry = `{"body":"{\"orderRef\":\"CMD-7\"}","headers":{"type":"App\\Charge"},"uniqid":"1"}`
	server.Do("ZADD", "messages__queue", 1798299001000, retry)
	server.Do("ZADD", "failed__queue", 1798299001000, retry)
	q := queuetest.Open(t, symfony.Type, url, fmt.Sprintf("failed: %s/failed\ntransports: {async: %[1]s}", server.URL))
	places := map[dossier.Place]int{}
	for _, m := range q.Messages() {
		places[m.Place]++
		if m.Fields["orderRef"] != "CMD-7" || m.Place != dossier.InFailureQueue {
			continue
		}
		if err := q.Discard(m.Original); err != nil || server.Do("EXISTS", "failed__queue") != int64(0) {
			t.Errorf("closing a delayed failure: %v", err)
		}
		if restored, err := q.PutBack(m.Original); err != nil || !restored.Equal(q.Messages()[m.ID].Original) {
			t.Errorf("restoring a delayed failure: %v", err)
		}
	}
	if places[dossier.InFailureQueue] != 3 || places[dossier.InLiveQueue] != 1 || places[dossier.WithWorker] != 0 {
		t.Errorf("by place: %v", places)
	}
	wrongGroup := queuetest.Open(t, symfony.Type, url, "failed: "+server.URL+"/failed/workers")
	if err := wrongGroup.List(t.Context(), func(queues.Ref) {}); err == nil || !strings.Contains(err.Error(), `no group "workers"`) {
		t.Errorf("with a wrong group: %v", err)
	}
}
