package simulator

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"sort"
	"strconv"
	"strings"
)

const (
	defaultPage = 10
	maxPage     = 100
)

type page struct {
	Object   string            `json:"object"`
	URL      string            `json:"url"`
	Data     []json.RawMessage `json:"data"`
	HasMore  bool              `json:"has_more"`
	NextPage *string           `json:"next_page,omitempty"`
}

func (s *Simulator) getAccount(c call) reply {
	return jsonReply(http.StatusOK, map[string]string{
		"id": cmp.Or(c.account, s.options.Account), "object": "account", "country": "FR", "default_currency": "eur"})
}

// getBalance matters because an account does not say its mode, and a balance does.
func (s *Simulator) getBalance(call) reply {
	return reply{status: http.StatusOK, body: []byte(
		`{"object":"balance","available":[],"pending":[],"livemode":` + strconv.FormatBool(s.options.Live) + `}`)}
}

// expands reads both spellings, expand[] and expand[0].
func (c call) expands(path string) bool {
	// A session's charge is one step further down.
	isPath := func(value string) bool { return strings.Replace(value, "payment_intent.", "", 1) == path }
	for name, values := range c.Form {
		if strings.HasPrefix(name, "expand[") && slices.ContainsFunc(values, isPath) {
			return true
		}
	}
	return false
}

func (c call) limit() (int, bool) {
	limit, err := strconv.Atoi(cmp.Or(c.Form.Get("limit"), strconv.Itoa(defaultPage)))
	return limit, err == nil && limit >= 1 && limit <= maxPage
}

// stray returns a parameter that is not among known: Stripe refuses those rather than ignore a filter.
func (c call) stray(known ...string) (reply, bool) {
	for name := range c.Form {
		if !strings.HasPrefix(name, "expand[") && !slices.Contains(known, name) {
			return invalid("parameter_unknown", name, "Received unknown parameter: "+name).reply(http.StatusBadRequest), true
		}
	}
	return reply{}, false
}

func (s *Simulator) visible(account string, kind Kind, id string) *Object {
	if o := s.find(id); o != nil && o.Account == account && o.shows(kind) && o.idAs(kind) == id {
		return o
	}
	return nil
}

func (s *Simulator) retrieve(c call, kind Kind) reply {
	o := s.visible(c.account, kind, c.PathValue("id"))
	if o == nil {
		return missing(kind, "id", c.PathValue("id")).reply(http.StatusNotFound)
	}
	return reply{status: http.StatusOK, body: s.render(o, kind, c.expands("latest_charge"))}
}

// span is a range of Unix seconds, both ends included.
type span struct{ from, to int64 }

func always() span { return span{math.MinInt64, math.MaxInt64} }

func (p *span) narrow(operator string, second int64) {
	switch operator {
	case ">":
		p.from = max(p.from, second+1)
	case ">=":
		p.from = max(p.from, second)
	case "<":
		p.to = min(p.to, second-1)
	case "<=":
		p.to = min(p.to, second)
	default:
		p.from = max(p.from, second)
		p.to = min(p.to, second)
	}
}

// cut keeps, of objects sorted by age, those created in the span.
func (p span) cut(objects []*Object) []*Object {
	objects = objects[:sort.Search(len(objects), func(i int) bool { return objects[i].Created.Unix() > p.to })]
	return objects[sort.Search(len(objects), func(i int) bool { return objects[i].Created.Unix() >= p.from }):]
}

var createdFilters = map[string]string{"created": "=", "created[gt]": ">", "created[gte]": ">=", "created[lt]": "<", "created[lte]": "<="}

// created reads a list's filters on the creation date.
func (c call) created() (span, bool) {
	created := always()
	for name, operator := range createdFilters {
		if c.Form.Has(name) {
			second, err := strconv.ParseInt(c.Form.Get(name), 10, 64)
			if err != nil {
				return created, false
			}
			created.narrow(operator, second)
		}
	}
	return created, true
}

func (s *Simulator) list(c call, kind Kind) reply {
	s.counts.Lists++
	known := []string{"limit", "starting_after", "created", "created[gt]", "created[gte]", "created[lt]", "created[lte]"}
	if kind == Refund {
		known = append(known, "payment_intent", "charge")
	}
	if refusal, found := c.stray(known...); found {
		return refusal
	}
	limit, valid := c.limit()
	if !valid {
		return badParameter("limit")
	}
	created, valid := c.created()
	if !valid {
		return badParameter("created")
	}
	objects := created.cut(s.oldestFirst(c.account, kind))
	if id := c.Form.Get("starting_after"); id != "" {
		cursor := s.visible(c.account, kind, id)
		if cursor == nil {
			return missing(kind, "starting_after", id).reply(http.StatusBadRequest)
		}
		end, _ := slices.BinarySearchFunc(objects, cursor, compareAge)
		objects = objects[:end]
	}
	of := cmp.Or(c.Form.Get("payment_intent"), c.Form.Get("charge"))
	result := page{Object: "list", URL: c.URL.Path, Data: []json.RawMessage{}}
	expand := c.expands("data.latest_charge")
	for _, o := range slices.Backward(objects) {
		if !o.shows(kind) || (of != "" && (o.Of == "" || s.find(o.Of) != s.find(of))) {
			continue
		}
		result.HasMore = len(result.Data) == limit
		if result.HasMore {
			break
		}
		result.Data = append(result.Data, s.render(o, kind, expand))
	}
	s.counts.Listed += len(result.Data)
	return jsonReply(http.StatusOK, result)
}
