//go:build stacks

package laravel_test

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/laravel"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/queuetest"
	"github.com/reprise/reprise/internal/testkit/redistest"
)

// fromRedis makes the dump's failed jobs those of a Redis connection, whose payloads count their own attempts.
func fromRedis(t testing.TB, dump string) string {
	url := queuetest.Rows(t, dump)
	dbtest.Script(t, url, `DROP TABLE jobs; UPDATE failed_jobs
		SET connection = 'redis', queue = 'payments', payload = CONCAT('{"attempts":1,', SUBSTRING(payload FROM 2))`)
	return url
}

const waitingJob = `{"job":"Mail@send","data":{"to":"zoe"},"attempts":0}`

func TestConformanceOnRedis(t *testing.T) {
	for _, dump := range dumps {
		t.Run(dump, func(t *testing.T) {
			queuetest.Run(t, queuetest.Subject{
				Type: laravel.Type, Options: options + "\nredis: {url: 'REDIS', prefix: shop_}", Key: "idempotencyKey",
				Stage: func(t testing.TB) string { return fromRedis(t, dump) },
				StageRedis: func(_ testing.TB, server *redistest.Server, _ string) {
					server.Do("ZADD", "shop_queues:mail:delayed", 1798279802, waitingJob)
				},
				Edit:   "UPDATE failed_jobs SET payload = REPLACE(payload, 'CMD-', 'cmd-')",
				Damage: "UPDATE failed_jobs SET payload = LEFT(payload, 400) WHERE id = %s",
				Deliver: queuetest.Lua + `
					local job = redis.call('LPOP', 'shop_queues:payments')
					redis.call('ZADD', 'shop_queues:payments:reserved', 1798279802, (string.gsub(job, '"attempts":0', '"attempts":1')))`,
			})
		})
	}
}

func TestAJobGoesBackToRedisWithNoAttempts(t *testing.T) {
	server := redistest.Start(t)
	q := queuetest.Open(t, laravel.Type, fromRedis(t, dumps[0]), "redis: {url: '"+server.URL+"'}")
	failed := q.Messages()["1"].Original
	if err := q.HandBack(failed); err != nil {
		t.Fatal(err)
	}
	want := strings.Replace(string(failed.Get("payload")), `"attempts":1`, `"attempts":0`, 1)
	if got := string(server.Do("LINDEX", "queues:payments", 0).([]byte)); got != want {
		t.Errorf("pushed %s", got)
	}
	if server.Do("LLEN", "queues:payments:notify") != int64(1) {
		t.Error("a worker with block_for is not woken")
	}
}

func TestAWrongPrefixOrDatabaseIsNoEmptyQueue(t *testing.T) {
	server := redistest.Start(t)
	server.Do("RPUSH", "shop_database_queues:payments", waitingJob)
	url := fromRedis(t, dumps[0])
	for settings, want := range map[string]string{
		"/0', prefix: shop_database_":   "",
		"/0', prefix: shop_":            `set "prefix" to "shop_database_"`,
		"/0'":                           `set "prefix" to "shop_database_"`,
		"/3', prefix: shop_database_":   "there are jobs in Redis database 0",
		"/99', prefix: shop_database_":  "no database of this number",
		"/0', prefix: x_, shared: true": "",
	} {
		q := queuetest.Open(t, laravel.Type, url, "redis: {url: '"+server.URL+settings+"}")
		err := q.List(t.Context(), func(queues.Ref) {})
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}

// The hash is written here as Horizon's source writes it: no test runs Horizon.
func TestARetryByHorizonIsATry(t *testing.T) {
	server := redistest.Start(t)
	q := queuetest.Open(t, laravel.Type, fromRedis(t, dumps[0]), "redis: {url: '"+server.URL+"', horizon_prefix: 'h:'}")
	before := q.Messages()["1"]
	hash := "h:" + string(before.Original.Get("uuid"))
	server.Do("HSET", hash, "retried_by", `[{"id":"u-2","status":"failed","retried_at":1900000000}]`)
	if m := q.Messages()["1"]; m.Tries != 2 || m.FailedAt.Before(time.Unix(1900000000, 0)) || m.CannotRequeue != "" {
		t.Errorf("after a retry that failed: %+v", m.Row)
	}
	server.Do("HSET", hash, "retried_by", `[{"id":"u-3","status":"completed","retried_at":1900000000}]`)
	if m := q.Messages()["1"]; !strings.Contains(m.CannotRequeue, "u-3, which completed") || q.HandBack(before.Original) == nil {
		t.Errorf("after a retry that completed: %+v", m.Row)
	}
}
