// Package wire turns a configuration into objects. It is the only importer of adapters.
package wire

import (
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/classify"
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
	Config *config.Config
	// Adapters are the types that the configuration could name.
	Adapters Adapters
	// Sources is all that a looking command is given.
	Sources *preview.Sources

	engine   *change.Engine
	journal  *pgxpool.Pool   // nil when a MySQL application names no journal
	embedded *pgembed.Shared // nil unless the journal is embedded
	dbs      map[string]sqldb.DB
	queues   map[string]openQueue
}

// Options is what the caller adds to a configuration. The zero value suits a command.
type Options struct {
	// Hooks, which may be nil, gives each named provider its hooks.
	Hooks func(provider string) providers.Hooks
	Clock clock.Clock
	// Adapters, if set, replaces BuiltIn.
	Adapters *Adapters
}

// Open builds the objects.
func Open(cfg *config.Config, options Options) (*App, error) {
	kit.Expand(cfg)
	app := &App{Config: cfg, Adapters: BuiltIn(), dbs: map[string]sqldb.DB{}, queues: map[string]openQueue{}}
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
	a.Sources = &preview.Sources{Database: db.Name(), DB: db.ReadOnly(), Journal: audit.NewReader(a.journal), UsesKit: kit.Used(cfg), Clock: options.Clock}
	a.engine = &change.Engine{Sources: a.Sources, Journal: audit.NewJournal(a.Sources.Journal), DB: db, Dir: cfg.Dir,
		Records: map[*preview.Flow]*intentions.Writer{}, Queues: map[*preview.Binding]change.Queue{}}
	built := map[string]providers.Provider{}
	for _, name := range slices.Sorted(maps.Keys(cfg.Providers)) {
		if name == config.NoProvider {
			return cfg.Source.At("providers", name).Errorf(`"none" is how a flow says that it has no provider; give this one another name`)
		}
		env := providers.Env{Dir: cfg.Dir, Zone: cfg.Timezone.Location, Clock: options.Clock}
		if options.Hooks != nil {
			env.Hooks = options.Hooks(name)
		}
		built[name], err = a.newProvider(cfg.Source.At("providers", name), env)
		if err != nil {
			return err
		}
	}
	for _, configured := range cfg.Flows {
		flow := &preview.Flow{Flow: configured, Provider: built[configured.Provider]}
		flow.Policy = policy(flow)
		if flow.Intentions != nil {
			flow.Records = intentions.NewReader(a.Sources.DB, configured, cfg.Timezone.Location)
			flow.Records.Matters = flow.Policy.IsIndeterminate
			a.engine.Records[flow] = intentions.NewWriter(flow.Records)
		}
		a.Sources.Flows = append(a.Sources.Flows, flow)
		for _, queue := range flow.Queues {
			if err := a.bind(flow, queue); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *App) newProvider(block config.Block, env providers.Env) (providers.Provider, error) {
	_, options := block.Split("type")
	name := block.At("type").Text()
	if name == config.NoProvider {
		return nil, options.Decode(&struct{}{})
	}
	kind, known := a.Adapters.Provider(name)
	if !known {
		return nil, block.At("type").Unknown(`provider "type"`, name, a.Adapters.ProviderNames())
	}
	return kind.New(options, env)
}

func policy(flow *preview.Flow) classify.Policy {
	p := classify.Policy{
		Local: flow.Local(), HasIntentions: flow.Intentions != nil, SendsKey: flow.SendsKey,
		QuietPeriod: time.Duration(flow.QuietPeriod), StaleAfter: time.Duration(flow.StaleAfter),
		ConvergeWithin: time.Duration(flow.ConvergeWithin), Final: flow.Errors.Final, Indeterminate: flow.Errors.Indeterminate,
	}
	if flow.Intentions != nil {
		p.Retention = time.Duration(flow.Intentions.Retention)
	}
	if flow.Provider != nil {
		info := flow.Provider.Info()
		p.KeyLifetime = info.KeyLifetime
		p.ProviderIndeterminate = info.Indeterminate
	}
	if r := flow.Replay; r != nil {
		p.Replays = true
		p.ViaQueue = r.Via == config.ViaQueue
		p.ViaHTTP = r.Via == config.ViaHTTP
		p.MaxReplays = int(r.MaxReplays)
	}
	return p
}

// database shares one pool per URL, so that a queue beside the intentions changes in their transaction.
func (a *App) database(url string, at config.Block) (sqldb.DB, error) {
	if a.dbs[url] == nil {
		db, err := sqldb.Open(url)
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
	return a.Config.Source.At("journal").Errorf(`the journal needs PostgreSQL: set "journal" to a postgres:// URL, or to "embedded" on a single machine`)
}

// Close ends every connection.
func (a *App) Close() {
	for _, db := range a.dbs {
		db.Close()
	}
	if a.journal != nil {
		a.journal.Close()
	}
	if a.embedded != nil {
		a.embedded.Leave()
	}
}
