package providers

import (
	"context"

	"github.com/reprise/reprise/internal/dossier"
)

// Lister is a Session that can show its objects without being asked about a reference. A sweep needs one.
// An account is a connected one, or "" for the pinned one.
type Lister interface {
	// List visits, a page at a time and in any order, the objects created in a period. It keeps none of them.
	List(ctx context.Context, account string, period dossier.Period, visit func([]dossier.Effect) error) error
	// Object reads one object by its id, or reports that the provider does not know it or cannot be asked so.
	Object(ctx context.Context, account, id string) (object dossier.Effect, known bool, err error)
}
