package preview

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/join"
)

// InFlight reports, from the queues alone, which of the cases have a live message.
func (v *View) InFlight(ctx context.Context, cases []*Case) (map[dossier.ID]bool, error) {
	flows := flowsOf(cases)
	if err := v.queues.update(ctx, flows, (*queueCache).listLive); err != nil {
		return nil, err
	}
	type name struct {
		flow       *Flow
		key, match string
	}
	scopes := map[name][]string{}
	for _, flow := range flows {
		for known := range v.queues.liveRowsOf(flow) {
			m := v.queues.unpack(known)
			if m.IsForALaterPeriod() {
				continue
			}
			n := name{flow: flow, key: join.Fold(m.Key)}
			if m.Key == "" {
				n.match = m.Match
			}
			scopes[n] = append(scopes[n], m.Scope)
		}
	}
	busy := map[dossier.ID]bool{}
	for _, c := range cases {
		found := scopes[name{flow: c.Flow, key: join.Fold(c.Key)}]
		if c.Intention != nil && c.Intention.Match != "" {
			found = slices.Concat(found, scopes[name{flow: c.Flow, match: c.Intention.Match}])
		}
		if slices.Contains(found, "") || slices.Contains(found, c.Scope) {
			busy[c.ID] = true
		}
	}
	return busy, nil
}
