package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/sqldb"
)

// RiverSchema holds the jobs, in the journal's database, apart from any that the application has.
// It holds nothing that cannot be worked out again.
const RiverSchema = "reprise_river"

const (
	// jobTimeout bounds every job but a scheduled pass.
	jobTimeout = time.Hour
	// stopTimeout is how long a graceful stop waits for jobs and requests before it cancels them.
	stopTimeout = 25 * time.Second
	dueTimeout  = 30 * time.Second
)

// hasJobs reports whether a configuration gives the daemon background work, and so needs RiverSchema.
func hasJobs(c *config.Config) bool {
	scheduled := slices.ContainsFunc(c.Flows, func(f *config.Flow) bool { return f.ReconcileEvery > 0 || f.SweepEvery > 0 })
	return scheduled || c.Outbox != nil || len(c.Webhooks) > 0
}

// Migrate creates or upgrades RiverSchema, if the configuration needs it.
func Migrate(ctx context.Context, operations *ops.Ops) error {
	if !hasJobs(operations.Config()) {
		return nil
	}
	pool, err := operations.JournalPool()
	if err != nil {
		return err
	}
	return migrateRiver(ctx, pool)
}

// work registers the function for one kind of job, in a queue of its own, so that no kind starves another.
// A job gets one attempt: whatever is still due is found again by its schedule.
func work[T river.JobArgs](d *Daemon, workers int, do func(context.Context, T) error) {
	var zero T
	d.queues[zero.Kind()] = river.QueueConfig{MaxWorkers: workers}
	river.AddWorker(d.workers, river.WorkFunc(func(ctx context.Context, job *river.Job[T]) error {
		err := do(ctx, job.Args)
		if err != nil && !d.stopping() {
			d.log.Error("job failed", "job", zero.Kind(), "error", err)
		}
		return err
	}))
}

// schedule asks which jobs are due. Every replica asks, and not River's leader alone, whose death
// would pause them until the next election. A job that must not run twice at once uses exclusively.
type schedule struct {
	every time.Duration
	due   func(context.Context) ([]river.JobArgs, error)
}

// every calls due at the start and at each interval, and enqueues what it returns.
func (d *Daemon) every(interval time.Duration, due func(context.Context) ([]river.JobArgs, error)) {
	d.schedules = append(d.schedules, schedule{interval, due})
}

// runSchedule enqueues what is due, until the daemon stops.
func (d *Daemon) runSchedule(ctx context.Context, s schedule, client *river.Client[pgx.Tx]) {
	d.repeat(ctx, s.every, "scheduling failed", func() (done bool, err error) {
		ctx, cancel := context.WithTimeout(ctx, dueTimeout)
		defer cancel()
		jobs, err := s.due(ctx)
		for _, job := range jobs {
			if _, err := client.Insert(ctx, job, &river.InsertOpts{Queue: job.Kind(), MaxAttempts: 1}); err != nil {
				return false, sqldb.Explain(d.journal, err)
			}
		}
		return false, err
	})
}

// repeat calls try until it is done or ctx ends. An error that goes on is logged once a minute.
func (d *Daemon) repeat(ctx context.Context, interval time.Duration, failure string, try func() (done bool, err error)) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	var logged time.Time
	for {
		done, err := try()
		switch {
		case done || ctx.Err() != nil:
			return
		case err == nil:
			logged = time.Time{}
		case time.Since(logged) > time.Minute:
			logged = time.Now()
			d.log.Error(failure, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// runJobs waits for the database, then works until ctx ends and the jobs under way have finished.
func (d *Daemon) runJobs(ctx context.Context) error {
	if len(d.queues) == 0 {
		d.working.Store(true)
		return nil
	}
	client, err := river.NewClient(riverpgxv5.New(d.journal), &river.Config{
		Schema: RiverSchema, Queues: d.queues, Workers: d.workers, Logger: slog.New(atLeast{d.log.Handler(), slog.LevelWarn}),
		FetchCooldown: 10 * time.Millisecond, JobTimeout: jobTimeout, RescueStuckJobsAfter: jobTimeout + 5*time.Minute,
		SoftStopTimeout: stopTimeout, CompletedJobRetentionPeriod: time.Hour, DiscardedJobRetentionPeriod: 24 * time.Hour,
		// Rebuilding an index needs its owner, which the role of "serve" need not be.
		ReindexerSchedule: river.NeverSchedule(),
	})
	if err != nil {
		return err
	}
	started := false
	d.repeat(ctx, time.Second, "background work cannot start yet", func() (bool, error) {
		if err := d.sources.Journal.CheckSessions(ctx); err != nil {
			return false, err
		}
		err := migrateRiver(ctx, d.journal)
		if err == nil {
			err = client.Start(ctx)
		}
		started = err == nil
		return started, err
	})
	if !started {
		return nil
	}
	d.working.Store(true)
	d.log.Info("background work started")
	for _, s := range d.schedules {
		d.background.Go(func() { d.runSchedule(ctx, s, client) })
	}
	<-client.Stopped()
	return nil
}

// migrateRiver creates or upgrades RiverSchema. When that is up to date, it needs no right to create.
func migrateRiver(ctx context.Context, pool *pgxpool.Pool) error {
	settings := &rivermigrate.Config{Schema: RiverSchema, Logger: slog.New(slog.DiscardHandler)}
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), settings)
	if err != nil {
		return err
	}
	conn, err := connect(ctx, pool)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, `SELECT pg_advisory_lock(`+strconv.Itoa(lockClass)+`, hashtext('migrate'));
		DO $$ BEGIN IF to_regnamespace('`+RiverSchema+`') IS NULL THEN CREATE SCHEMA `+RiverSchema+`; END IF; END $$`)
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if sqldb.Rejected(err) {
		return fmt.Errorf(`setting up schema %s: %w; run "reprise migrate" as the database's owner, and grant this role its use`, RiverSchema, err)
	}
	return err
}
