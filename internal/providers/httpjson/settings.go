package httpjson

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/providers/fetch"
)

var (
	headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
	varName    = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
)

// shortestWindow keeps a long period from becoming a million requests.
const shortestWindow = time.Minute

func (p *provider) checkVars(block config.Block) error {
	for _, name := range slices.Sorted(maps.Keys(p.Vars)) {
		if !varName.MatchString(name) || name == "page" || name == "status" {
			return block.At("vars", name).Fault("this cannot be a variable's name",
				`write lower-case letters, digits and "_", and neither "page" nor "status"`)
		}
	}
	return nil
}

func (p *provider) checkEndpoints(block config.Block) (err error) {
	if p.BaseURL != "" {
		if _, valid := fetch.ParseURL(p.BaseURL); !valid || strings.ContainsAny(p.BaseURL, "{}?#") {
			return block.At("base_url").Errorf(`"base_url" is an address such as https://psp.example`)
		}
	}
	p.list, err = p.newEndpoint(block.At("url"), p.URL, block.At("body"),
		"reference", "account", "page", "from", "to", "from_unix", "to_unix")
	if err != nil {
		return err
	}
	p.listsByDate = p.list.holdsDates()
	switch {
	case p.listsByDate && p.list.holds("reference"):
		return block.At("url").Fault("the request holds both {reference} and dates", "keep {reference}, or {from} and {to}")
	case !p.listsByDate && !p.list.holds("reference"):
		return block.At("url").Errorf("write an address with {reference} in its path or query, such as " +
			`https://psp.example/payments?q={reference}, or with {from} and {to}. In "body", write "{reference}" in quotes`)
	}

	if p.IDURL != "" {
		allowed := []string{"id", "account"}
		if p.listsByDate {
			allowed = append(allowed, "from", "to", "from_unix", "to_unix")
		}
		p.byID, err = p.newEndpoint(block.At("id_url"), p.IDURL, block.At("id_body"), allowed...)
		if err != nil {
			return err
		}
		if !p.byID.holds("id") {
			return block.At("id_url").Errorf("write an address with {id} in its path or query, such as " +
				"https://psp.example/payments/{id}")
		}
	} else if !block.At("id_body").IsZero() {
		return block.At("id_body").Errorf(`"id_body" needs "id_url", the address to which it is sent`)
	}

	if p.Check == nil {
		return nil
	}
	if len(p.Check.Expect) == 0 {
		return block.At("check").Errorf(`"check" needs "url" and "expect", as in {url: /me, expect: '.id == "M1"'}`)
	}
	p.check, err = p.newEndpoint(block.At("check", "url"), p.Check.URL, config.Block{})
	return err
}

func (p *provider) checkHeaders(block config.Block) error {
	p.header = http.Header{}
	for name, value := range p.Headers {
		value = strings.TrimSpace(p.withVars(value, asIs))
		if !headerName.MatchString(name) || !isOneLine(value) {
			return block.At("headers", name).Errorf("a header is a name without spaces and a value on one line")
		}
		p.header.Set(name, value)
	}
	return nil
}

func isOneLine(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == 0x7f })
}

func (p *provider) checkPaging(block config.Block) error {
	hasEnd := p.list.holds("to") || p.list.holds("to_unix")
	hasStart := p.list.holds("from") || p.list.holds("from_unix")
	switch {
	case p.Next != "" && !p.list.holds("page"):
		return block.At("next").Fault(`"next" gives a token, and nothing sends it`, `write {page} in "url" or "body"`)
	case p.Next == "" && p.list.holds("page"):
		return block.At("url").Fault("nothing says what {page} is", `set "next" to where a reply has the next page's token`)
	case p.Next == "" && p.FirstPage != "":
		return block.At("first_page").Errorf(`"first_page" goes with "next"`)
	case p.listsByDate && !hasStart:
		return block.At("url").Errorf("a list by date needs {from}")
	case p.Window != 0 && !hasEnd:
		return block.At("window").Errorf(`"window" needs {from} and {to} in "url" or "body"`)
	case !block.At("window").IsZero() && time.Duration(p.Window) < shortestWindow:
		return block.At("window").Errorf(`"window" is a minute or more`)
	}
	return nil
}

func (p *provider) checkFields(block config.Block) error {
	at := block.At("fields")
	f := p.Fields
	switch {
	case f.ID == "" || f.Status == "":
		return at.Errorf(`"fields" needs "id" and "status", each with its path in one match`)
	case f.AmountMinor != "" && f.AmountDecimal != "":
		return at.Errorf(`map "amount_minor" or "amount_decimal", not both`)
	case f.AmountDecimal != "" && f.Currency == "":
		return at.Errorf(`"amount_decimal" needs "currency", which says how many decimals there are`)
	case p.listsByDate && (f.Reference == "" || f.CreatedAt == ""):
		return at.Errorf(`a list by date needs "reference" and "created_at" under "fields"`)
	case p.listsByDate && len(p.Statuses.Absent) > 0:
		return block.At("statuses", "absent").Fault("a list by date cannot find an object that was made long before",
			`ask by {reference}, or remove "absent"`)
	}
	return nil
}

func (p *provider) checkAbsence(block config.Block) error {
	a := p.Absence
	if a == nil {
		return nil
	}
	at := block.At("absence")
	// A reply that means "no match" is not held to "expect".
	expectPins := len(p.Expect) > 0 && p.None == ""
	switch {
	case a.Pinned && p.Check == nil && !expectPins:
		return at.At("pinned").Fault("nothing pins the account on an empty answer", `add "check", or name a "canary"`)
	case a.ReachBack != 0 && !p.listsByDate:
		return at.At("reach_back").Errorf(`"reach_back" goes with a list by date`)
	}
	return a.Check(at, a.Pinned)
}

func (p *provider) checkDashboard(block config.Block) error {
	address := p.withVars(p.Dashboard, escapeURL)
	if _, valid := fetch.ParseURL(address); p.Dashboard != "" && (!valid || !strings.Contains(address, "{id}")) {
		return block.At("dashboard").Errorf("write an address with {id}, such as https://psp.example/payments/{id}")
	}
	return nil
}
