package httpjson

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/fetch"
)

// smallestPage is the fewest matches that an API is assumed to put on a page.
const smallestPage = 10

// matches is what one reply says about one reference.
type matches struct {
	effects []dossier.Effect
	// gap says why the reply cannot prove absence.
	gap string
}

func parse(body []byte) (gjson.Result, error) {
	if err := fetch.Decode(body, new(json.RawMessage)); err != nil {
		return gjson.Result{}, err
	}
	return gjson.ParseBytes(body), nil
}

// readMatches returns the effects that it understood, even with an error.
func (p *provider) readMatches(body []byte, reference string) (found matches, err error) {
	reply, err := parse(body)
	if err != nil {
		return found, err
	}
	list := reply.Get(p.Items)
	if !list.IsArray() && !list.IsObject() {
		return found, errors.New(`the provider's reply has no list of matches; check "items"`)
	}
	items := list.Array() // a lone object is a list of one
	seen := map[string]bool{}
	for _, item := range items {
		carried := reference
		missing := error(nil)
		if p.Fields.Reference != "" {
			carried, missing = text(item, p.Fields.Reference)
		}
		if missing != nil {
			err = cmp.Or(err, missing)
			continue
		}
		if carried != reference {
			// A filter that is ignored, or loose enough to fill a page, can push the match off it.
			if len(items) >= smallestPage || !strings.Contains(strings.ToLower(carried), strings.ToLower(reference)) {
				found.gap = `the provider answers with other references, so the list may be partial; check the filter in "url"`
			}
			continue
		}
		effect, fault := p.read(item)
		err = cmp.Or(err, fault)
		if fault == nil && !seen[effect.ID] {
			effect.Reference = reference
			seen[effect.ID] = true
			found.effects = append(found.effects, effect)
		}
	}
	if more := reply.Get(p.HasMore); more.Type != gjson.False && more.String() != "" && more.String() != "0" {
		err = cmp.Or(err, errors.New(`the provider's reply announces another page; ask for larger pages in "url"`))
	}
	return found, err
}

// readByID reads the reply of id_url: the object, bare or wrapped as the matches are.
func (p *provider) readByID(body []byte, id string) ([]dossier.Effect, error) {
	reply, err := parse(body)
	if err != nil {
		return nil, err
	}
	list := reply.Get(p.Items)
	for _, item := range append(list.Array(), reply) {
		if carried, _ := text(item, p.Fields.ID); carried == id {
			effect, err := p.read(item)
			if err != nil {
				return nil, err
			}
			if p.Fields.Reference != "" {
				effect.Reference, _ = text(item, p.Fields.Reference) // an object found by id need not carry one
			}
			return []dossier.Effect{effect}, nil
		}
	}
	if list.IsArray() && len(list.Array()) == 0 {
		return nil, nil
	}
	return nil, errors.New(`the provider's reply does not hold the object that was asked for; check "id_url"`)
}

func (p *provider) read(item gjson.Result) (dossier.Effect, error) {
	var err error
	field := func(path string) string {
		if path == "" {
			return ""
		}
		value, missing := text(item, path)
		err = cmp.Or(err, missing)
		return value
	}
	f := p.Fields
	effect := dossier.Effect{ID: field(f.ID), Status: field(f.Status)}
	minor := field(f.AmountMinor)
	decimal := field(f.AmountDecimal)
	currency := field(f.Currency)
	created := field(f.CreatedAt)
	if err != nil {
		return effect, err
	}
	effect.Evidence = p.meanings[providers.Fold(effect.Status)]
	if effect.Evidence == "" {
		return effect, fmt.Errorf(`the provider's status %.40q is not listed; add it under "statuses"`, effect.Status)
	}
	effect.Final = effect.Evidence == dossier.Refused
	switch {
	case minor != "":
		effect.Amount, err = dossier.ParseMinor(minor, currency)
	case decimal != "":
		effect.Amount, err = dossier.ParseDecimal(decimal, currency)
	default:
		effect.Amount.Currency, err = dossier.ParseCurrency(currency)
	}
	if err == nil && created != "" {
		effect.CreatedAt, err = p.date(created)
	}
	if err != nil {
		return effect, fmt.Errorf("the provider's reply was not understood: %w", err)
	}
	return effect, nil
}

// text reads a string, or a number or boolean as it is written. The result shares no memory with the reply.
func text(item gjson.Result, path string) (string, error) {
	value := item.Get(path)
	written := value.Raw
	if value.Type == gjson.String {
		written = value.Str
	}
	if !item.IsObject() || value.Type == gjson.Null || value.Type == gjson.JSON || written == "" || !dossier.Storable(written) {
		return "", fmt.Errorf(`a match in the provider's reply has no value at %q; check "items" and "fields"`, path)
	}
	return strings.Clone(written), nil
}

// unixDate is seconds, perhaps with a fraction, or milliseconds, since 2001.
var unixDate = regexp.MustCompile(`^(\d{10})(\.\d+|\d{3})?$`)

func (p *provider) date(written string) (time.Time, error) {
	if unix := unixDate.FindStringSubmatch(written); unix != nil {
		seconds, err := strconv.ParseInt(unix[1], 10, 64)
		return time.Unix(seconds, 0).UTC(), err
	}
	iso := strings.Replace(written, " ", "T", 1)
	for _, zone := range []string{"Z07:00", "Z0700", "Z07"} {
		if date, err := time.Parse("2006-01-02T15:04:05"+zone, iso); err == nil {
			return date.UTC(), nil
		}
	}
	date, err := time.ParseInLocation("2006-01-02T15:04:05", iso, cmp.Or(p.zone, time.UTC))
	switch {
	case err != nil:
		return date, fmt.Errorf("date %.40q is neither ISO 8601 with a time nor a Unix time", written)
	case p.zone == nil:
		return date, fmt.Errorf(`date %.40q has no zone; set "timezone" in the configuration`, written)
	}
	return date.UTC(), nil
}
