// Package daemon is "reprise serve": an HTTP server, and background work on River.
// Each feature is a part: one function that adds its routes, jobs and schedules.
package daemon

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/replicas"
	"github.com/reprise/reprise/internal/sqldb"
)

// parts do no I/O, so that serve starts while a database is away.
var parts = []func(*Daemon) error{addHealth, addReceiver, addRelay, addLookUps, addSchedule, addSweeps, addWatch}

// Options is what a Daemon works with.
type Options struct {
	Ops *ops.Ops
	// Journal is the journal's database, which also holds River's tables.
	Journal *pgxpool.Pool
	// Providers is the one whose hooks Ops was opened with.
	Providers *Providers
	// Author names the daemon in the journal.
	Author string
	Log    *slog.Logger
}

// Daemon is one replica.
type Daemon struct {
	config    *config.Config
	ops       *ops.Ops
	sources   *preview.Sources
	journal   *pgxpool.Pool
	shared    replicas.Store
	app       *pgxpool.Pool // the kit's tables; nil when the configuration does not use them
	providers *Providers
	author    string
	log       *slog.Logger

	mux       *http.ServeMux
	workers   *river.Workers
	queues    map[string]river.QueueConfig
	schedules []schedule
	checks    []check
	// loops run beside River, until the daemon stops.
	loops []func(context.Context)

	working atomic.Bool
	// stop is closed when a graceful stop begins. A long job watches it.
	stop       <-chan struct{}
	background sync.WaitGroup
}

// Run serves until ctx ends, then lets the requests and jobs under way finish.
func Run(ctx context.Context, listener net.Listener, o Options) error {
	group, ctx := errgroup.WithContext(ctx)
	d := &Daemon{
		config: o.Ops.Config(), ops: o.Ops, sources: o.Ops.Sources(), journal: o.Journal,
		providers: o.Providers, author: o.Author, log: o.Log, stop: ctx.Done(),
		mux: http.NewServeMux(), workers: river.NewWorkers(), queues: map[string]river.QueueConfig{},
	}
	d.shared = replicas.NewStore(audit.NewJournal(d.sources.Journal))
	d.providers.shared = d.shared
	if d.config.UsesKit() {
		var err error
		d.app, err = d.openKit(ctx)
		if err != nil {
			return err
		}
		defer sqldb.ClosePool(d.app)
	}
	for _, add := range parts {
		if err := add(d); err != nil {
			return err
		}
	}
	server := &http.Server{
		Handler: d.mux, ErrorLog: slog.NewLogLogger(d.log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 20 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
	}
	d.log.Info("listening", "url", "http://"+listener.Addr().String())
	group.Go(func() error { return d.runJobs(ctx) })
	for _, loop := range d.loops {
		d.background.Go(func() { loop(ctx) })
	}
	group.Go(func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})

	<-ctx.Done()
	d.log.Info("stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
	defer d.background.Wait()
	return group.Wait()
}

// openKit fails on what no wait will mend, a missing or newer schema, and not on a database that is away.
func (d *Daemon) openKit(ctx context.Context) (*pgxpool.Pool, error) {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	err := kit.Check(ctx, d.sources.DB)
	if errors.Is(err, kit.ErrNotInstalled) || errors.Is(err, kit.ErrTooNew) || errors.Is(err, kit.ErrNotPostgres) {
		return nil, err
	}
	return sqldb.Opener{Waiting: func(message string) { d.log.Warn(message) }}.OpenPool(d.config.Database)
}

func (d *Daemon) stopping() bool {
	select {
	case <-d.stop:
		return true
	default:
		return false
	}
}
