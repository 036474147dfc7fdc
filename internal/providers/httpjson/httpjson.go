// Package httpjson asks any JSON API about one reference at a time. It is "type: http".
package httpjson

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

// Options is the provider's block. Paths are dotted, as in "amount.value".
type Options struct {
	// URL holds {reference}, and may hold {account}.
	URL string `yaml:"url"`
	// IDURL holds {id} and returns one object. Without it, a stored external id is known only if it
	// is among the reference's matches.
	IDURL   string            `yaml:"id_url"`
	Headers map[string]string `yaml:"headers"`
	// Items is the path of the list of matches. Default: the reply itself.
	Items string `yaml:"items"`
	// HasMore is the path of what announces another page. Default has_more.
	HasMore  string             `yaml:"has_more"`
	Fields   Fields             `yaml:"fields"`
	Statuses providers.Statuses `yaml:"statuses"`
	// Absence allows an empty answer to be believed. Without it, one is inconclusive.
	Absence *Absence `yaml:"absence"`
	// KeyLifetime is how long an idempotency key is remembered. Default: unknown.
	KeyLifetime  config.Duration `yaml:"key_lifetime"`
	fetch.Limits `yaml:",inline"`
}

// Fields gives the paths within one match. ID and Status are required.
type Fields struct {
	ID            string `yaml:"id"`
	Reference     string `yaml:"reference"`
	Status        string `yaml:"status"`
	AmountMinor   string `yaml:"amount_minor"`
	AmountDecimal string `yaml:"amount_decimal"`
	Currency      string `yaml:"currency"`
	CreatedAt     string `yaml:"created_at"`
}

// Absence is what makes an empty answer a proof.
type Absence struct {
	// Lag is the longest that an effect takes to show. Too short, it allows a second effect.
	Lag config.Duration `yaml:"lag"`
	// Canary is a reference known to exist. Its absence shows a wrong account or URL.
	Canary string `yaml:"canary"`
}

var (
	placeholder = regexp.MustCompile(`\{[^{}]*\}`)
	headerName  = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
)

type provider struct {
	Options
	host     string
	header   http.Header
	meanings providers.Meanings
	zone     *time.Location
	client   *fetch.Client
}

// New checks the block. It does no I/O.
func New(block config.Block, env providers.Env) (providers.Provider, error) {
	p := &provider{zone: env.Zone, header: http.Header{}}
	err := block.Decode(&p.Options)
	if err != nil {
		return nil, err
	}
	p.host, err = checkURL(block.At("url"), p.URL, "{reference}")
	if err != nil {
		return nil, err
	}
	if p.IDURL != "" {
		_, err = checkURL(block.At("id_url"), p.IDURL, "{id}")
		if err != nil {
			return nil, err
		}
	}
	for name, value := range p.Headers {
		value = strings.TrimSpace(value)
		if !headerName.MatchString(name) || strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r == 0x7f }) {
			return nil, block.At("headers", name).Errorf("a header is a name without spaces and a value on one line")
		}
		p.header.Set(name, value)
	}
	if err := p.checkMapping(block); err != nil {
		return nil, err
	}
	p.meanings, err = p.Statuses.Meanings(block.At("statuses"))
	if err != nil {
		return nil, err
	}
	p.HasMore = cmp.Or(p.HasMore, "has_more")
	if p.Items == "" || p.Items == "." || p.Items == "$" {
		p.Items = "@this"
	}
	p.client, err = fetch.NewClient(p.Limits, block, env)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// checkURL returns the host. A placeholder cannot stand in it, so a dossier never chooses who gets the headers.
func checkURL(at config.Block, template, required string) (string, error) {
	u, valid := fetch.ParseURL(template)
	if before, _, _ := strings.Cut(template, "#"); !valid || !strings.Contains(before, required) {
		return "", at.Errorf("write an address with %s in its path or query, such as https://psp.example/payments?q=%[1]s", required)
	}
	for _, name := range placeholder.FindAllString(template, -1) {
		if name != required && name != "{account}" {
			return "", at.Errorf("this address can hold only %s and {account}; write other braces as %%7B and %%7D", required)
		}
	}
	return u.Host, nil
}

func (p *provider) checkMapping(block config.Block) error {
	fields := block.At("fields")
	absence := block.At("absence")
	switch f := p.Fields; {
	case f.ID == "" || f.Status == "":
		return fields.Errorf(`"fields" needs "id" and "status", each with its path in one match`)
	case f.AmountMinor != "" && f.AmountDecimal != "":
		return fields.Errorf(`map "amount_minor" or "amount_decimal", not both`)
	case f.AmountDecimal != "" && f.Currency == "":
		return fields.Errorf(`"amount_decimal" needs "currency", which says how many decimals there are`)
	case p.Absence != nil && (p.Absence.Canary == "" || absence.At("lag").IsZero()):
		return absence.Errorf(`"absence" needs "lag" (the longest that an effect takes to show) and "canary" (a reference known to exist)`)
	}
	return nil
}

func (p *provider) Info() providers.Info {
	return providers.Info{Title: p.host, KeyLifetime: time.Duration(p.KeyLifetime)}
}

func (p *provider) Session() providers.Session { return &session{provider: p, link: p.client.Link()} }
