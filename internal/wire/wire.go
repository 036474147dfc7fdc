// Package wire turns a configuration into objects. It is the only importer of adapters.
package wire

import (
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/clock"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/pgembed"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/sqldb"
)

// App is a configuration made ready to use. Nothing connects until it is needed.
type App struct {
	// Config is the configuration, with the kit spelt out as ordinary settings.
	Config *config.Config
	// Adapters are the types that the configuration could name.
	Adapters Adapters
	// Sources is all that a looking command is given.
	Sources *preview.Sources

	engine   *change.Engine
	journal  *pgxpool.Pool   // nil when a MySQL application names no journal
	embedded *pgembed.Shared // nil unless the journal is embedded
	opener   sqldb.Opener
	dbs      map[string]sqldb.DB
	queues   map[string]openQueue
}

// Options is what the caller adds to a configuration. The zero value suits a command.
type Options struct {
	// Hooks, which may be nil, gives each named provider its hooks.
	Hooks func(provider string) providers.Hooks
	Clock clock.Clock
	// Waiting, which may be nil, is given a sentence for the operator when a database is slow to answer.
	Waiting func(message string)
	// Adapters, if set, replaces BuiltIn.
	Adapters *Adapters
}

// Open builds the objects. It leaves cfg as it is.
func Open(cfg *config.Config, options Options) (*App, error) {
	app := &App{Config: kit.Expand(cfg), Adapters: BuiltIn(), dbs: map[string]sqldb.DB{}, queues: map[string]openQueue{}}
	app.opener = sqldb.Opener{Waiting: options.Waiting}
	if options.Adapters != nil {
		app.Adapters = *options.Adapters
	}
	if err := app.build(options); err != nil {
		app.Close()
		return nil, err
	}
	return app, nil
}

func (a *App) build(options Options) error {
	cfg := a.Config
	db, err := a.database(cfg.Database, cfg.Source.At("database"))
	if err != nil {
		return err
	}
	if err := a.openJournal(); err != nil {
		return err
	}
	a.Sources = &preview.Sources{
		UnrelatedFlows: cfg.UnrelatedFlows,
		Database:       db.Name(),
		DB:             db.ReadOnly(),
		Journal:        audit.NewReader(a.journal),
		UsesKit:        cfg.UsesKit(),
		Clock:          options.Clock,
	}
	a.engine = &change.Engine{
		Sources: a.Sources,
		Journal: audit.NewJournal(a.Sources.Journal),
		DB:      db,
		Dir:     cfg.Dir,
		Records: map[*preview.Flow]*intentions.Writer{},
		Queues:  map[*preview.Binding]change.Queue{},
	}
	byName, err := a.newProviders(options)
	if err != nil {
		return err
	}
	for _, flow := range cfg.Flows {
		if err := a.addFlow(flow, byName[flow.Provider]); err != nil {
			return err
		}
	}
	return nil
}

// database shares one pool per URL, so that a queue beside the intentions changes in their transaction.
func (a *App) database(url string, at config.Block) (sqldb.DB, error) {
	if a.dbs[url] == nil {
		db, err := a.opener.Open(url)
		if err != nil {
			return nil, at.Errorf("%v", err)
		}
		a.dbs[url] = db
	}
	return a.dbs[url], nil
}

// Engine hands out the writers. Only commands that change things call it.
func (a *App) Engine() (*change.Engine, error) {
	if a.journal == nil {
		return nil, a.needsJournal()
	}
	return a.engine, nil
}

// JournalPool is the journal's database, where the daemon also keeps its schedule. It is nil when there is none.
func (a *App) JournalPool() *pgxpool.Pool { return a.journal }

func (a *App) needsJournal() error {
	return a.Config.Source.At("journal").Errorf(`the journal needs PostgreSQL: ` +
		`set "journal" to a postgres:// URL, or to "embedded" on a single machine`)
}

// Close ends every connection.
func (a *App) Close() {
	for _, db := range a.dbs {
		db.Close()
	}
	if a.journal != nil {
		sqldb.ClosePool(a.journal)
	}
	if a.embedded != nil {
		a.embedded.Leave()
	}
}
