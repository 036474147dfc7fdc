package daemon

import (
	"context"
	"fmt"
	"time"

	"github.com/reprise/reprise/internal/status"
)

// unreadableAlert fires when this replica has failed to read a flow for two of its checks. No other alert can be
// judged then. The journal may be what is away, so each replica posts this alert by itself.
type unreadableAlert struct {
	notifier *alertNotifier
	// since is when the readings began to fail, or zero.
	since  time.Time
	posted bool
}

// follow takes in a reading. A post that fails is made again after the next one.
func (u *unreadableAlert) follow(ctx context.Context, reading *status.Flow) error {
	n := u.notifier
	if n.stopping() {
		return nil
	}
	var unreadableFor time.Duration
	switch {
	case reading.Err == nil:
		u.since = time.Time{}
	case u.since.IsZero():
		u.since = reading.At
	default:
		unreadableFor = time.Since(u.since)
	}
	alert := status.Unreadable(reading, unreadableFor, 2*time.Duration(n.config.Alerts.CheckEvery))
	n.logChange(alert)
	if n.config.Alerts.Webhook == "" || alert.Firing == u.posted {
		return nil
	}
	if err := n.post(ctx, alert); err != nil {
		return fmt.Errorf("alerts cannot be posted: %w", err)
	}
	u.posted = alert.Firing
	return nil
}
