package httpjson

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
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

// item is one object of a reply. If it was not understood, its evidence is Unreachable.
type item struct {
	dossier.Effect
	// follows is the id of the object that it refunds or captures.
	follows string
	// noReference says why it has no reference, although one is mapped.
	noReference error
}

// fieldReader reads the fields of one item, and keeps the first fault.
type fieldReader struct {
	ctx  context.Context
	item *document
	err  error
}

// optional reads a string, or a number or boolean as it is written, and "" for null.
// The result shares no memory with the reply.
func (f *fieldReader) optional(e *expression) string {
	if errors.Is(f.err, errEndless) {
		return ""
	}
	value, err := e.value(f.ctx, f.item)
	written := value.Raw
	switch {
	case errors.Is(err, errEndless):
		f.err = err
		return ""
	case err != nil || value.Type == gjson.Null:
		f.err = cmp.Or(f.err, err)
		return ""
	case value.Type == gjson.String:
		written = value.Str
	}
	if value.Type == gjson.JSON || !dossier.Storable(written) {
		f.err = cmp.Or(f.err, noValue(e))
		return ""
	}
	return strings.Clone(written)
}

// required is optional for a field that must have a value if it is mapped.
func (f *fieldReader) required(e *expression) string {
	text := f.optional(e)
	if text == "" && e != nil {
		f.err = cmp.Or(f.err, noValue(e))
	}
	return text
}

func noValue(e *expression) error {
	return fmt.Errorf(`a match in the provider's reply has no value at %s; check "items" and "fields"`, e.name)
}

// read understands one item. It fails only if nobody can tell whose the item is.
func (r *reader) read(ctx context.Context, d *document) (item, error) {
	fields := r.fields
	f := &fieldReader{ctx: ctx, item: d}
	if !d.IsObject() {
		return item{}, noValue(fields.id)
	}
	record := providers.Record{ID: f.required(fields.id), Reference: f.optional(fields.reference)}
	placement := r.filter.Place(func(path string) string {
		if e := r.filterPaths[path]; e != nil {
			return f.optional(e)
		}
		return providers.TextAt(d.Result, path)
	})
	if f.err != nil {
		return item{}, f.err
	}

	record.Status = f.required(fields.status)
	meaning := r.meanings[providers.Fold(record.Status)]
	if meaning == providers.Ignored {
		return item{Effect: dossier.Effect{ID: record.ID, Evidence: meaning}}, nil
	}
	// Only a success must have an amount.
	money := f.optional
	if meaning == dossier.Produced {
		money = f.required
	}
	record.AmountMinor = money(fields.amountMinor)
	record.AmountDecimal = money(fields.amountDecimal)
	record.Currency = money(fields.currency)
	record.CreatedAt = f.required(fields.createdAt)
	record.Customer = f.optional(fields.customer)
	record.Parent = f.optional(fields.parent)
	found := item{follows: f.optional(fields.follows)}

	var err error
	found.Effect, err = record.Effect(r.meanings, r.zone)
	if found.Final && fields.final != nil && f.err == nil {
		found.Final, f.err = fields.final.test(ctx, d)
	}
	if errors.Is(f.err, errEndless) {
		return item{}, f.err
	}
	if err := cmp.Or(f.err, err); err != nil {
		found.Effect = providers.Unreadable(found.Effect, err)
	}
	found.Placement = placement
	if record.Reference == "" && fields.reference != nil {
		found.noReference = noValue(fields.reference)
	}
	return found, nil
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
