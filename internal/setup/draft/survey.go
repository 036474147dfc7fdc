// Package draft writes a first configuration from what a database holds. It only reads.
package draft

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/setup/recipes"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
	"github.com/reprise/reprise/internal/wire"
)

// Survey is what was seen in a database.
type Survey struct {
	db       sqldb.Querier
	adapters wire.Adapters
	// app is the application whose recipe is followed, or nil.
	app *application
	// store is the table of intentions, or nil. offers are the others that could be, the likeliest first.
	store  *store
	offers []*store
	// baseURL replaces the provider's own address, or is "".
	baseURL string
	queues  []*queue
	// Unread says which tables looked relevant and could not be read, and why.
	Unread []string
}

// Choices is what the user has settled beforehand. Each may be "".
type Choices struct {
	// Table is that of the intentions, or NoTable. With it, no application's recipe is followed.
	Table string
	// Recipe is one of RecipeChoices.
	Recipe string
	// Provider is a type of provider. A recipe that is written for another is not followed.
	Provider string
	// BaseURL is the address of a simulator that stands in for the provider.
	BaseURL string
}

// Inspect looks at the tables, and samples those that matter.
func Inspect(ctx context.Context, db sqldb.Querier, adapters wire.Adapters, chosen Choices) (*Survey, error) {
	tables, err := catalog.Tables(ctx, db)
	if err != nil {
		return nil, err
	}
	s := &Survey{db: db, adapters: adapters, baseURL: chosen.BaseURL}
	matches := recipes.Find(db.Dialect(), tables)
	match, err := chooseApplication(matches, chosen)
	if err != nil {
		return nil, err
	}
	for _, q := range s.findQueues(ctx, matches, tables) {
		if err := q.read(ctx, db); err != nil {
			s.noteUnread(q.Table, err)
			continue
		}
		s.queues = append(s.queues, q)
	}
	if match == nil || (match.NoIntentions && chosen.Recipe == "") {
		if err := s.findStore(ctx, tables, chosen.Table); err != nil {
			return nil, err
		}
	}
	if match != nil && s.store == nil {
		s.app = s.readApplication(ctx, match)
	}
	return s, ctx.Err()
}

// findStore looks for the table of intentions, or reads the one that was chosen.
func (s *Survey) findStore(ctx context.Context, tables []*catalog.Table, table string) error {
	if table == NoTable {
		return nil
	}
	candidates, err := s.candidates(tables, table)
	if err != nil {
		return err
	}
	var stores []*store
	for _, t := range candidates {
		st, err := readStore(ctx, s.db, t, tables)
		if err == nil {
			err = st.link(ctx, s.db, s.queues)
		}
		if err != nil {
			s.noteUnread(t.Name, err)
		} else {
			stores = append(stores, st)
		}
	}
	if table != "" && len(stores) > 0 {
		s.store = stores[0]
	} else {
		s.sortStores(stores)
	}
	return nil
}

func (s *Survey) noteUnread(table string, err error) {
	s.Unread = append(s.Unread, fmt.Sprintf("%s could not be read: %v", table, err))
}

// mayHoldIntentions reports whether a table has a date and some sign of payments, and is not known to be something else.
func (s *Survey) mayHoldIntentions(t *catalog.Table) bool {
	if isKitTable(t) {
		return t.Name == kit.IntentionsTable
	}
	isQueue := slices.ContainsFunc(s.queues, func(q *queue) bool { return q.Table == t.Name })
	isDated := usualNames["created_at"].Likeliest(t.ColumnNames()) != ""
	return !isQueue && !t.View && isDated && promise(t) > 0
}

// maxCandidates bounds the tables that are sampled as possible intentions.
const maxCandidates = 20

// candidates lists the tables that may hold intentions, the likeliest by name first, or else the one that was chosen.
func (s *Survey) candidates(tables []*catalog.Table, chosen string) ([]*catalog.Table, error) {
	var found []*catalog.Table
	var all []string
	for _, t := range tables {
		all = append(all, t.Name)
		if t.Name == chosen {
			return []*catalog.Table{t}, nil
		}
		if s.mayHoldIntentions(t) {
			found = append(found, t)
		}
	}
	if chosen != "" {
		return nil, &config.Error{Message: "--table: " + config.UnknownName("table", chosen, all)}
	}
	slices.SortStableFunc(found, func(a, b *catalog.Table) int { return cmp.Compare(promise(b), promise(a)) })
	return found[:min(len(found), maxCandidates)], nil
}

// Seen says in a few lines what the configuration will be built on.
func (s *Survey) Seen() []string {
	var lines []string
	switch st := s.store; {
	case s.app != nil:
		lines = append(lines, fmt.Sprintf("Application: %s, by its tables. --recipe none ignores that.", s.app.Title))
	case st == nil && len(s.offers) > 0:
		lines = append(lines, "No table is clearly that of the intentions. Guesses, the likeliest first: "+
			strings.Join(s.otherTables(), ", ")+". --table chooses one, or none.")
	case st == nil:
		lines = append(lines, "No table looks like idempotency records; name one with --table if there is.")
	case st.isKit():
		lines = append(lines, "Intentions: the kit.")
	default:
		lines = append(lines, fmt.Sprintf("Intentions: %s, by %s.", st.table.Name,
			cmp.Or(st.columns["key"], "a key that is not clear")))
	}
	for _, q := range s.queues {
		lines = append(lines, fmt.Sprintf("Queue: %s (%s), with %d failed and %d live.", q.Table, q.title(),
			q.sample.Failed, q.sample.Live))
	}
	if len(s.queues) == 0 {
		lines = append(lines, "No table looks like a failure queue.")
	}
	return append(lines, s.Unread...)
}
