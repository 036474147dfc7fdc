package daemon

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/internal/status"
)

const postTimeout = 10 * time.Second

// alertNotifier tells of an alert when it starts and when it stops: in this replica's log,
// and once for all replicas on the webhook.
type alertNotifier struct {
	*Daemon
	client *http.Client
	firing sync.Map // by name and subject, as last logged
}

func newAlertNotifier(d *Daemon) *alertNotifier {
	return &alertNotifier{Daemon: d, client: newRelayClient()}
}

func (n *alertNotifier) announce(ctx context.Context, seen time.Time, alerts []status.Alert) (failure error) {
	for _, a := range alerts {
		n.logChange(a)
		if n.config.Alerts.Webhook == "" || n.stopping() {
			continue
		}
		// A stop must not fall between a post and its record.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*postTimeout)
		err := n.shared.Announce(ctx, a.Name, a.Subject(), a.Firing, seen, func() error { return n.post(ctx, a) })
		cancel()
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("alerts cannot be posted: %w", err))
		}
	}
	return failure
}

// logChange logs an alert that has started or stopped since this replica last saw it.
func (n *alertNotifier) logChange(a status.Alert) {
	was, _ := n.firing.Swap(a.Name+" "+a.Subject(), a.Firing)
	log := n.log.With("alert", a.Name, "owner", a.Owner).With(about(a.Flow, "", "", "")...)
	if a.Source != "" {
		log = log.With(slog.String("source", a.Source))
	}
	switch {
	case a.Firing && was != true:
		log.Error("alert fires", "detail", a.Detail, "runbook", a.Runbook)
	case !a.Firing && was == true:
		log.Info("alert cleared")
	}
}

// slackText keeps a name from being read as a link or a mention.
var slackText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// post never quotes the URL, which is the secret.
func (n *alertNotifier) post(ctx context.Context, a status.Alert) error {
	text := fmt.Sprintf("reprise: %s fires for %s. %s\nOwner: %s. Runbook: %s, or `reprise explain %s`",
		a.Name, a.Subject(), a.Detail, a.Owner, a.Runbook, a.Name)
	if !a.Firing && !n.config.Alerts.PostCleared {
		return nil
	}
	if !a.Firing {
		text = fmt.Sprintf("reprise: %s has cleared for %s.", a.Name, a.Subject())
	}
	body, _ := json.Marshal(map[string]string{"text": slackText.Replace(text)}) // strings cannot fail
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.config.Alerts.Webhook, bytes.NewReader(body))
	if err != nil {
		return errors.New(`"webhook" under "alerts" is not a valid URL`)
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"reprise"}}
	response, err := n.client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		// net/http quotes a reply that it cannot parse.
		cause, _, _ := strings.Cut(wrapped.Err.Error(), ` "`)
		return errors.New("the webhook cannot be reached: " + cause)
	} else if err != nil {
		return err
	}
	_ = response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf(`the webhook answered %d; check "webhook" under "alerts"`, response.StatusCode)
	}
	return nil
}
