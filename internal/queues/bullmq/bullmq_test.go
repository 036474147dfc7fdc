//go:build stacks

package bullmq_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/queues/bullmq"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/queuetest"
	"github.com/reprise/reprise/internal/testkit/redistest"
)

const options = "url: REDIS\nqueue: payments"

// stage leaves jobs 1 and 2 failed, and job 3 delayed.
func stage(_ testing.TB, server *redistest.Server, _ string) {
	server.Do("HSET", "bull:payments:meta", "version", "bullmq:5.81.6")
	for id := 1; id <= 3; id++ {
		server.Do("HSET", fmt.Sprint("bull:payments:", id), "name", "charge", "atm", 2, "ats", 2,
			"data", fmt.Sprintf(`{"key":"pay-%d","amount":9007199254740993,"lines":[]}`, id),
			"stacktrace", `["Error: HTTP 500\n    at work (/srv/app.js:4:69)","Error: timed out\n    at work (/srv/app.js:4:69)"]`,
			"failedReason", "timed out", "processedOn", 1798279687900, "finishedOn", 1798279687970)
	}
	server.Do("ZADD", "bull:payments:failed", 1798279687970, 1, 1798279687970, 2)
	server.Do("ZADD", "bull:payments:delayed", 1798279699000, 3)
}

func TestConformanceOnRedis(t *testing.T) {
	queuetest.Run(t, queuetest.Subject{
		Type: bullmq.Type, Options: options, Key: "key", Stage: dbtest.Postgres, StageRedis: stage,
		Edit:   queuetest.Lua + `for id = 1, 2 do redis.call('HSET', 'bull:payments:' .. id, 'data', '{"key":"PAY"}') end`,
		Damage: queuetest.Lua + `redis.call('HSET', 'bull:payments:%s', 'data', '{"key":')`,
		Deliver: queuetest.Lua + `
			local id = redis.call('RPOPLPUSH', 'bull:payments:wait', 'bull:payments:active')
			redis.call('HSET', 'bull:payments:' .. id, 'processedOn', 1798279700000, 'ats', 3)`,
	})
}

func open(t *testing.T) (*queuetest.Queue, *redistest.Server) {
	server := redistest.Start(t)
	stage(t, server, "")
	return queuetest.Open(t, bullmq.Type, dbtest.Postgres(t), strings.Replace(options, "REDIS", server.URL, 1)), server
}

func TestWhatABullMQJobSays(t *testing.T) {
	q, server := open(t)
	server.Do("HSET", "bull:payments:2", "parentKey", "bull:orders:9", "failedReason", "job stalled")
	server.Do("SET", "bull:payments:5", "no hash")
	server.Do("ZADD", "bull:payments:failed", 1798279687970, 4, 1798279687970, 5)
	all := q.Messages()
	if m := all["1"]; m.Type != "charge" || m.Tries != 2 || m.Fields["job:id"] != "1" || m.FailedAt.UnixMilli() != 1798279687970 ||
		!slices.Equal(m.Errors, []string{"Error: HTTP 500", "Error: timed out"}) {
		t.Errorf("%+v", m.Row)
	}
	if m := all["2"]; m.WorkLeft == "" || !strings.Contains(m.CannotRequeue, "flow") || m.Errors[2] != "job stalled" ||
		q.HandBack(m.Original) == nil {
		t.Errorf("a child job: %+v", m.Row)
	}
	if all["4"].Undecodable == "" || all["5"].Undecodable == "" {
		t.Errorf("jobs with no hash: %+v, %+v", all["4"].Row, all["5"].Row)
	}
}

func TestAPausedQueueGetsTheJobWhereItsVersionLooks(t *testing.T) {
	for version, list := range map[string]string{"bullmq:5.81.6": "paused", "bullmq:6.9.0": "wait"} {
		q, server := open(t)
		server.Do("HSET", "bull:payments:meta", "version", version, "paused", 1)
		failed := q.Messages()["1"].Original
		if err := q.HandBack(failed); err != nil {
			t.Fatal(err)
		}
		if server.Do("LLEN", "bull:payments:"+list) != int64(1) || server.Do("EXISTS", "bull:payments:marker") != int64(0) {
			t.Errorf("%s: the job is not in %s, or the workers were woken", version, list)
		}
		if !q.Undo(failed, q.Messages()["1"].Original) {
			t.Errorf("%s: it was not taken back", version)
		}
	}
}

func TestAJobThatCompletedWithoutItsEffectIsRestored(t *testing.T) {
	q, server := open(t)
	failed := q.Messages()["1"].Original
	server.Do("ZREM", "bull:payments:failed", 1)
	server.Do("ZADD", "bull:payments:completed", 1798279700000, 1)
	if restored, err := q.PutBack(failed); err != nil || !restored.Equal(failed) ||
		server.Do("ZCARD", "bull:payments:completed") != int64(0) {
		t.Errorf("restoring: %v", err)
	}
}
