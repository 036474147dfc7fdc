package faults

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

var order = shoptest.Order

// A trial is one scenario's world. The shop has no guard and the provider recognises no key,
// so only reprise stands between a payment and its second charge.
type trial struct {
	*shoptest.World
	stack
	lane *lane
	// broker is nil for a queue that is all in SQL.
	broker broker
	// journal and application are the URLs that reprise is given.
	journal, application string
	journalDB            sqldb.DB
	config               string
	cli                  clitest.CLI

	orders    []shop.Order
	originals []shop.Message
	// untouchable holds the keys that must never be sent: they had an effect, or a refusal, from the start.
	untouchable map[string]bool
	// ownTries counts the deliveries that the shop made by itself, to stage the past.
	ownTries map[string]int
	pasts    map[string]past

	quietPeriod  time.Duration
	late         lateRequests
	lateLandings int

	mu        sync.Mutex
	operators []*clitest.Process
	restarts  atomic.Int64
	webhooks  atomic.Int64
	proxies   []*proxy

	suspensions, silences, crashLoops int
	// duringStalls holds what could be judged only while an operator was stalled.
	duringStalls verdict
}

func newTrial(t *testing.T, l *lane, on stack, mutation string) *trial {
	tr := &trial{stack: on, lane: l, untouchable: map[string]bool{}, pasts: map[string]past{}}
	tr.cli = clitest.New(t, "", buildFlags(t, mutation)...)
	database := l.database(t, tr.cli)
	tr.journal = l.server.URL(database)
	options := shop.Options{Database: tr.journal, Queue: queues[on.queue], Guard: shop.GuardNone}
	if start := brokers[on.queue]; start != nil {
		tr.broker = start(t)
		options.Queue = tr.broker
	}
	options.Effect = on.effect
	options.Ships = on.finish != ""
	if on.finish == "replay" {
		options.Guard = shop.GuardUsual // which is what that way of finishing relies on
	}
	settings := shop.Settings{Via: on.via, Provider: on.provider, Canary: shoptest.Canary, Database: "${DATABASE_URL}"}
	tr.application = tr.journal
	if on.pooled {
		tr.application = dbtest.PgBouncer(t, tr.journal, "transaction")
	}
	if on.mariaDB {
		options.Database = dbtest.MariaDB(t)
		tr.application = options.Database
		if err := shop.Install(t.Context(), options.Database, options.Queue); err != nil {
			t.Fatal(err)
		}
	}
	if tr.application != tr.journal {
		settings.Database = "${APPLICATION_URL}"
		settings.Journal = "${DATABASE_URL}"
	}
	tr.World = shoptest.New(t, options)
	tr.journalDB = tr.DB
	if on.mariaDB {
		tr.journalDB = dbtest.Open(t, tr.journal)
	}
	tr.watch(nil)
	tr.cli = tr.cli.With("DATABASE_URL="+tr.journal, "APPLICATION_URL="+tr.application)
	tr.config = tr.Shop.Config(settings)
	if on.via == "command" {
		tr.edit("via: queue", "via: command, command: "+tr.retryCommand())
	}
	if on.finish == "replay" {
		tr.edit(finishLine.FindString(tr.config), "finish: {via: replay}")
	}
	// Each crash may count as a try, and a scenario can hold many.
	tr.edit("replay: {", "replay: {max_replays: 50, ")
	t.Cleanup(func() {
		for _, p := range tr.operators {
			if t.Failed() && p.Ended() {
				t.Log(p.Wait().Brief())
			}
		}
	})
	return tr
}

func (tr *trial) edit(old, replacement string) {
	if !strings.Contains(tr.config, old) {
		tr.T.Fatalf("the configuration has no %q", old)
	}
	tr.config = strings.ReplaceAll(tr.config, old, replacement)
	tr.cli.Configure(tr.config)
}

func replay(more ...string) []string {
	return append([]string{"replay", "--limit", "100", "--max-failures", "100"}, more...)
}

// impatient is a replay for scenarios in which some result never comes.
func impatient() []string { return replay("--wait", "400ms") }

func reconcile() []string { return []string{"reconcile"} }

// start launches one operator.
func (tr *trial) start(args []string, env ...string) *clitest.Process {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	author := fmt.Sprint("operator-", len(tr.operators)+1)
	p := tr.cli.With(env...).Start(append(args, "--yes", "--json", "--reason", "a scenario", "--author", author)...)
	tr.operators = append(tr.operators, p)
	return p
}

func (tr *trial) run(args []string, env ...string) clitest.Result {
	return tr.start(args, env...).Wait()
}

// crash runs a command that must be killed at a crash point.
func (tr *trial) crash(args []string, point string) {
	tr.T.Helper()
	if result := tr.run(args, "REPRISE_CRASH_AT="+point); result.Signal != syscall.SIGKILL {
		tr.T.Fatalf("%s was never reached by %s", point, result.Brief())
	}
	tr.awaitDeaths()
}

// awaitDeaths waits until the server has noticed that every operator is gone, and their requests have landed.
func (tr *trial) awaitDeaths() {
	clitest.Eventually(tr.T, "the runs' locks to be free", func() bool {
		return tr.Shop.Landed() && dbtest.Value(tr.T, tr.journalDB, "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == "0"
	})
}

const pausedText = "paused at "

// pause starts a command, and returns once it has stopped at a crash point.
func (tr *trial) pause(args []string, point string, env ...string) *clitest.Process {
	tr.T.Helper()
	p := tr.start(args, append(env, "REPRISE_PAUSE_AT="+point)...)
	p.WaitFor(pausedText)
	return p
}

// resume lets paused commands run to their end, and returns the first one's result.
// It signals more than once, as a command announces its pause a moment before it stops.
func (tr *trial) resume(paused ...*clitest.Process) clitest.Result {
	clitest.Eventually(tr.T, "the paused operators to end", func() bool {
		ended := true
		for _, p := range paused {
			p.Signal(syscall.SIGCONT)
			ended = ended && p.Ended()
		}
		return ended
	})
	return paused[0].Wait()
}

// restart crashes PostgreSQL and waits for it to recover.
func (tr *trial) restart() {
	tr.restarts.Add(1)
	if err := tr.lane.server.Restart(tr.T.Context()); err != nil {
		tr.T.Error(err)
		return
	}
	// The judge's own pool may hold connections to the old server. Each try that fails drops one.
	clitest.Eventually(tr.T, "the judge to reconnect", func() bool {
		_, err := sqldb.Value(tr.T.Context(), tr.journalDB.ReadOnly(), "SELECT 1", nil)
		return err == nil
	})
}

// losingCommit returns the environment of an operator who never hears back about their nth commit.
func (tr *trial) losingCommit(nth int) (env string, through *proxy) {
	through = startProxy(tr.T, filepath.Join(tr.lane.server.SocketDir(), ".s.PGSQL.5432"))
	through.countdown.Store(int64(nth))
	tr.proxies = append(tr.proxies, through)
	return "DATABASE_URL=postgres://postgres@" + through.address + "/" + tr.lane.databases[tr.cli.Binary] + "?sslmode=disable", through
}

// atCharge runs event when the provider receives its nth request to charge, before it serves it.
func (tr *trial) atCharge(nth int, event func()) {
	var count atomic.Int64
	tr.watch(func(r *http.Request) {
		if r.Method == http.MethodPost && count.Add(1) == int64(nth) {
			event()
		}
	})
}

func (tr *trial) awaitStalled(count int) {
	clitest.Eventually(tr.T, "a stalled command", func() bool { return tr.Shop.Stalled() >= count })
}
