package doctor

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

const (
	// maxKinds bounds the different states, and the different faults, that are counted.
	maxKinds = 100
	// maxAsked bounds the intentions that a provider is asked about.
	maxAsked = 20
)

// records is what has been learnt of a flow's intentions.
type records struct {
	intentions.Mapping
	at config.Block
	// table holds the key; it is nil when a view or a query hides which does.
	table *catalog.Table
	// tableColumn gives the table's column for each of our names that is one.
	tableColumn map[string]string
	indexes     []catalog.Index

	// open holds some unfinished intentions, and first and last bound the tries of them all.
	open        []*dossier.Intention
	first, last time.Time
	// shifts holds how much later than the provider's date each known effect's intention is dated.
	shifts []time.Duration
}

func (f *flowDoctor) columns(ctx context.Context, c *check) error {
	mapping, err := f.Records.Mapping(ctx)
	if err != nil {
		return err
	}
	// PostgreSQL checks privileges only when a statement runs.
	if err := f.Records.By(ctx, "key", []string{"0"}, intentions.All, func(*dossier.Intention) {}); err != nil {
		return err
	}
	r := &records{Mapping: mapping, at: f.Source.At("intentions")}
	if err := f.locate(ctx, r); err != nil {
		return err
	}
	f.records = r
	c.add(OK, "%s: %s", r.name(f.Intentions), strings.Join(slices.DeleteFunc(slices.Clone(config.IntentionColumns),
		r.lacks), ", "))
	if f.Local() {
		return nil
	}
	if r.lacks("updated_at") {
		c.add(Warning, "with no updated_at, the time of the last try is unknown, "+
			"and a stale in_progress intention needs a person").
			fix("map updated_at to a column that every try sets").at(r.at.At("columns"))
	}
	inMessages := slices.ContainsFunc(f.Queues,
		func(q config.Queue) bool { return q.Fields["amount_minor"]+q.Fields["amount_decimal"] != "" })
	if r.lacks("amount_minor") && r.lacks("amount_decimal") && !inMessages {
		c.add(Warning, "with no amount, a charge of the wrong amount passes for the right one, "+
			"and --max-amount bounds nothing").
			fix("map amount_minor or amount_decimal, and currency").at(r.at.At("columns"))
	}
	return nil
}

func (r *records) lacks(name string) bool { return r.Columns[name].Name == "" }

func (r *records) name(cfg *config.Intentions) string {
	if cfg.Table == "" {
		return "the query"
	}
	return cfg.Table
}

// locate finds the table and the columns that the mapping comes down to.
func (f *flowDoctor) locate(ctx context.Context, r *records) (err error) {
	name := f.Intentions.Table
	r.tableColumn = map[string]string{}
	if name != "" {
		for ours, column := range r.Columns {
			r.tableColumn[ours] = column.Name
		}
	} else if f.db.Dialect() == sqldb.Postgres {
		name, err = f.trace(ctx, r)
	}
	if name == "" || err != nil {
		return err
	}
	table, err := catalog.Describe(ctx, f.db, name)
	if err != nil || table == nil || table.View {
		return err
	}
	r.table = table
	r.indexes, err = catalog.Indexes(ctx, f.db, name)
	return err
}

// particulars are the parts of a fault that differ from row to row.
var particulars = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// states reads the intentions that preview reads: those in a state that is not mapped are among them.
func (f *flowDoctor) states(ctx context.Context, c *check) error {
	r := f.records
	unmapped := map[string]int{}
	faults := map[string]int{}
	examples := map[string]*dossier.Intention{}
	total := 0
	tally := func(counts map[string]int, kind string) {
		if counts[kind] > 0 || len(counts) < maxKinds {
			counts[kind]++
		}
	}
	err := f.Records.Scan(ctx, intentions.Unfinished, func(in *dossier.Intention) {
		total++
		switch {
		case in.State == "":
			tally(unmapped, in.Stored)
		case in.Invalid != "":
			kind := particulars.ReplaceAllString(in.Invalid, "")
			tally(faults, kind)
			if faults[kind] == 1 {
				examples[kind] = in
			}
		default:
			r.note(in)
		}
	})
	if err != nil {
		return err
	}
	var values []string
	for _, value := range slices.Sorted(maps.Keys(unmapped)) {
		values = append(values, fmt.Sprintf("%.60q (%s)", value, count(unmapped[value], "row")))
	}
	if len(values) > 0 {
		c.add(Failure, "column %s holds values that are not mapped, so those dossiers are invalid-record: %s",
			r.Columns["state"].Name, firstFew(values)).
			fix(`list each under "states", as in_progress, succeeded, failed_retryable, failed_final or unknown; ` +
				`NULL shows as "", and "where" can leave rows out`).
			at(r.at.At("states"))
	}
	if len(intentions.Spellings(f.Intentions, dossier.Succeeded)) == 0 {
		c.add(Failure, "no value means succeeded, so no intention is ever done").
			fix(`add "succeeded" under "states"`).at(r.at.At("states"))
	}
	c.otherwise("every value is mapped; %s unfinished", count(total, "intention"))
	for _, kind := range slices.Sorted(maps.Keys(faults)) {
		level := Warning
		if faults[kind] == total && total > 1 {
			level = Failure
		}
		c.add(level, "%s cannot be read, such as %.80q: %s", count(faults[kind], "intention"), examples[kind].Key,
			examples[kind].Invalid).
			fix(`correct "columns" if they name the wrong one, or else repair the rows: ` +
				`reprise preview --code invalid-record`).at(r.at.At("columns"))
	}
	return nil
}

// note keeps the bounds of the unfinished intentions, and the latest few that were read.
func (r *records) note(in *dossier.Intention) {
	if r.first.IsZero() || in.CreatedAt.Before(r.first) {
		r.first = in.CreatedAt
	}
	if in.TouchedAt.After(r.last) {
		r.last = in.TouchedAt
	}
	r.open = append(r.open[max(len(r.open)-maxAsked+1, 0):], in)
}
