package ops

import (
	"context"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/kit"
)

// Migration is the state of a schema after it was brought up to date.
type Migration struct {
	// Database names where the schema is, without credentials.
	Database         string
	Applied, Version int
}

// Migrate creates or upgrades the journal. It is safe to repeat.
func (o *Ops) Migrate(ctx context.Context) (Migration, error) {
	engine, err := o.app.Engine()
	if err != nil {
		return Migration{}, err
	}
	if err := o.app.CreateJournal(ctx); err != nil {
		return Migration{}, err
	}
	applied, err := engine.Journal.Migrate(ctx)
	if err != nil {
		return Migration{}, err
	}
	return Migration{Database: engine.Journal.Name(), Applied: applied, Version: audit.SchemaVersion}, nil
}

// MigrateKit creates or upgrades the kit in the application's database. It is safe to repeat.
func (o *Ops) MigrateKit(ctx context.Context) (Migration, error) {
	from, err := kit.Migrate(ctx, o.app.Config.Database)
	if err != nil {
		return Migration{}, err
	}
	return Migration{Database: o.app.Sources.Database, Applied: kit.Version - int(from), Version: kit.Version}, nil
}
