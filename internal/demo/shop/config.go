package shop

import (
	"cmp"
	_ "embed"
	"strings"
	"text/template"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// Fields maps an Order's fields in a queue's configuration.
const Fields = "{key: idempotencyKey, reference: orderRef, amount_minor: amount, currency: currency}"

// Settings are the choices that the shop's reprise.yaml leaves open.
type Settings struct {
	Via      string // queue (default) or http
	Provider string // stripe (default), mollie or http
	// Canary is a reference that the http provider knows. Without one it proves no absence.
	Canary string
	// QuietPeriod may be 0 only for a caller that waits until the shop is Idle.
	QuietPeriod time.Duration
	// Emails maps the column that AddEmails makes.
	Emails bool
	// Database and Journal default to the shop's database.
	Database, Journal string
}

//go:embed reprise.yaml.tmpl
var configText string

// Config returns the shop's reprise.yaml.
func (s *Shop) Config(settings Settings) string {
	settings.Via = cmp.Or(settings.Via, "queue")
	settings.Provider = cmp.Or(settings.Provider, "stripe")
	settings.Database = cmp.Or(settings.Database, s.options.Database)
	var out strings.Builder
	err := template.Must(template.New("").Parse(configText)).Execute(&out, struct {
		Settings
		Simulator, Account, APIKey, Endpoint, Queue string
		Effect                                      Effect
		Ships                                       bool
	}{settings, s.options.Provider, simulator.Account, simulator.APIKey, s.URL, s.options.Queue.YAML(), s.options.Effect, s.options.Ships})
	if err != nil {
		panic(err) // the template is this package's own
	}
	return out.String()
}
