package preview

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/kit"
)

// Stray counts the failed messages of one type that belong to no flow.
type Stray struct {
	Queue string `json:"queue"`
	Type  string `json:"type"`
	Count int    `json:"count"`
}

// strays allows for a table that two flows read with different settings.
func (v *View) strays() []Stray {
	counts := map[Stray]int{}
	seen := map[[2]string]bool{}
	for reader, cache := range v.queues.byReader {
		for id, known := range cache.rows {
			row := [2]string{reader.Name(), id}
			if known.binding == nil && known.place == dossier.InFailureQueue && !seen[row] {
				seen[row] = true
				counts[Stray{Queue: reader.Name(), Type: v.queues.unpack(known).Type}]++
			}
		}
	}
	strays := []Stray{}
	for stray, count := range counts {
		for _, binding := range v.bindings() {
			if binding.Reader.Name() == stray.Queue && binding.Takes(stray.Type) {
				count = 0
			}
		}
		stray.Count = count
		if count > 0 {
			strays = append(strays, stray)
		}
	}
	slices.SortFunc(strays, func(a, b Stray) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Queue, b.Queue), cmp.Compare(a.Type, b.Type))
	})
	return strays
}

// AddKitStrays adds to a result the kit's unresolved rows that no flow takes, with the flow, scope
// or topic that they name as their type.
func (v *View) AddKitStrays(ctx context.Context, c *config.Config, result *Result) error {
	strays, err := kit.Strays(ctx, v.DB, c)
	for _, stray := range strays {
		name := cmp.Or(stray.Name, "(no scope)")
		result.Strays = append(result.Strays, Stray{Queue: stray.Table, Type: name, Count: stray.Count})
	}
	return err
}
