package kit

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// columnsNotInKit are those that a flow may map, and that the kit's table does not have.
var columnsNotInKit = []string{"match", "amount_decimal", "customer", "parent"}

// QueueType is the type of the queue that holds what the relay has not delivered.
const QueueType = "outbox"

// IntentionsTable is where reserve writes.
const IntentionsTable = "reprise_kit.intentions"

// OutboxTable is where publish writes.
const OutboxTable = "reprise_kit.outbox"

// Refused starts the error of a delivery that the endpoint turned down for good.
const Refused = "refused: "

const appliedQuery = "SELECT aggregate, sequence FROM reprise_kit.aggregates"

// Expand returns the configuration with the kit turned into ordinary settings, so that nothing else needs to
// know of it. Each "kit: true" becomes a table mapping, which keeps Kit set, and the relay's failures get
// their flows. The configuration that it is given stays as it was read.
func Expand(read *config.Config) *config.Config {
	c := new(*read)
	c.Flows = slices.Clone(read.Flows)
	for i, flow := range c.Flows {
		if flow.Intentions == nil || !flow.Intentions.Kit {
			continue
		}
		expanded := *flow
		expanded.Intentions = Intentions(read, flow)
		expanded.Ordering.Applied = cmp.Or(flow.Ordering.Applied, appliedQuery)
		c.Flows[i] = &expanded
	}
	if c.Outbox != nil && c.Flow(config.OutboxFlow) == nil {
		flow := relayFlow(config.OutboxFlow, "one delivery of each published event", c.Outbox.Owner, c.Source.At("outbox"))
		c.Flows = append(c.Flows, flow)
	}
	if c.DeliversWebhooks() && c.Flow(config.WebhooksFlow) == nil {
		flow := relayFlow(config.WebhooksFlow, "one delivery of each stored webhook", "", c.Source.At("webhooks"))
		c.Flows = append(c.Flows, flow)
	}
	return c
}

// Intentions is the table mapping that "kit: true" stands for in this flow.
func Intentions(c *config.Config, flow *config.Flow) *config.Intentions {
	in := &config.Intentions{
		Kit: true, Table: IntentionsTable, Where: Belongs(c, flow), Retention: flow.Intentions.Retention,
		Columns: map[string]string{},
		States:  map[dossier.State]config.Strings{},
		Writes: map[dossier.State]config.Strings{
			dossier.Succeeded: {}, dossier.FailedRetryable: {}, dossier.FailedFinal: {},
		},
	}
	for _, name := range config.IntentionColumns {
		if !slices.Contains(columnsNotInKit, name) {
			in.Columns[name] = name
		}
	}
	for _, state := range dossier.States {
		in.States[state] = config.Strings{string(state)}
	}
	maps.Copy(in.Writes, flow.Intentions.Writes)
	return in
}

// Belongs is the condition that a row of reprise_kit.intentions is this flow's. A row that names no
// flow goes to the only flow that uses the kit or, among several, to the one named like its scope.
func Belongs(c *config.Config, flow *config.Flow) string {
	var names []string
	for _, name := range flow.Names() {
		names = append(names, sqldb.Postgres.Literal(name))
	}
	isOurs := " IN (" + strings.Join(names, ", ") + ")"
	if len(kitFlows(c)) == 1 {
		return "coalesce(flow, " + names[0] + ")" + isOurs
	}
	return "coalesce(flow, scope)" + isOurs
}

func kitFlows(c *config.Config) []*config.Flow {
	var flows []*config.Flow
	for _, flow := range c.Flows {
		if flow.Intentions != nil && flow.Intentions.Kit {
			flows = append(flows, flow)
		}
	}
	return flows
}

// relayFlow reads a row of the outbox twice: as the intention to deliver, and as the message. It is
// local, and always safe to replay, because the receiver was promised a stable id and not a single request.
func relayFlow(name, effect, owner string, source config.Block) *config.Flow {
	columns := map[string]string{"key": "id"}
	sameName := []string{"state", "created_at", "updated_at", "correlation_id", "traceparent", "aggregate", "sequence"}
	for _, column := range sameName {
		columns[column] = column
	}
	return &config.Flow{
		Relay: true, Name: name, Effect: effect, Owner: owner, Source: source, Provider: config.NoProvider, SendsKey: true,
		StaleAfter: config.Duration(15 * time.Minute), Lookback: config.Duration(30 * 24 * time.Hour),
		ConvergeWithin: config.Duration(24 * time.Hour),
		Intentions: &config.Intentions{
			Table: OutboxTable, Where: relayRows(name), Columns: columns, Retention: config.Forever,
			States: map[dossier.State]config.Strings{
				dossier.InProgress: {"pending"}, dossier.Succeeded: {"delivered"},
				dossier.FailedRetryable: {"failed"}, dossier.FailedFinal: {"abandoned"},
			},
		},
		Queues: []config.Queue{{
			Type: QueueType, Source: source, Messages: config.Strings{name}, Fields: map[string]string{"key": "id"},
		}},
		Replay: &config.Replay{
			Call: config.Call{Via: config.ViaQueue, Timeout: config.Duration(30 * time.Second)}, MaxLimit: 100_000, MaxReplays: 10,
		},
	}
}

// relayRows is the condition that a row of the outbox is this flow's.
func relayRows(flow string) string {
	if flow == config.WebhooksFlow {
		return "source <> ''"
	}
	return "source = ''"
}
