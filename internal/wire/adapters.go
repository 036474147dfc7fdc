package wire

import (
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/httpjson"
	"github.com/reprise/reprise/internal/providers/mollie"
	"github.com/reprise/reprise/internal/providers/statement"
	"github.com/reprise/reprise/internal/providers/stripe"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/laravel"
	"github.com/reprise/reprise/internal/queues/river"
	"github.com/reprise/reprise/internal/queues/symfony"
	"github.com/reprise/reprise/internal/queues/table"
	"github.com/reprise/reprise/internal/sqldb"
)

// ProviderTypes builds a provider for each "type".
var ProviderTypes = map[string]func(config.Block, providers.Env) (providers.Provider, error){
	"http":      httpjson.New,
	"mollie":    mollie.New,
	"statement": statement.New,
	"stripe":    stripe.New,
}

// QueueTypes builds a queue's reader and writer for each "type".
var QueueTypes = map[string]func(sqldb.Querier, *time.Location, config.Block) (queues.Reader, queues.Writer, error){
	"laravel": laravel.New,
	"outbox":  kit.NewQueue,
	"river":   river.New,
	"symfony": symfony.New,
	"table":   table.New,
}
