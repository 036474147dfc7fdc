package httpjson

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/providers/fetch"
)

var (
	placeholder = regexp.MustCompile(`\{[^{}]*\}`)
	variable    = regexp.MustCompile(`\{\$\w+\}`)
	// mutation finds a GraphQL operation that writes, wherever it stands in a document.
	mutation = regexp.MustCompile(`\bmutation\b`)
)

// values gives each placeholder, by its name, a JSON value. The empty one is null.
type values map[string]json.RawMessage

func textValue(text string) json.RawMessage {
	encoded, _ := json.Marshal(text) // a string always encodes
	return encoded
}

// setPeriod sets the dates of a list.
func (v values) setPeriod(from, to int64) {
	for name, seconds := range map[string]int64{"from": from, "to": to} {
		v[name] = textValue(time.Unix(seconds, 0).UTC().Format(time.RFC3339))
		v[name+"_unix"] = strconv.AppendInt(nil, seconds, 10)
	}
}

// text is a value as it stands in an address.
func (v values) text(name string) string {
	var text string
	if json.Unmarshal(v[name], &text) != nil {
		return string(v[name])
	}
	return text
}

func asIs(text string) string { return text }

func escapeURL(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// withVars replaces each {$name} that is one of "vars".
func (p *provider) withVars(template string, escape func(string) string) string {
	return variable.ReplaceAllStringFunc(template, func(written string) string {
		if value, known := p.Vars[strings.Trim(written, "{$}")]; known {
			return escape(value)
		}
		return written
	})
}

// endpoint is a request with placeholders.
type endpoint struct {
	host string
	// path is the address up to its query, and query has the parameters one by one.
	path  string
	query []string
	// body is nil for a GET. A string in it that is a placeholder and nothing else is replaced.
	body any
	// names lists the placeholders that it holds.
	names []string
}

// newEndpoint checks an address and a body, which may be missing. A placeholder cannot stand in the host,
// so a dossier never chooses who gets the credentials.
func (p *provider) newEndpoint(at config.Block, address string, body config.Block, allowed ...string) (*endpoint,
	error) {
	address, _, _ = strings.Cut(p.address(address), "#")
	parsed, valid := fetch.ParseURL(address)
	if !valid {
		example := "https://psp.example/me"
		if len(allowed) > 0 {
			example = fmt.Sprintf("https://psp.example/payments?q={%s}, with {%[1]s} in its path or query", allowed[0])
		}
		return nil, at.Errorf(`write an address such as %s. One that starts with "/" needs "base_url"`, example)
	}
	e := &endpoint{host: parsed.Host}
	for _, written := range placeholder.FindAllString(address, -1) {
		name := strings.Trim(written, "{}")
		if !slices.Contains(allowed, name) {
			return nil, at.Errorf(`this address can hold only %s; write other braces as %%7B and %%7D`, describe(allowed))
		}
		e.names = append(e.names, name)
	}
	path, query, hasQuery := strings.Cut(address, "?")
	e.path = path
	if hasQuery {
		e.query = strings.Split(query, "&")
	}
	if body.IsZero() {
		return e, nil
	}
	return e, p.setBody(e, body, allowed)
}

func describe(placeholders []string) string {
	var written []string
	for _, name := range placeholders {
		written = append(written, "{"+name+"}")
	}
	return strings.Join(append(written, `the {$names} of "vars"`), ", ")
}

// address completes an address with "base_url" and "vars".
func (p *provider) address(template string) string {
	if strings.HasPrefix(template, "/") {
		template = strings.TrimRight(p.BaseURL, "/") + template
	}
	return p.withVars(template, escapeURL)
}

// setBody takes YAML, or JSON in a string.
func (p *provider) setBody(e *endpoint, at config.Block, allowed []string) error {
	tree := at.Tree()
	if text, isText := tree.(string); isText {
		var err error
		tree, err = decodeJSON(text)
		if err != nil {
			return at.Fault("the body is not JSON", `write it as YAML or as JSON, with quotes around each "{placeholder}"`)
		}
	}
	var fault error
	e.body = mapStrings(tree, func(text string) any {
		if mutation.MatchString(text) {
			fault = at.Fault("the body holds a GraphQL mutation, and reprise only reads from a provider", "write a query")
		}
		for _, name := range allowed {
			if text == "{"+name+"}" {
				e.names = append(e.names, name)
				return slot(name)
			}
			if strings.Contains(text, "{"+name+"}") {
				fault = at.Fault("{"+name+"} stands within other text, where a value could alter the query",
					`make it a whole value, as in variables: {`+name+`: "{`+name+`}"}`)
			}
		}
		return p.withVars(text, asIs)
	})
	return fault
}

// slot is a placeholder in a body.
type slot string

// mapStrings copies a JSON tree, with each string replaced.
func mapStrings(tree any, replace func(string) any) any {
	return mapLeaves(tree, func(leaf any) any {
		if text, isText := leaf.(string); isText {
			return replace(text)
		}
		return leaf
	})
}

func mapLeaves(tree any, replace func(leaf any) any) any {
	switch tree := tree.(type) {
	case map[string]any:
		object := make(map[string]any, len(tree))
		for key, value := range tree {
			object[key] = mapLeaves(value, replace)
		}
		return object
	case []any:
		list := make([]any, len(tree))
		for i, value := range tree {
			list[i] = mapLeaves(value, replace)
		}
		return list
	}
	return replace(tree)
}

func (e *endpoint) holds(name string) bool { return slices.Contains(e.names, name) }

func (e *endpoint) holdsDates() bool {
	return slices.ContainsFunc([]string{"from", "to", "from_unix", "to_unix"}, e.holds)
}

// request fills in the placeholders. Each value stays one value, whatever characters it holds.
func (e *endpoint) request(v values) (fetch.Request, error) {
	if v.text("account") != "" && !e.holds("account") {
		return fetch.Request{}, errors.New(`the dossier names an account, but the provider's "url" has no {account}`)
	}
	var pairs []string
	for _, name := range e.names {
		text := v.text(name)
		// Servers resolve dots in a path, escaped or not.
		if (text == "" && name != "page") || text == "." || text == ".." {
			return fetch.Request{}, fmt.Errorf("%q cannot stand for {%s} in the provider's URL", text, name)
		}
		pairs = append(pairs, "{"+name+"}", escapeURL(text))
	}
	address := e.path
	// The first page has no token, and so no parameter for one.
	isUnset := func(parameter string) bool { return v.text("page") == "" && strings.HasSuffix(parameter, "={page}") }
	if query := slices.DeleteFunc(slices.Clone(e.query), isUnset); len(query) > 0 {
		address += "?" + strings.Join(query, "&")
	}
	request := fetch.Request{URL: strings.NewReplacer(pairs...).Replace(address), Header: http.Header{}}
	if e.body == nil {
		return request, nil
	}
	var err error
	request.Body, err = json.Marshal(mapLeaves(e.body, func(leaf any) any {
		if name, isSlot := leaf.(slot); isSlot {
			return v[string(name)]
		}
		return leaf
	}))
	return request, err
}
