package simulator

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxClauses = 10

const quoted = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

var (
	// Stripe cannot search by description, and reprise has no use for its other fields.
	clausePattern = regexp.MustCompile(`(?s)^(?:metadata\[(` + quoted + `)\]:(` + quoted + `)` +
		`|created(>=|<=|>|<|=|:)(\d{1,12}))( OR | AND | |$)`)
	escapePattern = regexp.MustCompile(`(?s)\\(.)`)
)

type metadataClause struct{ key, value string }

func (m metadataClause) matches(o *Object) bool {
	return o.tag() != "" && o.MetadataKey == m.key && strings.EqualFold(o.tag(), m.value)
}

// query is either metadata clauses joined by OR, or clauses joined by AND. Stripe does not mix them.
type query struct {
	metadata []metadataClause
	created  span
	anyOf    bool
}

func parseQuery(text string) (query, bool) {
	q := query{created: always()}
	unquote := func(s string) string { return escapePattern.ReplaceAllString(s[1:len(s)-1], "$1") }
	allOf := false
	dated := false
	more := true
	for clauses := 1; more; clauses++ {
		match := clausePattern.FindStringSubmatch(text)
		if match == nil || clauses > maxClauses {
			return q, false
		}
		if match[1] != "" {
			q.metadata = append(q.metadata, metadataClause{unquote(match[1]), unquote(match[2])})
		} else {
			second, _ := strconv.ParseInt(match[4], 10, 64)
			q.created.narrow(match[3], second)
			dated = true
		}
		text = text[len(match[0]):]
		more = match[5] != ""
		q.anyOf = q.anyOf || match[5] == " OR "
		allOf = allOf || (more && match[5] != " OR ")
	}
	return q, !q.anyOf || (!allOf && !dated)
}

// indexed reports whether search has caught up with an object.
func (s *Simulator) indexed(o *Object) bool { return s.now().Sub(o.Created) >= s.searchLag }

// candidates narrows a search down without a scan, oldest first.
func (s *Simulator) candidates(account string, kind Kind, q query) []*Object {
	if len(q.metadata) == 0 {
		return q.created.cut(s.oldestFirst(account, kind))
	}
	var found []*Object
	for _, clause := range q.metadata {
		for _, o := range s.byTag[strings.ToLower(clause.value)] {
			misses := func(m metadataClause) bool { return !m.matches(o) }
			if o.Account == account && clause.matches(o) && (q.anyOf || !slices.ContainsFunc(q.metadata, misses)) {
				found = append(found, o)
			}
		}
	}
	slices.SortFunc(found, compareAge)
	return q.created.cut(slices.Compact(found))
}

func (s *Simulator) search(c call, kind Kind) reply {
	s.counts.Searches++
	if refusal, found := c.stray("query", "limit", "page"); found {
		return refusal
	}
	limit, valid := c.limit()
	if !valid {
		return badParameter("limit")
	}
	q, valid := parseQuery(c.Form.Get("query"))
	if !valid {
		return badParameter("query")
	}
	objects := s.candidates(c.account, kind, q)
	if token := c.Form.Get("page"); token != "" {
		cursor := s.find(token)
		if cursor == nil {
			return badParameter("page")
		}
		end, _ := slices.BinarySearchFunc(objects, cursor, compareAge)
		objects = objects[:end]
	}
	result := page{Object: "search_result", URL: c.URL.Path, Data: []json.RawMessage{}}
	var last string
	for _, o := range slices.Backward(objects) {
		if !o.shows(kind) || !s.indexed(o) {
			continue
		}
		if len(result.Data) == limit {
			result.HasMore = true
			result.NextPage = &last
			break
		}
		result.Data = append(result.Data, s.render(o, kind, c.expands("data.latest_charge")))
		last = o.ID
	}
	return jsonReply(http.StatusOK, result)
}

type genericPayment struct {
	ID        string `json:"id"`
	Reference string `json:"reference"`
	Status    string `json:"status"` // paid, open, failed or refunded
	Amount    int64  `json:"amount"`
	Currency  string `json:"currency"`
	Created   string `json:"created"`
}

// listGeneric answers GET /payments?reference=…, as a provider that is not Stripe might.
func (s *Simulator) listGeneric(c call) reply {
	s.counts.Searches++
	reference := c.Form.Get("reference")
	if reference == "" {
		return badParameter("reference")
	}
	payments := []genericPayment{}
	for _, o := range s.byTag[strings.ToLower(reference)] {
		if o.tag() == reference && o.Kind != Refund && o.Account == c.account && s.indexed(o) {
			payments = append(payments, genericPayment{
				ID: o.ID, Reference: o.tag(), Amount: o.Amount, Currency: strings.ToUpper(o.Currency),
				Status:  cmp.Or(only(o.Refunded > 0 || o.Disputed, "refunded"), genericStatuses[o.Status]),
				Created: o.Created.UTC().Format(time.RFC3339),
			})
		}
	}
	return jsonReply(http.StatusOK, map[string][]genericPayment{"data": payments})
}
