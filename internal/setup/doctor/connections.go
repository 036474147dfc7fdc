package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

const connections = "connections"

// Look-ups allow five minutes for clocks that are apart, so that much fails.
const (
	warnSkew = 10 * time.Second
	failSkew = 5 * time.Minute
)

func (d *doctor) urlOf(b *preview.Binding) string { return cmp.Or(b.Database, d.app.Config.Database) }

func (d *doctor) connections(ctx context.Context) {
	cfg := d.app.Config
	d.database(ctx, cfg.Database, d.app.Sources.DB)
	for _, flow := range d.app.Sources.Flows {
		for _, b := range flow.Bindings {
			if _, seen := d.down[d.urlOf(b)]; !seen {
				d.database(ctx, d.urlOf(b), b.DB)
			}
		}
	}
	if d.app.JournalPool() != nil && d.down[cmp.Or(cfg.Journal, cfg.Database)] {
		d.skip(ctx, connections, "journal", "the journal is not checked: its database does not answer")
	} else {
		d.run(ctx, connections, "journal", d.journal)
	}
	if cfg.UsesKit() && !d.down[cfg.Database] {
		d.run(ctx, connections, "kit", d.kit)
	}
	d.run(ctx, connections, "flows", func(_ context.Context, c *check) error {
		if len(cfg.Flows) == 0 && !cfg.UsesKit() {
			c.add(Warning, "the configuration has no flow, so there is nothing to look at").fix(`add one under "flows"`)
		}
		return nil
	})
}

func (d *doctor) database(ctx context.Context, url string, db sqldb.Querier) {
	d.down[url] = !d.run(ctx, connections, "database", func(ctx context.Context, c *check) error {
		statement := `SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1),
			current_database(), pg_is_in_recovery()::int`
		if db.Dialect() == sqldb.MySQL {
			statement = `SELECT CONCAT(IF(VERSION() LIKE '%MariaDB%', 'MariaDB ', 'MySQL '), SUBSTRING_INDEX(VERSION(), '-', 1)),
				DATABASE(), @@read_only`
		}
		role, err := catalog.Role(ctx, db)
		if err != nil {
			return err
		}
		return db.Query(ctx, statement, nil, func(row sqldb.Row) error {
			c.add(OK, "%s on %s, as %s", row.Values[1], row.Values[0], role)
			if standby := string(row.Values[2]); standby != "0" && standby != "OFF" {
				c.add(Warning, "%s is a standby: it may lag, and commands that change things refuse it", row.Values[1]).
					fix("point reprise at the primary before you reconcile or replay")
			}
			return nil
		})
	})
	if !d.down[url] {
		d.run(ctx, connections, "clock", func(ctx context.Context, c *check) error { return databaseClock(ctx, c, db) })
	}
}

func databaseClock(ctx context.Context, c *check, db sqldb.Querier) error {
	statement := "SELECT extract(epoch FROM clock_timestamp())"
	if db.Dialect() == sqldb.MySQL {
		statement = "SELECT UNIX_TIMESTAMP()"
	}
	before := time.Now()
	text, err := sqldb.Value(ctx, db, statement, nil)
	if err != nil {
		return err
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return err
	}
	// The server read its clock at some moment of the round trip.
	theirs := time.Unix(int64(seconds), 0)
	c.clock("the database", max(time.Until(theirs), 0)+min(theirs.Sub(before), 0))
	return nil
}

// clock judges how far another clock is ahead of this machine's.
func (c *check) clock(whose string, skew time.Duration) {
	if skew.Abs() < warnSkew {
		c.add(OK, "%s agrees with this machine", whose)
		return
	}
	level := Warning
	side := "ahead of"
	if skew.Abs() >= failSkew {
		level = Failure
	}
	if skew < 0 {
		side = "behind"
	}
	c.add(level, "%s is %s %s this machine, so a try may seem older or newer than it is", whose, duration(skew), side).
		fix("synchronise the clocks with NTP")
}

func (d *doctor) journal(ctx context.Context, c *check) error {
	journal := d.app.Sources.Journal
	pool := d.app.JournalPool()
	at := d.app.Config.Source.At("journal")
	if pool == nil {
		c.add(Warning, "there is no journal, so reprise can only look").
			fix(`set "journal" to a postgres:// URL, or to "embedded" on a single machine, then run: reprise migrate`).
			at(at)
		return nil
	}
	if err := journal.CheckSessions(ctx); errors.Is(err, audit.ErrPooled) {
		c.addError(Failure, err).at(at)
		return nil
	}
	halt, err := journal.Halted(ctx)
	err = cmp.Or(err, journal.Current(ctx))
	switch {
	case errors.Is(err, audit.ErrNotMigrated):
		c.add(Warning, "the journal is not migrated, so reprise can only look").fix("run: reprise migrate")
		return nil
	case errors.Is(err, audit.ErrNoAccess):
		role, err := journal.Role(ctx)
		role = sqldb.Postgres.Quote(role)
		c.add(Warning, "this role may not read the journal, so its verdicts leave out earlier replays and decisions").
			fix("let it read the journal").
			sql("GRANT USAGE ON SCHEMA reprise TO "+role, "GRANT SELECT ON ALL TABLES IN SCHEMA reprise TO "+role)
		return err
	case err != nil:
		return err
	}
	var role string
	var writable bool
	err = pool.QueryRow(ctx, `SELECT quote_ident(current_user), bool_and(has_table_privilege(t.oid, 'INSERT')
			AND (relname NOT IN ('runs', 'attempts') OR has_any_column_privilege(t.oid, 'UPDATE')))
		FROM pg_class t WHERE relnamespace = 'reprise'::regnamespace
		AND relname IN ('journal', 'archive', 'runs', 'attempts')`).Scan(&role, &writable)
	if err != nil {
		return err
	}
	c.add(OK, "at version %d in %s", audit.SchemaVersion, journal.Name())
	if !writable {
		c.add(Warning, "this role may not write to the journal, so it can only look").
			fix("if it is meant to change things, let it").
			sql("GRANT INSERT, UPDATE ON ALL TABLES IN SCHEMA reprise TO " + role)
	}
	if halt != nil {
		c.add(Warning, "sending was halted by %s: %s", halt.Author, halt.Reason).
			fix(`when the cause is gone, run: reprise unhalt --reason "…"`)
	}
	return d.formerFlows(ctx, c)
}

func (d *doctor) kit(ctx context.Context, c *check) error {
	if err := kit.Check(ctx, d.app.Sources.DB); err != nil {
		return err
	}
	strays, err := kit.Strays(ctx, d.app.Sources.DB, d.app.Config)
	byTable := map[string][]string{}
	for _, stray := range strays {
		byTable[stray.Table] = append(byTable[stray.Table], fmt.Sprintf("%q (%d)", stray.Name, stray.Count))
	}
	if names := byTable[kit.IntentionsTable]; len(names) > 0 {
		c.add(Warning, "unresolved intentions of the kit belong to no flow: %s", firstFew(names)).
			fix(`add a flow of that name with "intentions: {kit: true}"`)
	}
	if topics := byTable[kit.OutboxTable]; len(topics) > 0 {
		c.add(Warning, "published events have nowhere to go: %s", firstFew(topics)).
			fix(`add "outbox", with its url and secret`)
	}
	c.otherwise("at version %d", kit.Version)
	return err
}

func (d *doctor) embedded() bool {
	return strings.HasPrefix(strings.ToLower(d.app.Config.Journal), "embedded")
}
