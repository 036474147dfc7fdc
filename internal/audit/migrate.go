package audit

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/reprise/reprise/internal/sqldb"
)

// SchemaVersion is the number of the last migration.
const SchemaVersion = 3

// oldestReadable is the oldest schema that can be read, and halted, without an upgrade.
const oldestReadable = 1

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNotMigrated means that the journal's schema is missing or older than this binary needs.
var ErrNotMigrated = errors.New(`the journal is not set up in this database, or needs an upgrade; run "reprise migrate"`)

// Migrate creates or upgrades schema reprise, and returns how many migrations it applied.
func (j *Journal) Migrate(ctx context.Context) (int, error) {
	if err := j.Writable(ctx); !errors.Is(err, ErrNotMigrated) {
		return 0, err
	}
	// Asking first spares a role that owns the schema the privilege to create one.
	_, err := j.pool.Exec(ctx, fmt.Sprintf(`DO $$ BEGIN PERFORM pg_advisory_xact_lock(%d, %d);
		IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'reprise') THEN CREATE SCHEMA reprise; END IF; END $$`,
		lockSpace, chainLock))
	if err != nil {
		return 0, fmt.Errorf("creating schema reprise: %w; run migrate as a role that may create it", err)
	}
	db := stdlib.OpenDBFromPool(j.pool.raw)
	defer func() { _ = db.Close() }()
	files, _ := fs.Sub(migrations, "migrations")
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockID(lockSpace), lock.WithLockTimeout(1, 300))
	if err != nil {
		return 0, err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithTableName("reprise.migrations"), goose.WithSessionLocker(locker))
	if err != nil {
		return 0, err
	}
	applied, err := provider.Up(ctx)
	if err != nil {
		return 0, fmt.Errorf("migrating schema reprise: %w", err)
	}
	return len(applied), nil
}

// Ready returns nil when the schema is one that this binary can read.
func (r *Reader) Ready(ctx context.Context) error { return r.require(ctx, oldestReadable) }

// Current returns nil when the schema needs no upgrade.
func (r *Reader) Current(ctx context.Context) error { return r.require(ctx, SchemaVersion) }

func (r *Reader) require(ctx context.Context, oldest int64) error {
	if r.version.Load() >= oldest {
		return nil
	}
	if r.pool == nil {
		return ErrNotMigrated
	}
	// The catalogue is open to every role, so a missing schema is told from a missing privilege.
	var exists bool
	err := r.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_tables
		WHERE schemaname = 'reprise' AND tablename = 'migrations')`).Scan(&exists)
	var version int64
	if err == nil && exists {
		err = r.pool.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM reprise.migrations`).Scan(&version)
	}
	switch {
	case err != nil:
		return r.Explain(err)
	case version < oldest:
		return ErrNotMigrated
	case version > SchemaVersion:
		return fmt.Errorf("the journal's schema is version %d, newer than this reprise knows (%d); upgrade reprise",
			version, SchemaVersion)
	}
	r.version.Store(version)
	return nil
}

// Writable returns nil when runs can be recorded: the schema is current, on a primary, with real sessions.
func (j *Journal) Writable(ctx context.Context) error {
	if err := j.checkServer(ctx); err != nil {
		return err
	}
	return j.Current(ctx)
}

// Haltable is Writable for a halt, which must not wait for someone to run an upgrade.
func (j *Journal) Haltable(ctx context.Context) error {
	if err := j.checkServer(ctx); err != nil {
		return err
	}
	return j.Ready(ctx)
}

func (j *Journal) checkServer(ctx context.Context) error {
	var readOnly bool
	if err := j.pool.QueryRow(ctx, `SELECT current_setting('transaction_read_only') = 'on'`).Scan(&readOnly); err != nil {
		return j.Explain(err)
	}
	if readOnly {
		return sqldb.ErrStandby
	}
	return j.CheckSessions(ctx)
}

// ErrPooled means that the journal cannot hold a run's lock.
var ErrPooled = errors.New("the journal is behind a pooler in transaction mode, where a run cannot hold its lock; " +
	`set "journal" to a URL that reaches PostgreSQL directly, or through a pooler in session mode`)

// CheckSessions returns ErrPooled if the journal's connections are not sessions of their own. It writes nothing.
func (r *Reader) CheckSessions(ctx context.Context) error {
	if r.hasSessions.Load() {
		return nil
	}
	shared, err := sqldb.SharesSessions(ctx, r.pool.raw)
	if err != nil {
		return r.Explain(err)
	}
	if shared {
		return ErrPooled
	}
	r.hasSessions.Store(true)
	return nil
}

// unlessNotMigrated lets a looking command take a journal that does not exist yet for an empty one.
func unlessNotMigrated(err error) error {
	if errors.Is(err, ErrNotMigrated) {
		return nil
	}
	return err
}
