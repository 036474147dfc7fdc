package laravel

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

// Type describes "type: laravel".
var Type = queues.Type{Name: "laravel", Options: Options{}, Open: openQueue, Detect: detect}

func openQueue(options config.Block, env queues.Env) (queues.Queue, error) {
	q, err := newQueue(options, env)
	if err != nil {
		return queues.Queue{}, err
	}
	opened := queues.Queue{Reader: q.reader(), Writer: q, Description: q.describe()}
	if q.redis != nil {
		opened.Writer = withRedis{q}
	}
	return opened, nil
}

func (q *queue) describe() queues.Description {
	known := q.knownConnections()
	description := queues.Description{
		Capabilities: queues.Capabilities{SeesLive: true, CanTakeBack: len(known) > 0},
		FailedTable:  q.Table,
		Origins: &queues.Origins{
			Noun: "connection", Key: "connections", Known: known, OnBroker: `if it uses the redis driver, set "redis"`,
		},
		Clues: clues,
	}
	if len(q.Connections) > 0 {
		description.LiveTable = q.LiveTable
	}
	if q.redis != nil {
		description.Doubt = q.redis.doubt
		description.CheckWrites = func(ctx context.Context) error {
			return q.redis.server.CheckWrites(ctx, q.redis.keysOf("default")[0])
		}
	}
	return description
}

func clues(row *queues.Row, original queues.Original) queues.Clues {
	found := queues.Clues{Origin: string(original.Get("connection"))}
	if row.Undecodable == errNoKey.Error() || row.Undecodable == errWrongKey.Error() {
		found.LockedBy = "app_key"
	}
	return found
}

// detect knows Laravel's tables by their columns, whatever they are called.
func detect(_ context.Context, _ sqldb.Querier, tables []*catalog.Table) []queues.Proposal {
	liveTable := ""
	for _, table := range tables {
		holdsJobs := table.Has("queue", "payload", "attempts", "reserved_at", "available_at")
		if holdsJobs && (liveTable == "" || table.Name == "jobs") {
			liveTable = table.Name
		}
	}
	var proposals []queues.Proposal
	for _, table := range tables {
		if table.Has("id", "connection", "queue", "payload", "exception", "failed_at") {
			proposals = append(proposals, propose(table.Name, liveTable))
		}
	}
	return proposals
}

// propose drafts a table of failed jobs. liveTable is "" when no table holds live ones.
func propose(table, liveTable string) queues.Proposal {
	live := "connections: []"
	if liveTable != "" {
		live = "live_table: " + form.Scalar(liveTable)
	}
	notTheDefault := func(connection string) bool { return connection != "database" }
	return queues.Proposal{
		Table:      table,
		DateColumn: "failed_at",
		Options:    []string{"table: " + form.Scalar(table), live},
		Variables:  map[string]string{"app_key": "APP_KEY"},
		HandBack: func(seen queues.SeenOrigins) queues.HandBack {
			return queues.HandBack{Possible: liveTable != "" && !slices.ContainsFunc(seen.InFlow, notTheDefault)}
		},
		WriteLive: func(page *form.Page, seen queues.SeenOrigins, _ bool) {
			if liveTable != "" && slices.ContainsFunc(seen.InQueue, notTheDefault) {
				page.Comment("Jobs came from %s. List the connections that use the database driver:", form.Listed(seen.InQueue))
				page.Line("# connections: [database]")
			}
			if slices.ContainsFunc(seen.InQueue, notTheDefault) {
				page.Comment("For connections that use the redis driver, with the prefix from config/database.php:")
				page.Line(`# redis: {url: "redis://127.0.0.1:6379/0", prefix: laravel_database_, connections: [redis]}`)
			}
		},
		RetryCommand: `[php, artisan, "queue:retry", "{uuid}"]`,
	}
}
