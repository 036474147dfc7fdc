package draft

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/setup/recipes"
	"github.com/reprise/reprise/internal/setup/sample"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

// queue is a failure queue that an adapter has recognised.
type queue struct {
	queues.Proposal
	kind queues.Type
	// recipe is nil when the adapter knew the tables by itself.
	recipe *recipes.Match
	// zoneless says that the column which dates a failure carries no zone.
	zoneless bool

	sample  *sample.Queue
	classes []*class
}

// findQueues lets each recipe, then each adapter, look for its tables. It returns the queues in the order of the tables.
func (s *Survey) findQueues(ctx context.Context, matches []*recipes.Match, tables []*catalog.Table) []*queue {
	tables = slices.DeleteFunc(slices.Clone(tables), isKitTable)
	byTable := map[string]*queue{}
	for _, q := range s.recipeQueues(matches) {
		byTable[q.Table] = q
	}
	for _, kind := range s.adapters.Queues {
		if kind.Detect == nil {
			continue
		}
		for _, proposal := range kind.Detect(ctx, s.db, tables) {
			if byTable[proposal.Table] == nil {
				byTable[proposal.Table] = &queue{Proposal: proposal, kind: kind}
			}
		}
	}
	var found []*queue
	for _, table := range tables {
		if q := byTable[table.Name]; q != nil {
			found = append(found, q)
		}
	}
	return found
}

// read samples the queue. If its messages are locked by a setting, it adds that to the options.
func (q *queue) read(ctx context.Context, db sqldb.Querier) error {
	if q.Err != nil {
		return q.Err
	}
	columns, err := db.Describe(ctx, "SELECT * FROM "+db.Dialect().Table(q.Table))
	if err != nil {
		return err
	}
	q.zoneless = slices.Contains(columns, sqldb.Column{Name: q.DateColumn, Kind: sqldb.KindLocalTime})
	if err := q.takeSample(ctx, db); err != nil {
		return err
	}
	setting := q.lockedBy()
	variable := q.Variables[setting]
	if variable == "" {
		return nil
	}
	q.Options = append(q.Options, setting+": ${"+variable+"}")
	if os.Getenv(variable) == "" {
		return nil
	}
	return q.takeSample(ctx, db)
}

// takeSample reads through the adapter, with the options that will be written.
func (q *queue) takeSample(ctx context.Context, db sqldb.Querier) error {
	options, err := config.ParseBlock([]byte(strings.Join(q.Options, "\n")))
	if err != nil {
		return err
	}
	// The zone is not known yet, and no guess depends on a date.
	opened, err := q.kind.Open(options, queues.Env{DB: db, Zone: time.UTC})
	if err != nil {
		return err
	}
	q.sample, err = sample.Read(ctx, opened.Reader, opened.Description, nil)
	if err != nil {
		return err
	}
	// Group leaves out an empty name, and messages with no type are a class too.
	const mark = "."
	names, groups := sample.Group(q.sample.Messages, func(m *sample.Message) string { return mark + m.Type })
	q.classes = nil
	for _, name := range names[:min(len(names), maxValues)] {
		q.classes = append(q.classes, &class{name: strings.TrimPrefix(name, mark),
			messages: sample.Readable(groups[name])})
	}
	return nil
}

// lockedBy is the setting without which some of the sampled messages cannot be read, or "".
func (q *queue) lockedBy() string {
	for _, m := range q.sample.Messages {
		if m.LockedBy != "" {
			return m.LockedBy
		}
	}
	return ""
}

// origins lists the live queues from which these classes' messages came.
func origins(classes []*class) []string {
	var all []*sample.Message
	for _, c := range classes {
		all = append(all, c.messages...)
	}
	return sample.Origins(all)
}

// title names the queue's software.
func (q *queue) title() string {
	if q.recipe != nil {
		return q.recipe.Title
	}
	return q.kind.Name
}
