// Package doctor checks a configuration against the databases, queues and providers that it names. It writes nothing.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/purge"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/setup/sample"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/wire"
)

// Level says how much a finding matters.
type Level string

// The levels. A failure means that verdicts would be wrong or missing. A warning means that
// something is slow, cannot be verified, or will be refused.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Failure Level = "failure"
	// Skipped is a check that needs what an earlier one found missing.
	Skipped Level = "skipped"
)

// Finding is one result of a check.
type Finding struct {
	// Subject is "connections", "provider NAME" or "flow NAME".
	Subject string `json:"subject"`
	Check   string `json:"check"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
	// Line is the place in the configuration that the fix is about.
	Line int `json:"line,omitempty"`
	// SQL holds statements for the database's owner to run, one at a time.
	SQL []string `json:"sql,omitempty"`
}

// Patience bounds one check.
const Patience = 2 * time.Minute

type doctor struct {
	app    *wire.App
	report func(Finding)
	// down holds the URLs of the databases that did not answer.
	down    map[string]bool
	samples map[queues.Reader]*sample.Queue
	// probes holds what each provider that answered can cover.
	probes map[providers.Provider]*probe
}

// Run reports each finding as it is made. Its only error is the context's.
func Run(ctx context.Context, app *wire.App, report func(Finding)) error {
	d := &doctor{app: app, report: report, down: map[string]bool{},
		samples: map[queues.Reader]*sample.Queue{}, probes: map[providers.Provider]*probe{}}
	d.connections(ctx)
	for _, flow := range app.Sources.Flows {
		if _, asked := d.probes[flow.Provider]; flow.Provider != nil && !asked {
			d.provider(ctx, flow)
		}
	}
	for _, flow := range app.Sources.Flows {
		// The flows on the kit's outbox are reprise's own, and the kit's check stands for them.
		if len(flow.Queues) == 0 || flow.Queues[0].Type != kit.QueueType {
			(&flowDoctor{doctor: d, Flow: flow, db: app.Sources.DB}).run(ctx)
		}
	}
	return ctx.Err()
}

// check collects the findings of one check.
type check struct{ findings []*Finding }

// run reports a check's findings, and its error as one more. It returns false after an error.
func (d *doctor) run(ctx context.Context, subject, name string, work func(context.Context, *check) error) bool {
	bounded, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	c := &check{}
	err := work(bounded, c)
	if ctx.Err() != nil {
		return false
	}
	if err != nil && bounded.Err() != nil {
		c.add(Warning, "the check did not end within %s", span(Patience)).fix("create the advised indexes, or run doctor when the server is less busy")
	} else if err != nil {
		c.explain(Failure, err)
	}
	for _, finding := range c.findings {
		finding.Subject = subject
		finding.Check = name
		d.report(*finding)
	}
	return err == nil
}

func (d *doctor) skip(ctx context.Context, subject, name, why string) {
	d.run(ctx, subject, name, func(_ context.Context, c *check) error {
		c.add(Skipped, "%s", why)
		return nil
	})
}

func (c *check) add(level Level, format string, args ...any) *Finding {
	finding := &Finding{Level: level, Message: fmt.Sprintf(format, args...)}
	c.findings = append(c.findings, finding)
	return finding
}

// otherwise reports success if nothing was found.
func (c *check) otherwise(format string, args ...any) {
	if len(c.findings) == 0 {
		c.add(OK, format, args...)
	}
}

// explain turns an error, which by this project's habit reads "cause; fix", into a finding.
func (c *check) explain(level Level, err error) *Finding {
	text := err.Error()
	line := 0
	if placed, ok := errors.AsType[*config.Error](err); ok {
		text = placed.Message
		line = placed.Line
	}
	finding := c.say(level, text, "check that the server is up, and that this role may read what the configuration names")
	finding.Line = line
	return finding
}

// say parts "cause; fix". fallback is the fix of a text that has none.
func (c *check) say(level Level, text, fallback string) *Finding {
	if cause, fix, found := strings.Cut(text, "; "); found {
		text = cause
		fallback = fix
	}
	return c.add(level, "%s", text).fix("%s", fallback)
}

func (f *Finding) fix(format string, args ...any) *Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

func (f *Finding) at(block config.Block) *Finding {
	f.Line = block.Line()
	return f
}

func (f *Finding) sql(statements ...string) { f.SQL = append(f.SQL, statements...) }

// flowDoctor carries what one of a flow's checks leaves for the next.
type flowDoctor struct {
	*doctor
	*preview.Flow
	db sqldb.Querier
	// records is nil when the flow has no intentions, or they cannot be read.
	records *records
	// messages holds each readable queue's sample of this flow's messages.
	messages map[*preview.Binding][]*sample.Message
}

func (f *flowDoctor) run(ctx context.Context) {
	subject := "flow " + f.Name
	run := func(name string, work func(context.Context, *check) error) bool {
		return f.doctor.run(ctx, subject, name, work)
	}
	switch {
	case f.Intentions == nil:
	case f.down[f.app.Config.Database]:
		f.skip(ctx, subject, "columns", "the intentions are not checked: their database does not answer")
	case !run("columns", f.columns):
		f.skip(ctx, subject, "states", "states, uniqueness and indexes are checked once the intentions can be read")
	default:
		run("states", f.states)
		run("unique-key", f.unique)
		run("indexes", f.indexes)
		run("statements", f.statements)
	}
	f.messages = map[*preview.Binding][]*sample.Message{}
	for _, b := range f.Bindings {
		if f.down[f.urlOf(b)] {
			f.skip(ctx, subject, "messages", b.Name+" is not checked: its database does not answer")
		} else if run("messages", func(ctx context.Context, c *check) error { return f.sample(ctx, c, b) }) {
			run("fields", func(ctx context.Context, c *check) error { return f.fields(ctx, c, b) })
			run("live-queue", func(_ context.Context, c *check) error {
				checkLiveQueue(c, b, f.messages[b])
				return nil
			})
		}
	}
	if !f.Local() {
		run("known-success", f.knownSuccess)
		run("period", f.period)
	}
	run("time-zone", f.timeZone)
	run("tables", f.tables)
	run("retention", func(context.Context, *check) error {
		_, err := purge.Expired(f.app.Config, []*preview.Flow{f.Flow}, time.Now())
		return err
	})
	run("privileges", f.privileges)
	run("replay", f.replay)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// span writes a duration as the configuration does, without its sign.
func span(d time.Duration) string {
	text := d.Abs().Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.Replace(strings.TrimSuffix(text, "0s"), "h0m", "h", 1)
	}
	return text
}

// some lists the first few of names.
func some(names []string) string {
	const shown = 12
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
