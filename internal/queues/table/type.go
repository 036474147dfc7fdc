package table

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
	"github.com/reprise/reprise/internal/words"
)

// Type describes "type: table". Its detection guesses from names, so it is listed after the types that know.
var Type = queues.Type{Name: "table", Options: Options{}, Open: openQueue, Detect: detect}

func openQueue(options config.Block, env queues.Env) (queues.Queue, error) {
	reader, writer, err := newQueue(env.DB, env.Zone, options)
	if err != nil {
		return queues.Queue{}, err
	}
	return queues.Queue{Reader: reader, Writer: writer, Description: writer.(*queue).describe()}, nil
}

func (q *queue) describe() queues.Description {
	return queues.Description{
		Capabilities: queues.Capabilities{SeesLive: q.options.Live != "", CanTakeBack: len(q.options.TakeBack) > 0},
		FailedTable:  q.options.Table,
		Queries:      slices.DeleteFunc([]string{q.options.Query, q.options.Live}, func(query string) bool { return query == "" }),
		Blind:        config.Advice{Fix: `add "live", a SELECT of the messages that wait or run`},
	}
}

// usualColumns gives the usual names for each key under "columns".
var usualColumns = []struct {
	key      string
	required bool
	names    words.List
}{
	{"id", true, words.Compile(`id uuid`)},
	{"payload", true, words.Compile(`payload body|args|arguments|data|message|command|contenu`)},
	{"failed_at", true, words.Compile(`failedat|dateechec|echouee?le updatedat createdat`)},
	{"error", false, words.Compile(`(last)?error(message)?|exception|erreur|reason`)},
	{"type", false, words.Compile(`type|kind|class(name)?|(message|job)(type|class)`)},
}

func detect(_ context.Context, _ sqldb.Querier, tables []*catalog.Table) []queues.Proposal {
	var proposals []queues.Proposal
	for _, table := range tables {
		if proposal, found := guess(table); found {
			proposals = append(proposals, proposal)
		}
	}
	return proposals
}

// guess takes a table whose name says that all its rows have failed, and which has a payload and a date.
func guess(table *catalog.Table) (queues.Proposal, bool) {
	proposal := queues.Proposal{Table: table.Name, WriteLive: suggestLive}
	var pairs []string
	for _, usual := range usualColumns {
		column := usual.names.Likeliest(table.ColumnNames())
		if column == "" && usual.required {
			return queues.Proposal{}, false
		}
		if usual.key == "failed_at" {
			proposal.DateColumn = column
		}
		if column != "" {
			pairs = append(pairs, usual.key+": "+form.Scalar(column))
		}
	}
	proposal.Options = []string{"table: " + form.Scalar(table.Name), "columns: {" + strings.Join(pairs, ", ") + "}"}
	return proposal, queues.FailureNames.Match(table.Name)
}

func suggestLive(page *form.Page, _ queues.SeenOrigins, _ bool) {
	page.Comment("Lets reprise see that a key is already on its way:")
	page.Line("# live: SELECT id, payload FROM waiting_messages")
}
