package symfony

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

// detect knows Doctrine transports by their columns, whatever their tables are called.
func detect(ctx context.Context, db sqldb.Querier, tables []*catalog.Table) []queues.Proposal {
	var names []string
	for _, table := range tables {
		if table.Has("id", "body", "headers", "queue_name", "available_at", "delivered_at") {
			names = append(names, table.Name)
		}
	}
	// A failure transport that has its own table makes one queue with the table of the other transports.
	failed := slices.IndexFunc(names, queues.FailureNames.Match)
	if len(names) == 2 && failed >= 0 && !queues.FailureNames.Match(names[1-failed]) {
		return []queues.Proposal{propose(ctx, db, names[failed], names[1-failed])}
	}
	var proposals []queues.Proposal
	for _, name := range names {
		proposals = append(proposals, propose(ctx, db, name, name))
	}
	return proposals
}

func propose(ctx context.Context, db sqldb.Querier, table, liveTable string) queues.Proposal {
	options := []string{"table: " + form.Scalar(table)}
	if liveTable != table {
		options = append(options, "live_table: "+form.Scalar(liveTable))
	}
	failed, live, err := queueNames(ctx, db, table, liveTable)
	return queues.Proposal{
		Table:      table,
		DateColumn: "created_at",
		Options:    append(options, "failed: "+form.Sequence(failed)),
		Err:        err,
		HandBack: func(seen queues.SeenOrigins) queues.HandBack {
			return queues.HandBack{
				Possible: true,
				Unsure:   len(seen.InQueue) == 0,
				Note:     "Transports go to these queue_names: " + likelyTransports(seen.InQueue, live, failed) + ".",
			}
		},
		WriteLive: func(page *form.Page, seen queues.SeenOrigins, replays bool) {
			page.Comment(`Each Doctrine transport, with its queue_name: "default", unless its DSN sets one. ` +
				"The queue_names here are guesses: check them in messenger.yaml. " +
				"For one on Redis or RabbitMQ, give its DSN; leave out those on another broker.")
			line := "transports: " + likelyTransports(seen.InQueue, live, failed)
			if !replays {
				line = "# " + line
			}
			page.Lines(line)
		},
		RetryCommand: `[bin/console, "messenger:failed:retry", "{id}", --force]`,
	}
}

// queueNames lists the queue_name of the failure transports, and of the others. In a shared table, the name tells.
func queueNames(ctx context.Context, db sqldb.Querier, table, liveTable string) (failed, live []string, err error) {
	list := func(table string) ([]string, error) {
		statement := "SELECT DISTINCT queue_name FROM " + db.Dialect().Table(table) + " ORDER BY 1 LIMIT 50"
		return catalog.Values(ctx, db, statement, nil)
	}
	failed, err = list(table)
	if err != nil {
		return nil, nil, err
	}
	live, err = list(liveTable)
	if liveTable == table {
		failed = slices.DeleteFunc(failed, func(name string) bool { return !queues.FailureNames.Match(name) })
		live = slices.DeleteFunc(live, queues.FailureNames.Match)
	}
	if len(failed) == 0 {
		failed = []string{"failed"}
	}
	return failed, live, err
}

// likelyTransports pairs each transport that messages came from with its likely queue_name, as YAML.
// It is the same for every block of one queue, so that they share one scan.
func likelyTransports(transports, liveNames, failedNames []string) string {
	if len(transports) == 0 {
		return "{async: default}"
	}
	var pairs []string
	for _, transport := range transports {
		name := "default"
		// A failure queue called payment_request_failed shows that the queues are named after their transports.
		if slices.Contains(liveNames, transport) || slices.Contains(failedNames, transport+"_failed") {
			name = transport
		}
		pairs = append(pairs, form.Scalar(transport)+": "+form.Scalar(name))
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}
