package httpjson

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

// reader understands replies. It holds the settings' expressions.
type reader struct {
	items, next, hasMore, total, none *expression
	expect, checkExpect, until        []*expression
	fields                            fieldExpressions

	meanings providers.Meanings
	filter   providers.Filter
	// filterPaths holds the expression of each key of "only" and "except" that is jq.
	filterPaths map[string]*expression
	zone        *time.Location
}

type fieldExpressions struct {
	id, reference, status                *expression
	amountMinor, amountDecimal, currency *expression
	createdAt, customer, parent          *expression
	final, follows                       *expression
}

func newReader(o Options, block config.Block, zone *time.Location) (*reader, error) {
	meanings, err := o.Statuses.Meanings(block.At("statuses"))
	if err != nil {
		return nil, err
	}
	if o.Items == "" || o.Items == "." || o.Items == "$" {
		o.Items = "@this"
	}
	c := newCompiler(o.Vars)
	at := block.At("fields")
	r := &reader{
		meanings: meanings, filter: o.Filter, filterPaths: map[string]*expression{}, zone: zone,
		items:   c.compile(block, "items", o.Items),
		next:    c.compile(block, "next", o.Next),
		hasMore: c.compile(block, "has_more", cmp.Or(o.HasMore, "has_more")),
		total:   c.compile(block, "total", o.Total),
		expect:  c.compileTests(block, "expect", o.Expect...),
		fields: fieldExpressions{
			id:            c.compile(at, "id", o.Fields.ID),
			reference:     c.compile(at, "reference", o.Fields.Reference),
			status:        c.compile(at, "status", o.Fields.Status),
			amountMinor:   c.compile(at, "amount_minor", o.Fields.AmountMinor),
			amountDecimal: c.compile(at, "amount_decimal", o.Fields.AmountDecimal),
			currency:      c.compile(at, "currency", o.Fields.Currency),
			createdAt:     c.compile(at, "created_at", o.Fields.CreatedAt),
			customer:      c.compile(at, "customer", o.Fields.Customer),
			parent:        c.compile(at, "parent", o.Fields.Parent),
			final:         c.compile(at, "final", o.Fields.Final),
			follows:       c.compile(at, "follows", o.Fields.Follows),
		},
	}
	r.none = cmp.Or(c.compileTests(block, "none", o.None)...)
	if o.Check != nil {
		r.checkExpect = c.compileTests(block.At("check"), "expect", o.Check.Expect...)
	}
	if o.Absence != nil {
		for _, text := range o.Absence.Until {
			r.until = append(r.until, c.compile(block.At("absence"), "until", text))
		}
	}
	for _, key := range []string{"only", "except"} {
		for _, path := range block.At(key).Keys() {
			if isJQ(path) {
				r.filterPaths[path] = c.compile(block, key, path)
			}
		}
	}
	if c.err != nil {
		return nil, c.err
	}
	return r, r.checkNone(block.At("none"))
}

// checkNone refuses a "none" that an empty reply would satisfy. A wrong address also answers 404.
func (r *reader) checkNone(at config.Block) error {
	if r.none == nil {
		return nil
	}
	for status := http.StatusOK; status < http.StatusInternalServerError; status++ {
		if r.meansNone(context.Background(), status, []byte("{}")) {
			return at.Fault(`"none" must test the reply's body, and is true of an empty one`,
				`name the provider's own error, as in '.code == "not_found"'`)
		}
	}
	if _, err := r.none.test(context.Background(), &document{Result: gjson.Parse("{}")}); errors.Is(err, errEndless) {
		return at.Errorf("%v", err)
	}
	return nil
}

// meansNone reports whether a reply is the provider's way to say "no match". A refusal of the key, a rate
// limit, a redirect and a fault of the provider's never are.
func (r *reader) meansNone(ctx context.Context, status int, body []byte) bool {
	switch status {
	case http.StatusOK, http.StatusBadRequest, http.StatusNotFound, http.StatusGone, http.StatusUnprocessableEntity:
	default:
		return false
	}
	if r.none == nil || !json.Valid(body) {
		return false
	}
	isNone, err := r.none.test(ctx, &document{Result: gjson.ParseBytes(body), status: status})
	return isNone && err == nil
}

// parse reads a 200 reply, and holds it to some conditions.
func parse(ctx context.Context, body []byte, page json.RawMessage, conditions []*expression) (*document, error) {
	if err := fetch.Decode(body, new(json.RawMessage)); err != nil {
		return nil, err
	}
	reply := &document{Result: gjson.ParseBytes(body), page: page, status: http.StatusOK}
	for _, condition := range conditions {
		holds, err := condition.test(ctx, reply)
		if err != nil {
			return nil, err
		}
		if !holds {
			return nil, errors.New(`the provider's reply fails "expect": it is an error, or of another account or mode`)
		}
	}
	return reply, nil
}

// itemsOf gives a reply's items. A lone object is a list of one.
func (r *reader) itemsOf(ctx context.Context, reply *document) ([]*document, error) {
	list, err := r.items.value(ctx, reply)
	if err != nil {
		return nil, err
	}
	if !list.IsArray() && !list.IsObject() {
		return nil, errors.New(`the provider's reply has no list of matches; check "items"`)
	}
	var items []*document
	for _, item := range list.Array() {
		items = append(items, reply.part(item))
	}
	return items, nil
}

// completeUntil gives the earliest of the dates up to which a reply says that it is complete, or zero.
func (r *reader) completeUntil(ctx context.Context, reply *document) (time.Time, error) {
	var earliest time.Time
	for _, e := range r.until {
		f := &fieldReader{ctx: ctx, item: reply}
		written := f.optional(e)
		if f.err != nil {
			return earliest, f.err
		}
		until, err := providers.ParseDate(written, r.zone)
		if err != nil {
			return earliest, fmt.Errorf(`the provider's reply does not say up to when it is complete; check "until": %w`, err)
		}
		earliest = earlierOf(earliest, until)
	}
	return earliest, nil
}

// earlierOf takes the zero time for no date.
func earlierOf(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
