// Package faults runs the real binary against crashes, races and lost replies, and judges each
// scenario by the provider simulator's ledger, the queues and the journal.
package faults

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/pgembed"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

// Scenarios spend most of their time waiting, so more of them run at once than there are cores.
var laneCount = flag.Int("lanes", 6, "scenarios that run at once")

// A lane runs one scenario at a time on a server of its own, which the scenario may restart.
type lane struct {
	server *pgembed.Server
	// databases holds the name of a migrated database for each binary, since a mutation may change the schema.
	databases map[string]string
}

var lanes chan *lane

func TestMain(m *testing.M) {
	flag.Parse()
	lanes = make(chan *lane, *laneCount)
	for range *laneCount {
		lanes <- &lane{databases: map[string]string{}}
	}
	code := m.Run()
	for range *laneCount {
		if l := <-lanes; l.server != nil {
			l.server.Stop()
		}
	}
	if totals.scenarios > 0 {
		fmt.Println(totals.String())
	}
	os.Exit(code)
}

// suite runs scenarios side by side, each as a subtest.
type suite struct {
	t       *testing.T
	running sync.WaitGroup
	// takes says whether the scenarios on a stack belong to this tier of tests.
	takes func(stack) bool
}

// onQuickStacks runs the scenarios that belong in every "go test". The build tag "stacks" adds the others.
func onQuickStacks(t *testing.T, scenarios func(*suite)) {
	s := newSuite(t)
	defer s.wait()
	s.takes = stack.isQuick
	scenarios(s)
}

func newSuite(t *testing.T) *suite {
	clitest.Binary(t, buildFlags(t, *mutate)...)
	return &suite{t: t, takes: func(stack) bool { return true }}
}

func (s *suite) wait() { s.running.Wait() }

// run stages a shop on a stack, lets play do its worst, then recovers and judges.
func (s *suite) run(name string, on stack, play func(*trial)) {
	if !s.takes(on) {
		return
	}
	s.inLane(on.String()+"/"+name, func(t *testing.T, l *lane) {
		tr := newTrial(t, l, on, *mutate)
		play(tr)
		verdict := tr.conclude()
		totals.add(tr, verdict)
		for _, b := range verdict {
			t.Errorf("%s: %s", b.promise, b.detail)
		}
	})
}

func (s *suite) inLane(name string, test func(*testing.T, *lane)) {
	l := <-lanes
	s.running.Go(func() {
		defer func() { lanes <- l }()
		s.t.Run(name, func(t *testing.T) { test(t, l) })
	})
}

// database returns the name of an empty shop with a journal. Emptying costs far less than creating.
func (l *lane) database(t *testing.T, cli clitest.CLI) string {
	if l.server == nil {
		server, err := pgembed.Start(t.Context(), "fsync=off", "full_page_writes=off", "shared_buffers=16MB", "max_connections=150")
		if err != nil {
			t.Fatal(err)
		}
		l.server = server
	}
	if name := l.databases[cli.Binary]; name != "" {
		dbtest.Script(t, l.server.URL(name), emptyTables)
		return name
	}
	name := fmt.Sprint("shop_", len(l.databases))
	url := l.server.URL(name)
	dbtest.Script(t, l.server.URL("postgres"), "CREATE DATABASE "+name)
	if err := shop.Install(t.Context(), url, shop.Symfony{}); err != nil {
		t.Fatal(err)
	}
	cli.Configure(fmt.Sprintf("version: 1\ndatabase: %q\n", url))
	cli.Must("migrate")
	dbtest.Script(t, url, strings.Join(append(shoptest.Laravel.Tables(), shoptest.River.Tables()...), ";")+";"+witness)
	l.databases[cli.Binary] = name
	return name
}

// The loop waits for the last scenario's sessions to end, which PostgreSQL 13 cannot do by itself.
// The replica role switches off the triggers that keep the journal append-only.
const emptyTables = `
	DO $$ DECLARE others int[] := ARRAY(SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid());
	BEGIN
		LOOP
			PERFORM pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = ANY(others);
			EXIT WHEN NOT FOUND;
			PERFORM pg_sleep(0.01), pg_stat_clear_snapshot();
		END LOOP;
	END $$;
	SET session_replication_role = replica;
	DO $$ DECLARE name text; BEGIN
		FOR name IN SELECT schemaname || '.' || tablename FROM pg_tables
			WHERE schemaname IN ('public', 'reprise') AND tablename !~ 'version|migration' LOOP
			EXECUTE 'DELETE FROM ' || name;
		END LOOP;
	END $$`
