// Package purge erases what retentions have let go, or one closed dossier's payloads.
package purge

import (
	"context"
	"fmt"
	"time"

	"github.com/xhit/go-str2duration/v2"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview"
)

// Kind is what an erasure erases.
type Kind string

// The kinds.
const (
	Intentions        Kind = "intentions"
	IntentionPayloads Kind = "intention_payloads"
	EventPayloads     Kind = "event_payloads"
	WebhookBodies     Kind = "webhook_bodies"
	ArchivedMessages  Kind = "archived_messages"
	ErrorTexts        Kind = "error_texts"
	ClosedRows        Kind = "closed_rows"
)

// Erasure is what is erased of one kind, in one flow.
type Erasure struct {
	// ID names only the flow, unless one dossier is purged.
	dossier.ID
	Kind Kind
	// Before is the retention's cut-off, and zero for one dossier.
	Before time.Time
	// Count is what is to be erased, or was. Spared is what an open dossier or the relay still needs.
	Count, Spared int

	flow  *preview.Flow
	rows  kit.Purge    // set for rows of the kit
	queue change.Queue // set for ClosedRows
}

// Expired lists the erasures that the flows' retentions call for. One retention that is too short refuses them all.
func Expired(c *config.Config, flows []*preview.Flow, now time.Time) ([]*Erasure, error) {
	var erasures []*Erasure
	for _, flow := range flows {
		add := func(kind Kind, retention config.Retention, rows func(time.Time) kit.Purge) {
			erasure := &Erasure{ID: dossier.ID{Flow: flow.Name}, Kind: kind, Before: now.Add(-time.Duration(retention)), flow: flow}
			if rows != nil {
				erasure.rows = rows(erasure.Before)
			}
			erasures = append(erasures, erasure)
		}
		if in := flow.Intentions; in != nil && in.Kit && expires(in.Retention) {
			if err := check(c, flow, in.Retention, flow.Source.At("intentions", "retention")); err != nil {
				return nil, err
			}
			add(Intentions, in.Retention, func(before time.Time) kit.Purge { return kit.ExpiredIntentions(in.Where, before) })
		}
		if !expires(flow.Retention) {
			continue
		}
		if err := check(c, flow, flow.Retention, flow.Source.At("retention")); err != nil {
			return nil, err
		}
		if c.UsesKit() {
			add(WebhookBodies, flow.Retention, func(before time.Time) kit.Purge { return kit.ExpiredWebhooks(flow.Name, before) })
		}
		add(ArchivedMessages, flow.Retention, nil)
		add(ErrorTexts, flow.Retention, nil)
	}
	return erasures, nil
}

func expires(r config.Retention) bool { return r != 0 && r != config.Forever }

// check refuses a retention that ends while a replay can still arrive.
func check(c *config.Config, flow *preview.Flow, retention config.Retention, at config.Block) error {
	window := flow.Policy.ConvergeWithin
	why := `its "converge_within"`
	widen := func(other time.Duration, because string) {
		if other > window {
			window = other
			why = because
		}
	}
	widen(flow.Policy.KeyLifetime, "the life of a key at its provider")
	widen(flow.Policy.StaleAfter+flow.Policy.QuietPeriod, `its "stale_after" and "quiet_period"`)
	for name, source := range c.Webhooks {
		if source.Flow == flow.Name && source.Deliver != nil {
			widen(time.Duration(source.Deliver.MaxAge), `the "max_age" of webhook source `+name)
		}
	}
	if time.Duration(retention) >= window {
		return nil
	}
	return at.Errorf(`a retention of %s is too short: a replay of flow %s can still arrive after %s (%s); set it to at least %[3]s`,
		str2duration.String(time.Duration(retention)), flow.Name, str2duration.String(window), why)
}

// Refusal says why a dossier cannot be purged.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// One lists the erasures that erase the payloads of the one dossier that the selection names, which must be closed.
func One(ctx context.Context, c *config.Config, view *preview.View, s preview.Selection) ([]*Erasure, error) {
	s.All = true
	result, err := view.Judge(ctx, s)
	switch {
	case err != nil:
		return nil, err
	case len(result.Cases) == 0:
		return nil, Refusal(fmt.Sprintf(`no dossier has the key %q; "reprise show" finds one by its reference`, s.Keys[0]))
	case len(result.Cases) > 1:
		return nil, Refusal(fmt.Sprintf("%d dossiers have the key %q; choose one with --flow and --scope", len(result.Cases), s.Keys[0]))
	}
	one := result.Cases[0]
	if one.Open || one.Verdict.Code == dossier.InFlight || len(one.Live) > 0 {
		return nil, Refusal(fmt.Sprintf("dossier %q is open (%s), and its payloads may still be needed; "+
			"settle it first, or abandon it with \"reprise arbitrate\"",
			one.Name(), one.Verdict.Code))
	}
	erasures := []*Erasure{{Kind: ArchivedMessages}, {Kind: ErrorTexts}}
	if in := one.Flow.Intentions; in != nil && in.Kit {
		erasures = append(erasures, &Erasure{Kind: IntentionPayloads, rows: kit.IntentionPayloads(one.ID)})
	}
	if c.Outbox != nil && one.ID.Flow == config.OutboxFlow {
		erasures = append(erasures, &Erasure{Kind: EventPayloads, rows: kit.EventPayload(one.Key)})
	} else if c.UsesKit() {
		erasures = append(erasures, &Erasure{Kind: WebhookBodies, rows: kit.WebhooksNaming(&one.Dossier)})
	}
	for _, erasure := range erasures {
		erasure.ID = one.ID
		erasure.flow = one.Flow
	}
	return erasures, nil
}
