package httpjson

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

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

// pick finds the object with this id in a reply.
func (r *reader) pick(ctx context.Context, reply *document, id string) (dossier.Effect, bool, error) {
	documents, listErr := r.itemsOf(ctx, reply)
	if errors.Is(listErr, errEndless) {
		return dossier.Effect{}, false, listErr
	}
	if listErr == nil && len(documents) == 0 && !r.hasID(ctx, reply, id) {
		return dossier.Effect{}, false, nil
	}
	var objects providers.Objects
	seen := false
	for _, d := range append(documents, reply) {
		found, err := r.read(ctx, d)
		if errors.Is(err, errEndless) {
			return dossier.Effect{}, false, err
		}
		if err == nil && found.ID == id {
			seen = true
			objects.Add(found.Effect)
		}
	}
	switch {
	case len(objects.List()) > 0:
		return objects.List()[0], true, nil
	case seen:
		return dossier.Effect{}, false, nil // its status is under "ignored"
	}
	return dossier.Effect{}, false, errors.New(
		`the provider's reply does not hold the object that was asked for; check "id_url"`)
}

func (r *reader) hasID(ctx context.Context, d *document, id string) bool {
	f := &fieldReader{ctx: ctx, item: d}
	return f.optional(r.fields.id) == id
}
