// Package stripe looks up PaymentIntents, charges, refunds, Checkout Sessions, invoices, transfers and payouts.
//
// It speaks HTTP itself. The official SDK reads a missing "has_more" or "data" as an empty last
// page, and that is the one reply that must never be mistaken.
package stripe

import (
	"cmp"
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
	APIKey string `yaml:"api_key"`
	// Account and Mode pin what the key must lead to, since any other account's lists look empty.
	Account string `yaml:"account"`
	Mode    string `yaml:"mode"` // live or test
	// Object is one of kinds. Default payment_intent.
	Object string `yaml:"object"`
	// Action is what the handler does to a PaymentIntent: create (the default), confirm, capture or cancel.
	Action string `yaml:"action"`
	// DoneWhen says whether a session or an invoice is the effect once it is paid (the default) or created.
	DoneWhen string `yaml:"done_when"`
	// Reference is metadata.KEY or one of the object's own fields. Without it, refunds are found by their parent.
	Reference string `yaml:"reference"`
	// BaseURL replaces Stripe with a simulator.
	BaseURL string `yaml:"base_url"`
	// KeyLifetime is how long an idempotency key is remembered. Default 24h.
	KeyLifetime  config.Duration `yaml:"key_lifetime"`
	fetch.Limits `yaml:",inline"`
	Filter       providers.Filter `yaml:",inline"`
}

var (
	accountID = regexp.MustCompile(`^acct_[\w-]{1,250}$`)
	secretKey = regexp.MustCompile(`^[rs]k_(live|test)_`)
	headerKey = regexp.MustCompile(`^[!-~]+$`)
)

type provider struct {
	Options
	kind kind
	// metadataKey is "" when the reference is not in the metadata.
	metadataKey string
	client      *fetch.Client
}

// New checks the block. It does no I/O.
func New(block config.Block, env providers.Env) (providers.Provider, error) {
	p := &provider{}
	if err := block.Decode(&p.Options); err != nil {
		return nil, err
	}
	p.APIKey = strings.TrimSpace(p.APIKey)
	p.Mode = strings.ToLower(p.Mode)
	p.Object = cmp.Or(strings.ToLower(p.Object), paymentIntent)
	p.kind = kinds[p.Object]
	p.Action = cmp.Or(strings.ToLower(p.Action), string(providers.Create))
	p.DoneWhen = strings.ToLower(p.DoneWhen)
	if key, ok := strings.CutPrefix(p.Reference, "metadata."); ok {
		p.metadataKey = key
	}
	if err := p.check(block); err != nil {
		return nil, err
	}
	p.BaseURL = strings.TrimSuffix(strings.TrimRight(cmp.Or(p.BaseURL, "https://api.stripe.com"), "/"), "/v1")
	var err error
	p.client, err = fetch.NewClient(p.Limits, block, env)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *provider) check(block config.Block) error {
	key := secretKey.FindStringSubmatch(p.APIKey)
	base, valid := fetch.ParseURL(p.BaseURL)
	switch {
	case p.APIKey == "":
		return block.At("api_key").Errorf(
			`a Stripe provider needs "api_key: ${STRIPE_API_KEY}"; a read-only restricted key is enough`)
	case !headerKey.MatchString(p.APIKey) || (key == nil && p.BaseURL == ""):
		return block.At("api_key").Errorf(
			`"api_key" is not a Stripe key that can read; it starts with rk_live_, rk_test_, sk_live_ or sk_test_`)
	case !accountID.MatchString(p.Account):
		return block.At("account").Errorf(
			`a Stripe provider needs "account", the id (acct_…) of the account that the application charges on`)
	case p.Mode != "live" && p.Mode != "test":
		return block.At("mode").Errorf(`a Stripe provider needs "mode: live" or "mode: test"`)
	case key != nil && key[1] != p.Mode:
		return block.At("mode").Errorf(
			`"mode" is %s, but "api_key" is a %s key, which would find none of those payments; use a %[1]s key`, p.Mode, key[1])
	case p.BaseURL != "" && (!valid || base.RawQuery != "" || base.Fragment != ""):
		return block.At("base_url").Errorf(
			`"base_url" is an address such as http://127.0.0.1:12111; leave it out for Stripe itself`)
	}
	return cmp.Or(p.checkChoices(block), p.Filter.Check(block))
}

func (p *provider) Info() providers.Info {
	return providers.Info{
		Title:         fmt.Sprintf("Stripe %s (%s)", p.Account, p.Mode),
		KeyLifetime:   cmp.Or(time.Duration(p.KeyLifetime), 24*time.Hour),
		Indeterminate: indeterminate,
		Quoted:        quoted.MatchString,
		Dashboard:     p.dashboard,
		Action:        p.action(),
		ByParent:      p.findsByParent(),
		Charges:       p.charges(),
	}
}

func (p *provider) charges() bool {
	isPayment := p.Object == paymentIntent || p.Object == charge || p.Object == checkoutSession || p.Object == invoice
	return isPayment && p.action() != providers.Cancel
}

func (p *provider) Session() providers.Session {
	link := p.client.Link()
	if p.findsByParent() {
		return byparent.NewSession(func(account string) (byparent.Source, error) { return p.open(link, account) }, link)
	}
	session := scan.NewSession(scan.Provider{
		Open: func(account string) (scan.Source, error) {
			s, err := p.open(link, account)
			if p.kind.searchable && p.metadataKey != "" {
				return searcher{s}, err
			}
			return s, err
		},
		Field:      p.Reference,
		Filtered:   !p.Filter.IsZero(),
		PageSize:   pageSize,
		Ranged:     true,
		Splits:     true,
		LookAlikes: lookalike.Rules{ByHand: p.kind.byHand},
	}, link)
	if p.action() != providers.Create {
		return actionSession{Session: session, action: p.action()}
	}
	return session
}

// open returns the source of a connected account, or of the pinned one for "".
func (p *provider) open(link *fetch.Link, account string) (*source, error) {
	account = cmp.Or(account, p.Account)
	if !accountID.MatchString(account) {
		return nil, fmt.Errorf("%.40q is not the id of a Stripe account (acct_…)", account)
	}
	return newSource(p, link, account), nil
}
