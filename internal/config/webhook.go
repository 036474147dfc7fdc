package config

import (
	"cmp"
	"regexp"
	"slices"
)

// The ways in which a sender signs a webhook.
const (
	SchemeStripe   = "stripe"
	SchemeStandard = "standard"
	SchemeHMAC     = "hmac"
)

// Webhook is one sender, received at POST /webhooks/{source}.
type Webhook struct {
	Scheme string `yaml:"scheme"`
	// Secrets are all accepted, for rotation. After Parse they include Secret.
	Secrets Strings `yaml:"secrets"`
	Secret  Strings `yaml:"secret"`
	// Header holds a plain HMAC. With TimestampHeader, what is signed is "timestamp.body".
	Header          string `yaml:"header"`
	TimestampHeader string `yaml:"timestamp_header"`
	// One of IDHeader and IDFields gives the event's stable id.
	IDHeader string  `yaml:"id_header"`
	IDFields Strings `yaml:"id_fields"`
	// Fields maps names to paths in the payload. Their values are stored, and "show" displays them.
	Fields map[string]string `yaml:"fields"`
	// Ignore lists paths that the sender changes between tries of one event.
	Ignore Strings `yaml:"ignore"`
	// Version names this mapping. Default: a digest of it.
	Version string `yaml:"version"`
	// Flow is looked up when an event arrives. Default: the one flow whose provider has the source's name.
	Flow string `yaml:"flow"`
	// Deliver is the application's endpoint. Without one, events are only stored.
	Deliver *Endpoint `yaml:"deliver"`
	// MaxBodyBytes defaults to 1 MiB. Each request under way may hold that much memory.
	MaxBodyBytes Count `yaml:"max_body_bytes"`
}

var (
	sourceName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)
	headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
)

// DeliversWebhooks reports whether any source is passed on to the application.
func (c *Config) DeliversWebhooks() bool {
	for _, w := range c.Webhooks {
		if w.Deliver != nil {
			return true
		}
	}
	return false
}

func (c *Config) completeWebhook(name string, at Block) error {
	w := cmp.Or(c.Webhooks[name], &Webhook{})
	w.Secrets = slices.Concat(w.Secrets, w.Secret)
	w.MaxBodyBytes = cmp.Or(w.MaxBodyBytes, 1<<20)
	schemes := []string{SchemeStripe, SchemeStandard, SchemeHMAC}
	switch {
	case !sourceName.MatchString(name):
		return at.Errorf("source %q is part of a URL; use up to 64 letters, digits, dots, dashes and underscores", name)
	case w.Scheme == "":
		return at.Errorf(`source %s needs "scheme": stripe, standard or hmac`, name)
	case !slices.Contains(schemes, w.Scheme):
		return at.At("scheme").Unknown("scheme", w.Scheme, schemes)
	case len(w.Secrets) == 0 || slices.Contains(w.Secrets, ""):
		return at.Errorf(`source %s needs "secret", or a list of "secrets", and none may be empty`, name)
	case w.Scheme == SchemeHMAC && !headerName.MatchString(w.Header):
		return at.At("header").Errorf(`"scheme: hmac" needs "header", the one that holds the signature, such as X-Hub-Signature-256`)
	case w.Scheme != SchemeHMAC && w.Header+w.TimestampHeader != "":
		return at.Errorf(`"header" and "timestamp_header" go with "scheme: hmac"; the other schemes fix their own`)
	case w.IDHeader != "" && len(w.IDFields) > 0:
		return at.At("id_fields").Errorf(`set "id_header" or "id_fields", not both`)
	case w.MaxBodyBytes > 16<<20:
		return at.At("max_body_bytes").Errorf(`"max_body_bytes" is at most 16777216 (16 MiB)`)
	case w.Flow != "" && c.Flow(w.Flow) == nil:
		return at.At("flow").Unknown("flow", w.Flow, c.Source.At("flows").Keys())
	}
	if w.Scheme == SchemeStandard {
		if err := checkStandardSecrets(w.Secrets, at); err != nil {
			return err
		}
	}
	c.webhookDefaults(name, w)
	if w.Deliver == nil {
		return nil
	}
	w.Deliver.inherit(endpointDefaults)
	return w.Deliver.check(at.At("deliver"))
}

func (c *Config) webhookDefaults(name string, w *Webhook) {
	if w.IDHeader == "" && len(w.IDFields) == 0 {
		if w.Scheme == SchemeStandard {
			w.IDHeader = "webhook-id"
		} else {
			w.IDFields = Strings{"id"}
		}
	}
	served := slices.DeleteFunc(slices.Clone(c.Flows), func(f *Flow) bool { return f.Local() || f.Provider != name })
	if w.Flow == "" && len(served) == 1 {
		w.Flow = served[0].Name
	}
	if w.Fields == nil {
		w.Fields = map[string]string{}
	}
	w.Fields["type"] = cmp.Or(w.Fields["type"], "type")
	if w.Scheme != SchemeStripe {
		return
	}
	// Stripe counts the endpoints that it has yet to reach inside the event itself.
	w.Ignore = append(w.Ignore, "pending_webhooks")
	w.Fields["external_id"] = cmp.Or(w.Fields["external_id"], "data.object.id")
	w.Fields["status"] = cmp.Or(w.Fields["status"], "data.object.status")
	if flow := c.Flow(w.Flow); flow != nil {
		// The event holds the provider's own object only if the provider is the one whose scheme signs it.
		provider := c.Providers[flow.Provider]
		if path := provider.At("reference").Text(); path != "" && provider.At("type").Text() == w.Scheme {
			w.Fields["reference"] = cmp.Or(w.Fields["reference"], "data.object."+path)
		}
	}
}
