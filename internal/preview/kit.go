package preview

import (
	"cmp"
	"context"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/kit"
)

// AddKitStrays adds to a result the kit's unresolved intentions that no flow takes, with the flow
// or scope that they name as their type.
func (v *View) AddKitStrays(ctx context.Context, c *config.Config, result *Result) error {
	strays, err := kit.Strays(ctx, v.DB, c)
	for _, stray := range strays {
		result.Strays = append(result.Strays, Stray{Queue: kit.IntentionsTable, Type: cmp.Or(stray.Name, "(no scope)"), Count: stray.Count})
	}
	return err
}
