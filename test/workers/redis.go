package workers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/redistest"
)

// startRedis gives an application its Redis. reprise reaches it through a proxy, as a user with the manual's rights.
func startRedis(t testing.TB) (server *redistest.Server, proxy *redistest.Proxy, repriseURL string) {
	server = redistest.Start(t)
	proxy = server.Proxy()
	url := server.User("reprise", RedisPassword, redistest.ReadWrite)
	return server, proxy, strings.Replace(url, server.Address, strings.TrimPrefix(proxy.URL, "redis://"), 1)
}

// RedisPassword is that of reprise's user.
const RedisPassword = "test-only-redis-password"

// lua counts with a script.
func (a *App) lua(script string) func() int { return func() int { return a.Redis.Lua(script) } }

// LaravelOnRedis is Laravel with its live jobs in Redis.
func LaravelOnRedis(t testing.TB, database string) *App {
	t.Helper()
	server, proxy, url := startRedis(t)
	a := Laravel(t, database, "QUEUE_CONNECTION=redis", "REDIS_PORT="+strconv.Itoa(server.Port))
	a.Redis = server
	a.Link = proxy
	a.queue = strings.Replace(a.queue, "{type: laravel,", fmt.Sprintf("{type: laravel, redis: {url: %q, prefix: shop_},", url), 1)
	a.live = a.lua(`local key = 'shop_queues:payments'
		return redis.call('LLEN', key) + redis.call('ZCARD', key .. ':delayed') + redis.call('ZCARD', key .. ':reserved')`)
	return a
}

// The transports that SymfonyOnRedis can move there.
const (
	LiveTransport    = "async"
	FailureTransport = "failed"
)

// SymfonyOnRedis is Symfony with some of its transports on Redis.
func SymfonyOnRedis(t testing.TB, database string, transports []string, settings ...string) *App {
	t.Helper()
	server, proxy, url := startRedis(t)
	for _, name := range transports {
		settings = append(settings, fmt.Sprintf("APP_DSN_%s=%s/%[1]s?delete_after_ack=true", name, server.URL))
	}
	a := Symfony(t, database, settings...)
	a.Redis = server
	a.Link = proxy
	for _, name := range transports {
		count := a.lua(fmt.Sprintf(`return redis.call('XLEN', '%s') + redis.call('ZCARD', '%[1]s__queue')`, name))
		dsn := strconv.Quote(url + "/" + name)
		if name == LiveTransport {
			a.live = count
			a.queue = strings.Replace(a.queue, "{async: default}", "{async: "+dsn+"}", 1)
		} else {
			a.failed = count
			a.queue = strings.Replace(a.queue, "{type: symfony,", "{type: symfony, failed: "+dsn+",", 1)
		}
	}
	return a
}

// newScriptApp sets up an application that is one script, on PostgreSQL and Redis.
func newScriptApp(t testing.TB, interpreter, script string, settings ...string) (a *App, repriseURL string) {
	t.Helper()
	server, proxy, url := startRedis(t)
	a = newConsoleApp(t, dbtest.Postgres(t), interpreter, script, append(settings, "REDIS_URL="+server.URL))
	a.Redis = server
	a.Link = proxy
	a.dispatch = func() { a.Run("dispatch") }
	a.work = func() func() { return a.start("work", workerLifetime) }
	return a, url
}

// Sidekiq sets up the Sidekiq application. A job is tried once.
func Sidekiq(t testing.TB) *App {
	t.Helper()
	if exec.Command("ruby", "-e", "require 'sidekiq'; require 'pg'").Run() != nil {
		t.Skip("Sidekiq is not installed; install the packages ruby-sidekiq and ruby-pg")
	}
	a, url := newScriptApp(t, "ruby", "sidekiq/app.rb")
	a.queue = fmt.Sprintf(`{type: sidekiq, url: %q, messages: [ChargeOrderJob],
         fields: {key: args.0, reference: args.1, amount_minor: args.2, currency: args.3}}`, url)
	a.failed = a.lua(`return redis.call('ZCARD', 'dead')`)
	a.live = a.lua(`return redis.call('LLEN', 'queue:payments') + redis.call('ZCARD', 'retry')`)
	return a
}

// BullMQ sets up the application on that major version of BullMQ. A job is tried twice.
func BullMQ(t testing.TB, version int) *App {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	modules := filepath.Join(cache, "reprise-ci", "node", "node_modules")
	name := "bullmq" + strconv.Itoa(version)
	if _, err := os.Stat(filepath.Join(modules, name)); err != nil {
		t.Skipf("BullMQ is not installed; .ci/run installs %s in %s",
			testkit.Path(t, "testdata", "apps", "bullmq", "package.json"), modules)
	}
	a, url := newScriptApp(t, "node", "bullmq/app.js", "NODE_PATH="+modules, "APP_BULLMQ="+name)
	a.queue = fmt.Sprintf(`{type: bullmq, url: %q, queue: payments,
         fields: {key: key, reference: order, amount_minor: amount, currency: currency}}`, url)
	a.failed = a.lua(`return redis.call('ZCARD', 'bull:payments:failed')`)
	a.live = a.lua(`local key = 'bull:payments:'
		return redis.call('LLEN', key .. 'wait') + redis.call('LLEN', key .. 'active') + redis.call('ZCARD', key .. 'delayed')`)
	return a
}
