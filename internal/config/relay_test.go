package config_test

import (
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
)

const relayHead = "version: 1\ndatabase: postgres://\n"

func TestTopicsInheritFromTheOutbox(t *testing.T) {
	c, err := config.Parse([]byte(relayHead + `outbox:
  url: http://all.test
  secret: whsec_YQ==
  headers: {Authorization: a}
  max_age: 2d
  topics:
    elsewhere: {url: "http://other.test"}
    patient: {max_attempts: 99}
`))
	if err != nil {
		t.Fatal(err)
	}
	elsewhere := c.Outbox.For("elsewhere")
	patient := c.Outbox.For("patient")
	if elsewhere.Headers != nil || elsewhere.Secrets[0] != "whsec_YQ==" || time.Duration(elsewhere.MaxAge) != 48*time.Hour {
		t.Errorf("elsewhere: %+v", elsewhere)
	}
	if patient.URL != "http://all.test" || patient.Headers["Authorization"] != "a" || patient.MaxAttempts != 99 || c.Outbox.For("any").MaxAttempts != 20 {
		t.Errorf("patient: %+v", patient)
	}
}

func TestRelayMistakesNameTheirLineAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"outbox: {secret: whsec_YQ==}":                                       `needs "url"`,
		"outbox: {url: 'http://a.test'}":                                     "openssl rand",
		"outbox: {url: 'http://a.test', secret: hush!}":                      "openssl rand",
		"outbox: {url: 'http://a.test', secret: whsec_YQ==, max_attemps: 3}": `did you mean "max_attempts"`,
		"outbox: {url: 'http://a.test', secret: whsec_YQ==, timeout: 1h}":    "at most 1m",
		"outbox: {secret: whsec_YQ==, topics: {t: }}":                        `needs "url"`,
		"webhooks: {s: }": `needs "scheme"`,
		"webhooks: {s: {scheme: strip, secret: hush}}":                          `did you mean "stripe"`,
		"webhooks: {s: {scheme: stripe, secret: ''}}":                           "none may be empty",
		"webhooks: {s: {scheme: hmac, secret: hush}}":                           `needs "header"`,
		"webhooks: {s: {scheme: standard, secret: hush!}}":                      "base64",
		"webhooks: {a/b: {scheme: stripe, secret: hush}}":                       "part of a URL",
		"webhooks: {s: {scheme: stripe, secret: hush, flow: nowhere}}":          `unknown flow "nowhere"`,
		"webhooks: {s: {scheme: stripe, secret: hush, deliver: {url: 'ftp:'}}}": `needs "url"`,
	} {
		_, err := config.Parse([]byte(relayHead + text))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "line 3") || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
