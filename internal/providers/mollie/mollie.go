// Package mollie looks up Mollie payments and refunds. Mollie has neither a search nor a date filter, so a
// list is read from its newest object back to the oldest first try.
package mollie

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/byparent"
	"github.com/reprise/reprise/internal/providers/fetch"
	"github.com/reprise/reprise/internal/providers/lookalike"
	"github.com/reprise/reprise/internal/providers/scan"
)

// Options is the provider's block.
type Options struct {
	// APIKey is a profile's key (live_… or test_…), or an access token (access_…) that may read
	// payments and profiles.
	APIKey string `yaml:"api_key"`
	// Profile and Mode pin what the key must lead to, since any other profile's list looks empty.
	Profile string `yaml:"profile"`
	Mode    string `yaml:"mode"` // live or test
	// Account is another name for Profile, as Stripe's block has it.
	Account string `yaml:"account"`
	// Object is payment (the default) or refund.
	Object string `yaml:"object"`
	// Reference is metadata.PATH, metadata (when that is the bare reference) or description.
	// Without it, refunds are found by their parent.
	Reference string `yaml:"reference"`
	// BaseURL replaces Mollie with a simulator.
	BaseURL string `yaml:"base_url"`
	// KeyLifetime is how long an idempotency key is remembered. Default 1h.
	KeyLifetime  config.Duration `yaml:"key_lifetime"`
	fetch.Limits `yaml:",inline"`
	Filter       providers.Filter `yaml:",inline"`
}

var (
	profileID = regexp.MustCompile(`^pfl_[\w-]{1,250}$`)
	apiKey    = regexp.MustCompile(`^(live|test|access)_[!-~]+$`)
	reference = regexp.MustCompile(`^(?:description|metadata(?:\.[^.]+)*)$`)
)

type provider struct {
	Options
	kind kind
	// token says that the key belongs to an organisation, and must be told the profile and the mode.
	token  bool
	client *fetch.Client
}

// New checks the block. It does no I/O.
func New(block config.Block, env providers.Env) (providers.Provider, error) {
	p := &provider{}
	if err := block.Decode(&p.Options); err != nil {
		return nil, err
	}
	p.APIKey = strings.TrimSpace(p.APIKey)
	p.Mode = strings.ToLower(p.Mode)
	p.Profile = cmp.Or(p.Profile, p.Account)
	p.Object = cmp.Or(strings.ToLower(p.Object), paymentObject)
	p.kind = kinds[p.Object]
	keyKind, _, _ := strings.Cut(p.APIKey, "_")
	p.token = keyKind == "access"
	base, valid := fetch.ParseURL(p.BaseURL)
	switch {
	case !apiKey.MatchString(p.APIKey):
		return nil, block.At("api_key").Errorf(
			`a Mollie provider needs "api_key: ${MOLLIE_API_KEY}"; it starts with live_, test_ or access_`)
	case !profileID.MatchString(p.Profile) || (p.Account != "" && p.Account != p.Profile):
		return nil, block.At("profile").Errorf(
			`a Mollie provider needs one "profile", the id (pfl_…) of the profile that the application charges on`)
	case p.Mode != "live" && p.Mode != "test":
		return nil, block.At("mode").Errorf(`a Mollie provider needs "mode: live" or "mode: test"`)
	case !p.token && keyKind != p.Mode:
		return nil, block.At("mode").Errorf(
			`"mode" is %s, but "api_key" is a %s key, which would find none of those payments; use a %[1]s key`, p.Mode, keyKind)
	case p.kind.path == "":
		return nil, block.At("object").Unknown("object", p.Object, []string{paymentObject, refundObject})
	case !reference.MatchString(p.Reference) && !p.findsByParent():
		return nil, block.At("reference").Errorf(
			`a Mollie provider needs "reference", the place where a payment carries it: metadata.KEY, metadata or description`)
	case p.BaseURL != "" && (!valid || base.RawQuery != "" || base.Fragment != ""):
		return nil, block.At("base_url").Errorf(
			`"base_url" is an address such as http://127.0.0.1:12111; leave it out for Mollie itself`)
	}
	if err := p.Filter.Check(block); err != nil {
		return nil, err
	}
	p.BaseURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(p.BaseURL, "https://api.mollie.com"), "/"), "/v2")
	var err error
	p.client, err = fetch.NewClient(p.Limits, block, env)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *provider) Info() providers.Info {
	return providers.Info{
		Title:       fmt.Sprintf("Mollie %s (%s)", p.Profile, p.Mode),
		KeyLifetime: cmp.Or(time.Duration(p.KeyLifetime), time.Hour),
		Dashboard:   dashboard,
		ByParent:    p.findsByParent(),
		Charges:     p.Object == paymentObject,
	}
}

func (p *provider) Session() providers.Session {
	link := p.client.Link()
	if p.findsByParent() {
		return byparent.NewSession(func(account string) (byparent.Source, error) { return p.open(link, account) }, link)
	}
	return scan.NewSession(scan.Provider{
		Open: func(account string) (scan.Source, error) {
			s, err := p.open(link, account)
			if p.Object == refundObject {
				return listOnly{s}, err
			}
			return s, err
		},
		Field:      p.Reference,
		Filtered:   !p.Filter.IsZero(),
		PageSize:   pageSize,
		LookAlikes: lookalike.Rules{ByHand: p.Object == refundObject},
	}, link)
}

func (p *provider) open(link *fetch.Link, account string) (*source, error) {
	if account != "" && account != p.Profile {
		return nil, errors.New("the dossier names another account than the provider's profile; " +
			"give that profile a flow of its own")
	}
	return &source{provider: p, link: link}, nil
}
