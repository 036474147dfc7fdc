package config

import (
	"cmp"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// NoProvider is the provider of a local flow, whose intention commits with its effect.
const NoProvider = "none"

// The ways in which a command goes back to the application.
const (
	ViaQueue   = "queue"
	ViaHTTP    = "http"
	ViaCommand = "command"
)

// DefaultMaxReplays also bounds the tries to finish, in a flow that has no "replay".
const DefaultMaxReplays = 3

// Flow is one kind of effect that must stay unique.
type Flow struct {
	Effect   string `yaml:"effect"`
	Owner    string `yaml:"owner"`
	Provider string `yaml:"provider"`
	// SendsKey says that every try gives the provider the same key. Default false. Wrongly set,
	// it allows replays that the provider will not recognise.
	SendsKey bool `yaml:"sends_key"`
	// QuietPeriod is how long a request may still be on its way. Default 5m. Shorter replays
	// sooner, but must stay above the longest time that a call to the provider can take.
	QuietPeriod Duration `yaml:"quiet_period"`
	// StaleAfter is how long in_progress is believed. Default 15m.
	StaleAfter Duration `yaml:"stale_after"`
	// PerReference says how many effects one reference may have. Default: PerReferenceOne.
	PerReference string `yaml:"per_reference"`
	// Lookback is how far before the last try the first is assumed to be, when no date says.
	// Default 30d. Shorter costs fewer requests, but can miss an older effect.
	Lookback Duration `yaml:"lookback"`
	// ConvergeWithin is how long a verdict may wait before it needs a person. Default 24h.
	ConvergeWithin Duration `yaml:"converge_within"`
	// ReconcileEvery is the pace of scheduled reconciliation. Default: none.
	ReconcileEvery Duration `yaml:"reconcile_every"`
	// SweepEvery is the pace of scheduled sweeps. Default: none. SweepSince is how far back each goes. Default 7d.
	// Longer costs more requests, and keeps a finding in the alert for longer.
	SweepEvery Duration `yaml:"sweep_every"`
	SweepSince Duration `yaml:"sweep_since"`
	// Retention is how long purge keeps raw webhooks and archived payloads. Default: all are kept.
	Retention   Retention   `yaml:"retention"`
	Intentions  *Intentions `yaml:"intentions"`
	QueueBlocks []Block     `yaml:"queues"`
	Errors      Errors      `yaml:"errors"`
	Replay      *Replay     `yaml:"replay"`
	Finish      Finish      `yaml:"finish"`
	// OnRollback undoes the statements under "writes".
	OnRollback Strings  `yaml:"on_rollback"`
	Ordering   Ordering `yaml:"ordering"`
	// After names flows whose open dossiers come first within an aggregate.
	After Strings `yaml:"after"`
	// Was lists the flow's former names, under which the journal may know its keys.
	Was Strings `yaml:"was"`

	Name   string  `yaml:"-"`
	Queues []Queue `yaml:"-"`
	Source Block   `yaml:"-"`
	// Relay marks the flows that reprise makes for itself, from what its relay could not deliver.
	Relay bool `yaml:"-"`
}

// Local reports whether the flow has no provider.
func (f *Flow) Local() bool { return f.Provider == NoProvider }

// Intentions maps the application's idempotency records, from a table, a query or the kit.
type Intentions struct {
	Kit     bool                      `yaml:"kit"`
	Table   string                    `yaml:"table"`
	Where   string                    `yaml:"where"`
	Columns map[string]string         `yaml:"columns"`
	Query   string                    `yaml:"query"`
	Lock    string                    `yaml:"lock"`
	States  map[dossier.State]Strings `yaml:"states"`
	// Abandoned is an SQL condition for the unfinished rows that are checkouts which the customer left. They are no
	// dossiers, but unlike rows outside Where they still account for payments and share references.
	Abandoned string `yaml:"abandoned"`
	// Details names further columns that help a person, as in {email: billing_email}. They are shown and searched,
	// and never logged or journalled. Default: none.
	Details map[string]string `yaml:"details"`
	// Writes lists the states that reprise may write, each with further statements. Default: none.
	Writes map[dossier.State]Strings `yaml:"writes"`
	// Retention is how long the application keeps a row.
	Retention Retention `yaml:"retention"`
}

// IntentionColumns are the names that "columns" maps, and that a query's columns take.
var IntentionColumns = []string{
	"key", "state", "created_at", "updated_at", "scope", "match", "reference", "amount_minor", "amount_decimal",
	"currency", "external_id", "account", "fingerprint", "command", "error", "correlation_id", "traceparent",
	"aggregate", "sequence", "customer", "parent",
}

// RequiredColumns are those of IntentionColumns that every flow must have.
var RequiredColumns = []string{"key", "state", "created_at"}

// MessageFields are the names that a queue's "fields" maps.
var MessageFields = []string{
	"key", "scope", "match", "reference", "amount_minor", "amount_decimal", "currency", "account",
	"fingerprint", "correlation_id", "aggregate", "sequence", "customer", "parent",
}

// Queue is what every type of queue has. Options holds the adapter's own keys.
type Queue struct {
	Type     string            `yaml:"type"`
	Database string            `yaml:"database"` // default: the application's
	Timezone Zone              `yaml:"timezone"` // default: the file's
	Messages Strings           `yaml:"messages"` // default: every type
	Fields   map[string]string `yaml:"fields"`

	Options Block `yaml:"-"`
	Source  Block `yaml:"-"`
}

// Errors sorts recorded errors by what they mean for a replay.
type Errors struct {
	Final         Patterns `yaml:"final"`
	Indeterminate Patterns `yaml:"indeterminate"`
}

// Ordering tells which events an aggregate has already applied.
type Ordering struct {
	// Applied is a query with the columns "aggregate" and "sequence".
	Applied string `yaml:"applied"`
}

// Replay says how a command goes back to the application, and bounds it.
type Replay struct {
	Call       `yaml:",inline"`
	MaxLimit   Count     `yaml:"max_limit"`
	MaxReplays Count     `yaml:"max_replays"`
	Approval   *Approval `yaml:"approval"`
}

// The values of a flow's "per_reference".
const (
	// PerReferenceOne takes a second key for a paid order as a doubt.
	PerReferenceOne = "one"
	// PerReferenceMany suits a deposit and its balance, or instalments: each key has an effect of its own.
	PerReferenceMany = "many"
)

// Approval sets the size above which a replay needs a plan that another role has approved.
type Approval struct {
	// AboveCount is text so that 0, which means every replay, differs from not set.
	AboveCount  string  `yaml:"above_count"`
	AboveAmount Amounts `yaml:"above_amount"`
}

func parseFlow(name string, block Block) (*Flow, error) {
	flow := &Flow{
		Name: name, Source: block,
		QuietPeriod: Duration(5 * time.Minute), StaleAfter: Duration(15 * time.Minute),
		Lookback: Duration(30 * 24 * time.Hour), ConvergeWithin: Duration(24 * time.Hour),
		SweepSince: Duration(7 * 24 * time.Hour),
	}
	if err := block.Decode(flow); err != nil {
		return nil, err
	}
	for _, source := range flow.QueueBlocks {
		common, options := source.Split("type", "database", "timezone", "messages", "fields")
		queue := Queue{Options: options, Source: source}
		if err := common.Decode(&queue); err != nil {
			return nil, err
		}
		flow.Queues = append(flow.Queues, queue)
	}
	flow.Finish.setDefaults()
	if r := flow.Replay; r != nil {
		r.setDefaults()
		r.MaxLimit = cmp.Or(r.MaxLimit, 1000)
		r.MaxReplays = cmp.Or(r.MaxReplays, DefaultMaxReplays)
	}
	return flow, nil
}
