// Package ops holds every operation of reprise, with every check. The commands and "serve" only call it,
// so that a new front end cannot forget a rule.
//
// An operation that changes something has two halves. Its Prepare method checks the request, settles what
// dead runs left, reads the facts, and freezes a list. The value that it returns can be shown to a person
// with Summary, and carried out, once, with Run. That value's fields are private, so nothing runs that was
// not checked.
//
// An operation that only looks is one call, and is given nothing that can write.
package ops

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/purge"
	"github.com/reprise/reprise/internal/replay"
	"github.com/reprise/reprise/internal/wire"
)

// Ops runs operations under one configuration. It is safe for concurrent use.
type Ops struct {
	app *wire.App
}

// Open builds what the configuration describes. Nothing connects until an operation needs it.
func Open(cfg *config.Config, options wire.Options) (*Ops, error) {
	app, err := wire.Open(cfg, options)
	if err != nil {
		return nil, err
	}
	return &Ops{app: app}, nil
}

// Close ends every connection.
func (o *Ops) Close() { o.app.Close() }

// Config is the configuration in use.
func (o *Ops) Config() *config.Config { return o.app.Config }

// Sources is everything that can be read: the flows, the application's database and the journal.
func (o *Ops) Sources() *preview.Sources { return o.app.Sources }

// Journal reads runs, attempts and entries.
func (o *Ops) Journal() *audit.Reader { return o.app.Sources.Journal }

// JournalPool is the journal's database, where "serve" keeps its own working state.
// It fails when the configuration has no journal.
func (o *Ops) JournalPool() (*pgxpool.Pool, error) {
	if _, err := o.app.Engine(); err != nil {
		return nil, err
	}
	return o.app.JournalPool(), nil
}

// Now is the time by the clock that every decision uses.
func (o *Ops) Now() time.Time { return o.app.Sources.Clock.Now() }

// flows returns the named flows, or all of them when none is named. A typo must not select nothing in silence.
func (o *Ops) flows(names []string) ([]*preview.Flow, error) {
	var known []string
	var chosen []*preview.Flow
	for _, flow := range o.app.Sources.Flows {
		known = append(known, flow.Name)
		if len(names) == 0 || slices.Contains(names, flow.Name) {
			chosen = append(chosen, flow)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, Refusal(config.UnknownName("flow", name, known))
		}
	}
	return chosen, nil
}

// Refusal is a request that is incomplete, or that the configuration does not allow.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// IsRefusal reports whether an error means that the request itself was turned down, as opposed to having failed.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[Refusal](err)
	_, byReplay := errors.AsType[replay.Refusal](err)
	_, byPurge := errors.AsType[purge.Refusal](err)
	_, ambiguous := errors.AsType[*AmbiguousError](err)
	return refused || byReplay || byPurge || ambiguous
}

// Gaps is what an operation could not see. A front end must say so, or an outage passes for an empty result.
type Gaps struct {
	// BrokenFlows has the error of each flow that was left out, because its configuration does not fit the database.
	BrokenFlows []error
	// Hidden counts the dossiers whose look-up failed, and that a class or a code then left out of the selection.
	Hidden int
}

func number(n int) string { return humanize.Comma(int64(n)) }

// count writes "1 dossier" or "2,000 dossiers".
func count(n int, noun string) string { return number(n) + " " + english.PluralWord(n, noun, "") }
