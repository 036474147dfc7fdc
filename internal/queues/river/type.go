package river

import (
	"context"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

// Type describes "type: river".
var Type = queues.Type{Name: "river", Options: Options{}, Open: openQueue, Detect: detect}

func openQueue(options config.Block, env queues.Env) (queues.Queue, error) {
	reader, writer, err := newQueue(env.DB, options)
	if err != nil {
		return queues.Queue{}, err
	}
	description := queues.Description{
		Capabilities: queues.Capabilities{SeesLive: true, CanTakeBack: true, CountsTries: true},
		FailedTable:  reader.Name(),
	}
	return queues.Queue{Reader: reader, Writer: writer, Description: description}, nil
}

func detect(_ context.Context, db sqldb.Querier, tables []*catalog.Table) []queues.Proposal {
	if db.Dialect() != sqldb.Postgres {
		return nil
	}
	var proposals []queues.Proposal
	for _, table := range tables {
		schema, qualified := strings.CutSuffix(table.Name, ".river_job")
		named := qualified || table.Name == "river_job"
		if !named || !table.Has("args", "kind", "errors") {
			continue
		}
		proposal := queues.Proposal{
			Table:    table.Name,
			HandBack: func(queues.SeenOrigins) queues.HandBack { return queues.HandBack{Possible: true} },
		}
		if qualified {
			proposal.Options = []string{"schema: " + form.Scalar(schema)}
		}
		proposals = append(proposals, proposal)
	}
	return proposals
}
