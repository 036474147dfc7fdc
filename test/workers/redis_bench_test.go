//go:build stacks

package workers

import (
	"strings"
	"testing"

	"github.com/gomodule/redigo/redis"

	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// BenchmarkPreviewOfDeadJobs previews 100,000 of Sidekiq's dead jobs. It reports the peak memory, and the
// longest that one call held Redis.
func BenchmarkPreviewOfDeadJobs(b *testing.B) {
	const jobs = 100_000
	app := Sidekiq(b)
	dbtest.Script(b, app.URL, `INSERT INTO idempotency_keys
		SELECT 'pay-' || n, 'unknown', 'CMD-' || n, 1000, 'EUR', NULL, at, at
		FROM generate_series(1, 100000) n, LATERAL (SELECT now() AT TIME ZONE 'UTC' - interval '1 hour' AS at) earlier;
		CREATE INDEX ON idempotency_keys (order_ref); CREATE INDEX ON idempotency_keys (psp_id); ANALYZE`)
	app.Redis.Lua(`local now = tonumber(redis.call('TIME')[1])
		for n = 1, tonumber(ARGV[1]) do
			redis.call('ZADD', 'dead', now - 3000 + n / 1000, string.format(
				'{"retry":0,"queue":"payments","args":["pay-%d","CMD-%d",1000,"EUR"],"class":"ChargeOrderJob","jid":"%024d",' ..
				'"error_message":"timed out","error_class":"IOError","failed_at":%d,"retry_count":0}', n, n, n, now))
		end`, jobs)
	cli := migrated(app, viaQueue)
	app.Redis.Do("CONFIG", "SET", "slowlog-log-slower-than", 100, "slowlog-max-len", 100_000)
	app.Redis.Do("SLOWLOG", "RESET")
	peak := 0
	for b.Loop() {
		preview := cli.Start("preview", "--json")
		peak = max(peak, preview.PeakMebibytes())
		if found := strings.Count(preview.Wait().Expect(0).Stdout, `"type":"dossier"`); found != jobs {
			b.Fatalf("%d dossiers", found)
		}
	}
	var longestMicroseconds int64
	calls, _ := redis.Values(app.Redis.Do("SLOWLOG", "GET", -1), nil)
	for _, call := range calls {
		longestMicroseconds = max(longestMicroseconds, call.([]any)[2].(int64))
	}
	b.ReportMetric(float64(peak), "peak-MiB")
	b.ReportMetric(float64(longestMicroseconds)/1000, "longest-call-ms")
}
