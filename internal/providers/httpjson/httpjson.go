// Package httpjson asks a JSON API that its settings describe. It is "type: http", and the engine of the presets.
//
// An address with {reference} is asked about one reference at a time, through package direct. One with {from}
// lists by date, through package scan. Either way, a list counts only if it was read to its end, and whatever
// is not understood is a failed look-up, never an absence.
package httpjson

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/direct"
	"github.com/reprise/reprise/internal/providers/fetch"
)

// Options is the provider's block. Where a value is read from a reply, it is by a dotted path, as in
// "amount.value", or by a jq expression, which starts with "." or "(".
type Options struct {
	// BaseURL completes the addresses that start with "/".
	BaseURL string `yaml:"base_url"`
	// URL, or Body, holds {reference} to ask about one reference, or {from} and {to} to list by date.
	URL string `yaml:"url"`
	// Body is JSON, and makes the request a POST.
	Body config.Block `yaml:"body"`
	// IDURL, or IDBody, holds {id}, and returns one object. Without it, a stored id is known only if a list shows it.
	IDURL   string            `yaml:"id_url"`
	IDBody  config.Block      `yaml:"id_body"`
	Headers map[string]string `yaml:"headers"`
	Auth    *Auth             `yaml:"auth"`
	// Vars are written {$name} in a request, and $name in an expression.
	Vars map[string]string `yaml:"vars"`

	// Items is the list in a reply. Default: the reply itself.
	Items string `yaml:"items"`
	// Next is the next page's {page}, or null on the last. FirstPage is the first one's. Default: none.
	Next      string `yaml:"next"`
	FirstPage string `yaml:"first_page"`
	// HasMore must be false on the last page. Default has_more.
	HasMore string `yaml:"has_more"`
	// Total is the number of items on all pages together.
	Total string `yaml:"total"`
	// Window is the longest period that one list may span. Default: any.
	Window config.Duration `yaml:"window"`

	// Expect must be true of every reply. It pins the account, and catches an error inside a 200.
	Expect config.Strings `yaml:"expect"`
	// None is true of a reply that means "no match".
	None string `yaml:"none"`
	// Check is a request that pins the account, for an API whose lists do not name it.
	Check *Check `yaml:"check"`

	Fields   Fields                   `yaml:"fields"`
	Statuses providers.RecordStatuses `yaml:"statuses"`
	// Absence allows an empty answer to be believed. Without it, one is inconclusive.
	Absence *Absence `yaml:"absence"`
	// KeyLifetime is how long an idempotency key is remembered. Default: unknown.
	KeyLifetime config.Duration `yaml:"key_lifetime"`
	// Dashboard holds {id}, and is where a person can see an object.
	Dashboard string `yaml:"dashboard"`

	providers.Filter `yaml:",inline"`
	fetch.Limits     `yaml:",inline"`
}

// Check is made once in a session.
type Check struct {
	URL    string         `yaml:"url"`
	Expect config.Strings `yaml:"expect"`
}

// Fields says where one item has each value. ID and Status are required.
type Fields struct {
	ID            string `yaml:"id"`
	Reference     string `yaml:"reference"`
	Status        string `yaml:"status"`
	AmountMinor   string `yaml:"amount_minor"`
	AmountDecimal string `yaml:"amount_decimal"`
	Currency      string `yaml:"currency"`
	CreatedAt     string `yaml:"created_at"`
	// Customer and Parent rule out look-alikes.
	Customer string `yaml:"customer"`
	Parent   string `yaml:"parent"`
	// Final is false for a refusal that can still turn into a success. Default: true.
	Final string `yaml:"final"`
	// Follows is the id of the earlier item that this one refunds or captures, or null.
	Follows string `yaml:"follows"`
}

// Absence is what makes an empty answer a proof.
type Absence struct {
	direct.Absence `yaml:",inline"`
	// Pinned says that "expect" or "check" fails in any other account, even an empty one. No canary is then needed.
	Pinned bool `yaml:"pinned"`
	// Until is where a reply says up to what date it is complete. Of several, the earliest counts.
	Until config.Strings `yaml:"until"`
	// ReachBack is how long before its effect an object can have been created. Lists start that much earlier.
	ReachBack config.Duration `yaml:"reach_back"`
}

type provider struct {
	Options
	title string
	// list is the request of "url". byID and check are nil unless they are set.
	list, byID, check *endpoint
	listsByDate       bool
	header            http.Header
	tokens            *tokens // nil without OAuth2
	reader            *reader
	direct            direct.Provider
	client            *fetch.Client
}

// New checks the block. It does no I/O.
func New(block config.Block, env providers.Env) (providers.Provider, error) {
	return Described{}.New(block, env)
}

// Described is what a preset adds to its block.
type Described struct {
	// Title is what reports call the provider. Default: its host.
	Title string
	Vars  map[string]string
}

// New checks the block. It does no I/O.
func (d Described) New(block config.Block, env providers.Env) (providers.Provider, error) {
	p := &provider{}
	err := block.Decode(&p.Options)
	if err != nil {
		return nil, err
	}
	if p.Vars == nil {
		p.Vars = map[string]string{}
	}
	maps.Copy(p.Vars, d.Vars)
	checks := []func(config.Block) error{
		p.checkVars, p.checkEndpoints, p.checkHeaders, p.checkAuth, p.checkPaging, p.checkFields, p.checkAbsence,
		p.checkDashboard, p.Filter.Check,
	}
	for _, check := range checks {
		if err := check(block); err != nil {
			return nil, err
		}
	}
	p.reader, err = newReader(p.Options, block, env.Zone)
	if err != nil {
		return nil, err
	}
	p.client, err = fetch.NewClient(p.Limits, block, env)
	if err != nil {
		return nil, err
	}
	p.title = cmp.Or(d.Title, p.list.host)
	p.direct = direct.Provider{
		Dated: p.Fields.CreatedAt != "", OnExisting: len(p.Statuses.Absent) > 0, Hooks: env.Hooks, Clock: env.Clock,
	}
	if p.Absence != nil {
		p.direct.Absence = &p.Absence.Absence
	}
	return p, nil
}

func (p *provider) Info() providers.Info {
	info := providers.Info{Title: p.title, KeyLifetime: time.Duration(p.KeyLifetime), Warnings: p.direct.Warnings()}
	if p.Dashboard != "" {
		info.Dashboard = func(id string) string {
			return strings.NewReplacer("{id}", url.PathEscape(id)).Replace(p.withVars(p.Dashboard, escapeURL))
		}
	}
	return info
}

func (p *provider) Session() providers.Session {
	c := &caller{provider: p, link: p.client.Link()}
	if p.listsByDate {
		return newListing(c)
	}
	return direct.NewSession(p.direct, byReference{c})
}
