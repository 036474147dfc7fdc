package history

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/wire"
)

type addresses struct{ database, provider, application string }

// A stage plays one sequence at a time. Connecting costs more than a whole sequence, so its database, its servers
// and, for as long as the shop stays the same, reprise's own connections are used again.
type stage struct {
	addresses
	ctx    context.Context
	folder string
	db     *pgx.Conn
	// ahead is how far every clock is ahead of the real one: reprise's, the database's and the provider's.
	ahead atomic.Int64
	world atomic.Pointer[world]

	shop   shop
	opened map[naming]*ops.Ops
}

// controls lets the test move the database's clock, since its functions come before the built-in ones.
// While the workers are up, a job is theirs as soon as it is queued.
const controls = `
	CREATE TABLE controls (ahead interval, workers_up boolean);
	INSERT INTO controls VALUES ('0', true);
	CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE plpgsql
		AS 'BEGIN RETURN pg_catalog.clock_timestamp() + (SELECT ahead FROM public.controls); END';
	CREATE FUNCTION public.now() RETURNS timestamptz STABLE LANGUAGE plpgsql
		AS 'BEGIN RETURN pg_catalog.now() + (SELECT ahead FROM public.controls); END';
	CREATE FUNCTION worker_takes_job() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
		IF (SELECT workers_up FROM controls) THEN
			NEW.attempts := 1;
			NEW.reserved_at := extract(epoch FROM now());
		END IF;
		RETURN NEW;
	END $$;
	DO $$ BEGIN
		EXECUTE format('ALTER DATABASE %I SET search_path = public, pg_catalog', current_database());
		EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database());
	END $$;
	CREATE FUNCTION empty_tables() RETURNS void LANGUAGE plpgsql SET session_replication_role = replica AS $$
	DECLARE name text;
	BEGIN
		FOR name IN SELECT oid::regclass FROM pg_class
			WHERE relnamespace IN ('public'::regnamespace, 'reprise'::regnamespace) AND relkind = 'r'
				AND relname !~ 'version|migration|controls' AND pg_relation_size(oid) > 0
		LOOP
			EXECUTE 'DELETE FROM ' || name;
		END LOOP;
	END $$`

func newStage(t *testing.T) *stage {
	s := &stage{ctx: t.Context(), folder: t.TempDir(), opened: map[naming]*ops.Ops{}}
	s.database = dbtest.Postgres(t)
	dbtest.Script(t, s.database, controls)
	s.provider = s.serve(t, (*world).serveProvider)
	s.application = s.serve(t, (*world).serveApplication)

	var err error
	s.db, err = pgx.Connect(s.ctx, s.database)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.closeReprise()
		_ = s.db.Close(context.Background())
	})
	migrator, err := s.open("version: 1\ndatabase: " + s.database)
	if err != nil {
		t.Fatal(err)
	}
	defer migrator.Close()
	if _, err := migrator.Migrate(s.ctx); err != nil {
		t.Fatal(err)
	}
	return s
}

// serve starts a server that hands each request to the world of the moment, and returns its address.
func (s *stage) serve(t *testing.T, handle func(*world, http.ResponseWriter, *http.Request)) string {
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		handle(s.world.Load(), out, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func (s *stage) now() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }

func (s *stage) setClocks(ahead time.Duration) error {
	s.ahead.Store(int64(ahead))
	_, err := s.db.Exec(s.ctx, "UPDATE controls SET ahead = $1", ahead)
	return err
}

// reset leaves an empty shop and an empty journal.
func (s *stage) reset(next shop) error {
	script := "SELECT empty_tables()"
	if s.shop.lane == nil || s.shop.String() != next.String() {
		s.closeReprise()
		s.shop = next
		script += ";" + next.tables()
		if _, err := s.db.Exec(s.ctx, "VACUUM controls, reprise.runs, reprise.attempts, reprise.journal, reprise.archive"); err != nil {
			return err
		}
		if err := s.db.DeallocateAll(s.ctx); err != nil {
			return err
		}
	}
	if _, err := s.db.Exec(s.ctx, script); err != nil {
		return err
	}
	// Each sequence starts just after a whole second, so that dates in whole seconds fall the same way on each run.
	return s.setClocks(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
}

// reprise returns the product, as it is configured under one name of the flow.
func (s *stage) reprise(names naming) (*ops.Ops, error) {
	if opened := s.opened[names]; opened != nil {
		return opened, nil
	}
	text, err := s.shop.configuration(s.addresses, names)
	if err != nil {
		return nil, err
	}
	opened, err := s.open(text)
	if err != nil {
		return nil, err
	}
	s.opened[names] = opened
	return opened, nil
}

func (s *stage) open(configuration string) (*ops.Ops, error) {
	path := filepath.Join(s.folder, "reprise.yaml")
	if err := os.WriteFile(path, []byte(configuration), 0o600); err != nil {
		return nil, err
	}
	cfg, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	return ops.Open(cfg, wire.Options{Clock: s.now})
}

func (s *stage) closeReprise() {
	for _, opened := range s.opened {
		opened.Close()
	}
	clear(s.opened)
}
