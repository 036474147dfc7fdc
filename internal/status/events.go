package status

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/kit"
)

// Events is one reading of what belongs to no flow: the webhook sources and the inbox.
type Events struct {
	At      time.Time
	Sources []Source
	Inbox   *kit.Receipts // nil when not available
	Err     error
	Alerts  []Alert
}

// Source is what one sender of webhooks has sent.
type Source struct {
	Name string `json:"source"`
	kit.Arrivals
}

// Events reads the kit's tables, if the configuration uses them.
func (r Reader) Events(ctx context.Context) *Events {
	e := &Events{At: time.Now()}
	if !r.Config.UsesKit() {
		return e
	}
	e.Inbox, e.Err = kit.CountReceipts(ctx, r.Sources.DB)
	if e.Err != nil || len(r.Config.Webhooks) == 0 {
		return e
	}
	window := time.Duration(r.Config.Alerts.BreachWindow)
	arrivals, err := kit.CountArrivals(ctx, r.Sources.DB, window)
	e.Err = err
	if err != nil {
		return e
	}
	for _, name := range slices.Sorted(maps.Keys(r.Config.Webhooks)) {
		owner := r.Config.Alerts.Owner
		breaches := arrivals[name].RecentBreaches
		if flow := r.Config.Flow(r.Config.Webhooks[name].Flow); flow != nil {
			owner = cmp.Or(flow.Owner, owner)
		}
		alert := newAlert(WebhookContractBreach, owner, breaches > 0,
			fmt.Sprintf("%s came again with other content in the last %s.", count(float64(breaches), "event id"), Span(window)))
		alert.Source = name
		e.Sources = append(e.Sources, Source{name, arrivals[name]})
		e.Alerts = append(e.Alerts, alert)
	}
	return e
}
