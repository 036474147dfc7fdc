//go:build stacks

package sidekiq_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/redisqueue"
	"github.com/reprise/reprise/internal/queues/sidekiq"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/queuetest"
	"github.com/reprise/reprise/internal/testkit/redistest"
)

// job has an amount that a float would round, and an empty list that Lua's JSON would make an object.
func job(n int) string {
	return fmt.Sprintf(`{"retry":1,"queue":"payments","args":["pay-%d",9007199254740993,[]],"class":"ChargeJob",`+
		`"jid":"j%[1]d","error_message":"timed out","error_class":"IOError","failed_at":1798279676.31,"retry_count":1}`, n)
}

func stage(_ testing.TB, server *redistest.Server, _ string) {
	// Two jobs can die at one moment.
	server.Do("ZADD", "dead", "1798279680.4264395", job(1), "1798279680.4264395", job(2))
	server.Do("ZADD", "retry", 1798279700, job(3))
	server.Do("SADD", "queues", "default")
	server.Do("LPUSH", "queue:default", job(4))
}

func TestConformanceOnRedis(t *testing.T) {
	const rewrite = queuetest.Lua + `
		local function rewrite(job, old, new)
			redis.call('ZADD', 'dead', redis.call('ZSCORE', 'dead', job), (string.gsub(job, old, new)))
			redis.call('ZREM', 'dead', job)
		end
	`
	queuetest.Run(t, queuetest.Subject{
		Type: sidekiq.Type, Options: "url: REDIS", Key: "args.0", Stage: dbtest.Postgres, StageRedis: stage,
		Edit:   rewrite + `for _, job in ipairs(redis.call('ZRANGE', 'dead', 0, -1)) do rewrite(job, 'pay%-', 'PAY-') end`,
		Damage: rewrite + `rewrite(redis.call('ZRANGE', 'dead', 0, 0)[1], '"args"', '"argx"') -- the job %s`,
		Deliver: queuetest.Lua + `
			redis.call('SADD', 'processes', 'host:1')
			redis.call('HSET', 'host:1:work', 'thread', cjson.encode({payload = redis.call('RPOP', 'queue:payments')}))`,
	})
}

func open(t *testing.T, options string) (*queuetest.Queue, *redistest.Server) {
	server := redistest.Start(t)
	return queuetest.Open(t, sidekiq.Type, dbtest.Postgres(t), "url: "+server.URL+"\n"+options), server
}

func TestWhatASidekiqJobSays(t *testing.T) {
	q, server := open(t, "namespace: shop")
	server.Do("ZADD", "shop:dead", "1798279680.5", job(1), 1798279681, "not JSON", 1798279682,
		`{"class":"Sidekiq::ActiveJob::Wrapper","wrapped":"PayJob","bid":"b1","args":[{"arguments":["pay-2"]}]}`)
	server.Do("ZADD", "shop:schedule", 1798279700, job(3))
	server.Do("SADD", "shop:processes", "host:1")
	server.Do("HSET", "shop:host:1:workers", "thread", `{"payload":`+job(4)+`}`)
	var got []string
	for _, m := range q.Messages() {
		got = append(got, fmt.Sprintf("%d %s %s%s %d %q %s|%s", m.Place, m.Type, m.Fields["args.0"],
			m.Fields["args.0.arguments.0"], m.Tries, m.Errors, m.WorkLeft, m.CannotRequeue))
		if m.Fields["jid"] == "j1" && !m.FailedAt.Equal(time.UnixMilli(1798279680500)) {
			t.Errorf("job 1 failed at %v, not at its death", m.FailedAt)
		}
	}
	slices.Sort(got)
	want := []string{
		`0   1 [] |the payload is not valid JSON`,
		`0 ChargeJob pay-1 2 ["IOError: timed out"] |`,
		`0 PayJob pay-2 1 [] its batch still waits for the job|the job does not name its queue`,
		fmt.Sprintf(`%d ChargeJob pay-3 2 [] |`, dossier.InLiveQueue),
		fmt.Sprintf(`%d ChargeJob pay-4 2 [] |`, dossier.WithWorker),
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestAKeyOfTheWrongTypeLosesNoJob(t *testing.T) {
	q, server := open(t, "")
	server.Do("ZADD", "dead", 1798279680, job(1))
	for _, m := range q.Messages() {
		server.Do("SET", "queue:payments", "text")
		if err := q.HandBack(m.Original); err == nil || !strings.Contains(err.Error(), `"queue:payments" is not a list`) {
			t.Errorf("got %v", err)
		}
	}
	if server.Do("ZCARD", "dead") != int64(1) || server.Do("EXISTS", "queues") != int64(0) {
		t.Error("the script wrote something")
	}
}

func TestALiveQueueThatIsTooLongIsRefused(t *testing.T) {
	q, server := open(t, "")
	server.Do("SADD", "queues", "default")
	server.Lua(`for i = 0, tonumber(ARGV[1]) do redis.call('LPUSH', 'queue:default', i) end`, redisqueue.MaxLive)
	if err := q.ListLive(t.Context(), func(queues.Ref) {}); err == nil || !strings.Contains(err.Error(), "too long to see") {
		t.Errorf("got %v", err)
	}
}
