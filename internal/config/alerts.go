package config

import (
	"cmp"
	"time"
)

// Alerts holds the thresholds of the alerts, and where "serve" posts them.
type Alerts struct {
	// Webhook receives each alert once, in the format of Slack's incoming webhooks. It is a secret.
	Webhook string `yaml:"webhook"`
	// PostCleared also posts when an alert stops firing. Default false.
	PostCleared bool `yaml:"post_cleared"`
	// Owner answers for the flows and webhook sources that name no owner.
	Owner string `yaml:"owner"`
	// CheckEvery is the pause between two readings of a flow's indicators by "serve". Default 30s.
	// Each reading counts the flow's intentions.
	CheckEvery Duration `yaml:"check_every"`
	// OutboxAge is how long an event may stay undelivered. Default 15m.
	OutboxAge Duration `yaml:"outbox_age"`
	// FinalErrors is how many failed messages that no replay can mend raise an alert. Default 50.
	FinalErrors Count `yaml:"final_errors"`
	// Duplicates is the least number of repeats within an hour that can be a rise. Default 20.
	Duplicates Count `yaml:"duplicates"`
	// BreachWindow is how long a webhook's contract breach keeps its alert firing. Default 24h.
	BreachWindow Duration `yaml:"breach_window"`
	// ReconciledWithin is how long a flow with "reconcile_every" may go without a complete pass.
	// Default: three times its "reconcile_every", and at least 15m. It must exceed the longest pass.
	ReconciledWithin Duration `yaml:"reconciled_within"`
}

func (a *Alerts) complete(at Block) error {
	a.CheckEvery = cmp.Or(a.CheckEvery, Duration(30*time.Second))
	a.OutboxAge = cmp.Or(a.OutboxAge, Duration(15*time.Minute))
	a.FinalErrors = cmp.Or(a.FinalErrors, 50)
	a.Duplicates = cmp.Or(a.Duplicates, 20)
	a.BreachWindow = cmp.Or(a.BreachWindow, Duration(24*time.Hour))
	if a.Webhook != "" && !isWebAddress(a.Webhook) {
		return at.At("webhook").Errorf(`"webhook" is the http or https URL that receives alerts, ` +
			`such as ${SLACK_WEBHOOK_URL}`)
	}
	return nil
}
