package audit

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/reprise/reprise/internal/sqldb"
)

// SchemaVersion is the number of the last migration.
const SchemaVersion = 1

//go:embed migrations/*.sql
var migrations embed.FS

// ErrNotMigrated means that the journal's schema is missing or older than this binary needs.
var ErrNotMigrated = errors.New(`the journal is not set up in this database, or needs an upgrade; run "reprise migrate"`)

// Migrate creates or upgrades schema reprise, and returns how many migrations it applied.
func (j *Journal) Migrate(ctx context.Context) (int, error) {
	if err := j.requirePrimary(ctx); err != nil {
		return 0, err
	}
	if err := j.Ready(ctx); !errors.Is(err, ErrNotMigrated) {
		return 0, err
	}
	// Asking first spares a role that owns the schema the privilege to create one.
	_, err := j.pool.Exec(ctx, fmt.Sprintf(`DO $$ BEGIN PERFORM pg_advisory_xact_lock(%d, 0);
		IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'reprise') THEN CREATE SCHEMA reprise; END IF; END $$`, lockSpace))
	if err != nil {
		return 0, fmt.Errorf("creating schema reprise: %w; run migrate as a role that may create it", err)
	}
	db := stdlib.OpenDBFromPool(j.pool)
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

// Ready returns nil when the schema is the one that this binary works with.
func (r *Reader) Ready(ctx context.Context) error {
	if r.ready.Load() {
		return nil
	}
	if r.pool == nil {
		return ErrNotMigrated
	}
	// The catalogue is open to every role, so a missing schema is told from a missing privilege.
	var exists bool
	err := r.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_tables
		WHERE schemaname = 'reprise' AND tablename = 'migrations')`).Scan(&exists)
	var version int
	if err == nil && exists {
		err = r.pool.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM reprise.migrations`).Scan(&version)
	}
	switch {
	case err != nil:
		return r.Explain(err)
	case version < SchemaVersion:
		return ErrNotMigrated
	case version > SchemaVersion:
		return fmt.Errorf("the journal's schema is version %d, newer than this reprise knows (%d); upgrade reprise", version, SchemaVersion)
	}
	r.ready.Store(true)
	return nil
}

// Writable returns nil when the journal is ready and is not on a standby.
func (j *Journal) Writable(ctx context.Context) error {
	if err := j.requirePrimary(ctx); err != nil {
		return err
	}
	return j.Ready(ctx)
}

func (j *Journal) requirePrimary(ctx context.Context) error {
	var readOnly bool
	if err := j.pool.QueryRow(ctx, `SELECT current_setting('transaction_read_only') = 'on'`).Scan(&readOnly); err != nil {
		return j.Explain(err)
	}
	if readOnly {
		return sqldb.ErrStandby
	}
	return nil
}

// ErrNoAccess means that the role lacks a privilege on the journal.
var ErrNoAccess = errors.New("this role may not use the journal")

// Explain adds the fix to an error from the journal's database.
func (r *Reader) Explain(err error) error {
	if server, ok := errors.AsType[*pgconn.PgError](err); ok && server.Code == "42501" {
		return fmt.Errorf("%w (%s); to look, it needs: GRANT USAGE ON SCHEMA reprise TO <role>; "+
			"GRANT SELECT ON ALL TABLES IN SCHEMA reprise TO <role>; "+
			"to change things, also INSERT and UPDATE", ErrNoAccess, server.Message)
	}
	return sqldb.Explain(r.pool, err)
}
