// Package sqlprovider asks another database whether an effect exists: a ledger, a warehouse system, or the
// webhooks that an application has stored. It is "type: sql".
package sqlprovider

import (
	"slices"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/direct"
	"github.com/reprise/reprise/internal/sqldb"
)

// Type describes "type: sql".
var Type = providers.Type{
	Name:          "sql",
	Summary:       "sql is another database, such as a ledger.",
	Options:       Options{},
	New:           New,
	Draft:         draft,
	IgnoredFilter: config.Advice{Key: "query", Fix: `correct the condition on @reference in "query"`},
}

// Options is the provider's block.
type Options struct {
	// Database is a postgres:// or mysql:// URL. Every query runs in a read-only transaction.
	Database string `yaml:"database"`
	// Query is one SELECT that holds @reference, and may hold @account. It names its columns as http names
	// its fields. "id" and "status" are required.
	Query string `yaml:"query"`
	// IDQuery is the same with @id. Without it, a stored id is known only if it is among the reference's rows.
	IDQuery  string                   `yaml:"id_query"`
	Statuses providers.RecordStatuses `yaml:"statuses"`
	// Absence allows an empty answer to be believed, on a primary. Without it, one is inconclusive.
	Absence *direct.Absence `yaml:"absence"`
	// Timezone is that of dates that carry none. Default: the configuration's.
	Timezone config.Zone `yaml:"timezone"`
	// KeyLifetime is how long an idempotency key is remembered. Default: unknown.
	KeyLifetime config.Duration `yaml:"key_lifetime"`
	// Filter is by column.
	providers.Filter `yaml:",inline"`
}

type provider struct {
	Options
	name     string
	db       sqldb.Querier
	meanings providers.Meanings
	zone     *time.Location
	direct   direct.Provider
}

// New checks the block. It does not connect.
func New(block config.Block, env providers.Env) (providers.Provider, error) {
	p := &provider{zone: env.Zone}
	if err := block.Decode(&p.Options); err != nil {
		return nil, err
	}
	if p.Timezone.Location != nil {
		p.zone = p.Timezone.Location
	}
	if p.Database == "" {
		return nil, block.Fault(`"type: sql" needs "database"`,
			"write the URL of the database to ask, such as ${LEDGER_URL}")
	}
	dialect := sqldb.DialectOf(p.Database)
	if err := checkQuery(block.At("query"), dialect, p.Query, "reference"); err != nil {
		return nil, err
	}
	if p.IDQuery != "" {
		if err := checkQuery(block.At("id_query"), dialect, p.IDQuery, "id"); err != nil {
			return nil, err
		}
	}
	if p.Absence != nil {
		if err := p.Absence.Check(block.At("absence"), false); err != nil {
			return nil, err
		}
	}
	if err := p.Filter.Check(block); err != nil {
		return nil, err
	}
	var err error
	p.meanings, err = p.Statuses.Meanings(block.At("statuses"))
	if err != nil {
		return nil, err
	}
	db, err := env.Database(p.Database, block.At("database"))
	if err != nil {
		return nil, err
	}
	p.name = db.Name()
	p.db = db.ReadOnly()
	p.direct = direct.Provider{
		Absence: p.Absence, OnExisting: len(p.Statuses.Absent) > 0, Hooks: env.Hooks, Clock: env.Clock,
		Dated: true, // a canary with no date does not limit the coverage
	}
	return p, nil
}

func checkQuery(at config.Block, dialect sqldb.Dialect, query, required string) error {
	arguments := dialect.Arguments(query)
	if !slices.Contains(arguments, required) {
		return at.Errorf("write one SELECT with @%s, such as: SELECT id, status FROM payments WHERE %[1]s = @%[1]s",
			required)
	}
	for _, name := range arguments {
		if name != required && name != "account" {
			return at.Errorf("this query can hold only @%s and @account, not @%s", required, name)
		}
	}
	return nil
}

func (p *provider) Info() providers.Info {
	info := providers.Info{Title: p.name, KeyLifetime: time.Duration(p.KeyLifetime)}
	// Whether the query selects a date is not known before it runs.
	if p.Absence != nil && p.Absence.Retention == 0 {
		info.Warnings = []providers.Warning{direct.NoHorizon}
	}
	return info
}

func (p *provider) Session() providers.Session {
	return direct.NewSession(p.direct, &source{provider: p})
}

// draft does not ask for the address, which holds a secret.
func draft(page *form.Page, _ providers.Site) {
	page.Line("database: ${PROVIDER_DATABASE_URL}")
	page.Set("query", "", "One SELECT, in quotes: SELECT id, reference, status, amount_minor, currency, created_at "+
		"FROM payments WHERE reference = @reference.")
	page.Set("statuses", "", "Its words: {produced: [paid], pending: [open], refused: [failed], reversed: [refunded]}.")
	page.Comment("Lets an empty answer prove an absence, on a primary: longer than the longest transaction that " +
		"writes there, a reference that exists, and how long rows are kept.")
	page.Line("# absence: {lag: 1m, canary: CMD-1, retention: forever}")
}
