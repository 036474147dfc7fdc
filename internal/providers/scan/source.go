package scan

import (
	"context"
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers/lookalike"
)

// Provider describes what is scanned.
type Provider struct {
	// Open returns the source of a connected account, or of the pinned one for "". It does no I/O.
	Open func(account string) (Source, error)
	// Field names the place where objects carry their reference. It is "" if they need carry none.
	Field string
	// Filtered says that "only" or "except" is set. The source gives each object its Placement.
	Filtered bool
	// PageSize is the number of objects on a full page.
	PageSize int
	// Ranged says that a span in the past is listed without paying for the time since.
	Ranged bool
	// Splits says that a cursor is an object's id, and stays valid when the span is narrowed around that object.
	// A long list is then cut into slices of time, which are read side by side.
	Splits bool
	// Lag is how long after its date an object may first show in a list, where that is more than a few seconds.
	Lag time.Duration
	// LookAlikes says what kind of objects these are.
	LookAlikes lookalike.Rules
}

// Source is one account at the provider. If the provider is Ranged, its methods are called concurrently.
type Source interface {
	// Check fails unless the credentials lead to this account.
	Check(ctx context.Context) error
	// List returns one page of the objects created in span, in any order. It may add others.
	List(ctx context.Context, span Span, cursor string) (Page, error)
}

// Getter is a Source that can read an object by its id. Without it, an id that no list has shown is unknown.
type Getter interface {
	// Get returns one object, or reports that the provider does not know the id. It is called concurrently.
	Get(ctx context.Context, id string) (effect dossier.Effect, known bool, err error)
}

// Searcher is a Source that can also find objects by reference, whatever their letter case, after a delay.
type Searcher interface {
	// CanSearch reports whether a reference can be written in a search.
	CanSearch(reference string) bool
	// Search takes up to SearchBatch references.
	Search(ctx context.Context, references []string, cursor string) (Page, error)
}

// SearchBatch is how many references one search takes.
const SearchBatch = 10

// KeyReader is a Source that can tell with which idempotency key an object was made.
type KeyReader interface {
	// Keys returns one page about the objects created in span. It need not know them all.
	Keys(ctx context.Context, span Span, cursor string) (KeyPage, error)
}

// Page is part of a list. An object that has an id and a date but is otherwise not understood
// stands in it as Unreadable, and then fails only the dossiers that it belongs to.
type Page struct {
	Effects []dossier.Effect
	Next    string // the next page's cursor, or "" on the last
	// Until, if set, is the provider's own word that it shows nothing later yet.
	Until time.Time
}

// KeyPage is part of a list of idempotency keys.
type KeyPage struct {
	Keys map[string]string // by object id
	Next string
}

// Unreadable marks an effect as not understood.
func Unreadable(effect dossier.Effect, format string, args ...any) dossier.Effect {
	effect.Evidence = dossier.Unreachable
	effect.Status = fmt.Sprintf(format, args...)
	return effect
}
