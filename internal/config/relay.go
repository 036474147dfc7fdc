package config

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"time"
)

// The flows under which undelivered events and webhooks become dossiers.
const (
	OutboxFlow   = "outbox"
	WebhooksFlow = "webhooks"
)

const maxConcurrency = 256

// Outbox says where published events go. Its own endpoint takes the topics that are not listed,
// and gives the listed ones their defaults.
type Outbox struct {
	Endpoint `yaml:",inline"`
	Topics   map[string]*Endpoint `yaml:"topics"`
	Owner    string               `yaml:"owner"`
}

// Endpoint is where the relay delivers, and how long it keeps trying.
type Endpoint struct {
	URL string `yaml:"url"`
	// Secrets each sign every request, so that a receiver can change its own at any time.
	// After Parse they include Secret, which is the same key under its other spelling.
	Secrets Strings           `yaml:"secrets"`
	Secret  Strings           `yaml:"secret"`
	Headers map[string]string `yaml:"headers"`
	// Timeout bounds one request. Default 10s, at most 1m.
	Timeout Duration `yaml:"timeout"`
	// MaxAttempts (default 20) and MaxAge (default 24h, from the first attempt) end the retries.
	// Higher values hold back the later events of an aggregate for longer before anyone is told.
	MaxAttempts Count    `yaml:"max_attempts"`
	MaxAge      Duration `yaml:"max_age"`
	// Backoff (default 1s) doubles after each failure, up to MaxBackoff (default 1h).
	Backoff    Duration `yaml:"backoff"`
	MaxBackoff Duration `yaml:"max_backoff"`
	// Concurrency is how many requests one topic or source has under way. Default 16.
	Concurrency Count `yaml:"concurrency"`
}

var endpointDefaults = Endpoint{
	Timeout: Duration(10 * time.Second), MaxAttempts: 20, MaxAge: Duration(24 * time.Hour),
	Backoff: Duration(time.Second), MaxBackoff: Duration(time.Hour), Concurrency: 16,
}

// For returns a topic's endpoint, or nil.
func (o *Outbox) For(topic string) *Endpoint {
	if endpoint := o.Topics[topic]; endpoint != nil || o.URL == "" {
		return endpoint
	}
	return &o.Endpoint
}

// completeRelay fills in the defaults of "outbox" and "webhooks", and checks them.
func (c *Config) completeRelay() error {
	if err := c.completeOutbox(c.Source.At("outbox")); err != nil {
		return err
	}
	for _, name := range c.Source.At("webhooks").Keys() {
		if err := c.completeWebhook(name, c.Source.At("webhooks", name)); err != nil {
			return err
		}
	}
	for name, builtIn := range map[string]bool{OutboxFlow: c.Outbox != nil, WebhooksFlow: c.DeliversWebhooks()} {
		if builtIn && c.Flow(name) != nil {
			return c.Source.At("flows", name).Errorf("the name %q is taken by what the relay could not deliver; rename this flow", name)
		}
	}
	return nil
}

func (c *Config) completeOutbox(at Block) error {
	o := c.Outbox
	if o == nil {
		return nil
	}
	o.inherit(endpointDefaults)
	for _, topic := range at.At("topics").Keys() {
		endpoint := cmp.Or(o.Topics[topic], &Endpoint{})
		o.Topics[topic] = endpoint
		endpoint.inherit(o.Endpoint)
		if err := endpoint.check(at.At("topics", topic)); err != nil {
			return err
		}
	}
	if o.URL == "" && len(o.Topics) > 0 {
		return nil
	}
	return o.check(at)
}

func (e *Endpoint) inherit(from Endpoint) {
	e.Secrets = slices.Concat(e.Secrets, e.Secret)
	if len(e.Secrets) == 0 {
		e.Secrets = from.Secrets
	}
	// Headers often hold a credential, which must not follow a topic to another server.
	if e.URL == "" && e.Headers == nil {
		e.Headers = from.Headers
	}
	e.URL = cmp.Or(e.URL, from.URL)
	e.Timeout = cmp.Or(e.Timeout, from.Timeout)
	e.MaxAttempts = cmp.Or(e.MaxAttempts, from.MaxAttempts)
	e.MaxAge = cmp.Or(e.MaxAge, from.MaxAge)
	e.Backoff = cmp.Or(e.Backoff, from.Backoff)
	e.MaxBackoff = cmp.Or(e.MaxBackoff, from.MaxBackoff)
	e.Concurrency = cmp.Or(e.Concurrency, from.Concurrency)
}

func (e *Endpoint) check(at Block) error {
	switch {
	case !isWebAddress(e.URL):
		return at.At("url").Errorf(`an endpoint needs "url", such as https://shop.internal/events`)
	case time.Duration(e.Timeout) > time.Minute:
		return at.At("timeout").Errorf(`"timeout" is at most 1m; let the endpoint answer first and work afterwards`)
	case e.Concurrency > maxConcurrency:
		return at.At("concurrency").Errorf(`"concurrency" is at most %d`, maxConcurrency)
	}
	for name, value := range e.Headers {
		if !headerName.MatchString(name) || strings.ContainsAny(value, "\r\n\x00") {
			return at.At("headers", name).Errorf("header %q needs a name with no space and a value on one line", name)
		}
	}
	return checkStandardSecrets(e.Secrets, at)
}

func checkStandardSecrets(secrets Strings, at Block) error {
	malformed := func(secret string) bool {
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
		return err != nil || len(key) == 0
	}
	if len(secrets) == 0 || slices.ContainsFunc(secrets, malformed) {
		return at.Errorf(`"secret" must be whsec_ followed by base64, as Standard Webhooks has it; ` +
			`make one with: echo whsec_$(openssl rand -base64 32)`)
	}
	return nil
}
