package wire

import (
	"slices"

	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/httpjson"
	"github.com/reprise/reprise/internal/providers/mollie"
	"github.com/reprise/reprise/internal/providers/presets"
	"github.com/reprise/reprise/internal/providers/sqlprovider"
	"github.com/reprise/reprise/internal/providers/statement"
	"github.com/reprise/reprise/internal/providers/stripe"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/bullmq"
	"github.com/reprise/reprise/internal/queues/laravel"
	"github.com/reprise/reprise/internal/queues/rabbitmq"
	"github.com/reprise/reprise/internal/queues/river"
	"github.com/reprise/reprise/internal/queues/sidekiq"
	"github.com/reprise/reprise/internal/queues/symfony"
	"github.com/reprise/reprise/internal/queues/table"
)

// Adapters lists the types of provider and of queue that a configuration may name.
// init offers them, and tries to recognise them, in this order.
type Adapters struct {
	Providers []providers.Type
	Queues    []queues.Type
}

// BuiltIn is the one list of reprise's adapters. A new adapter adds a line here.
func BuiltIn() Adapters {
	return Adapters{
		Providers: append([]providers.Type{
			stripe.Type,
			mollie.Type,
			httpjson.Type,
			statement.Type,
			sqlprovider.Type,
		}, presets.Types()...),
		Queues: []queues.Type{
			symfony.Type,
			laravel.Type,
			river.Type,
			sidekiq.Type,
			bullmq.Type,
			rabbitmq.Type,
			kit.Outbox,
			table.Type, // last: it takes any table with a likely name
		},
	}
}

// Provider finds a type of provider by its name.
func (a Adapters) Provider(name string) (providers.Type, bool) {
	i := slices.Index(a.ProviderNames(), name)
	if i < 0 {
		return providers.Type{}, false
	}
	return a.Providers[i], true
}

// Queue finds a type of queue by its name.
func (a Adapters) Queue(name string) (queues.Type, bool) {
	for _, kind := range a.Queues {
		if kind.Name == name {
			return kind, true
		}
	}
	return queues.Type{}, false
}

// ProviderNames lists the types of provider.
func (a Adapters) ProviderNames() []string {
	var names []string
	for _, kind := range a.Providers {
		names = append(names, kind.Name)
	}
	return names
}

// QueueNames lists the types of queue that a user may write.
func (a Adapters) QueueNames() []string {
	var names []string
	for _, kind := range a.Queues {
		if !kind.Internal {
			names = append(names, kind.Name)
		}
	}
	return names
}
