package httpjson

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// usualTotals are where APIs announce their number of items. Without "total", they catch a list that is cut short.
var usualTotals = []string{"total_count", "totalCount", "total_items", "paging.total", "meta.total"}

var errRepeats = errors.New(`the provider gave the same page twice; check "next", and {page} in the request`)

// pages is one list, as it is read. It is whole only when done is set.
type pages struct {
	*caller
	values values
	done   bool
	// until is the earliest date up to which a page said that it is complete, or zero.
	until time.Time

	// count is the number of pages that have been read, and items that of their items.
	count, items int
	// total is what the first page announced, if "total" is set.
	total int64
	// tokens and contents hold what the pages so far have been.
	tokens   map[string]bool
	contents map[uint64]bool
	seed     maphash.Seed
}

func (c *caller) newPages(v values) *pages {
	v = maps.Clone(v)
	if _, err := strconv.ParseUint(c.FirstPage, 10, 32); err == nil && json.Valid([]byte(c.FirstPage)) {
		v["page"] = json.RawMessage(c.FirstPage)
	} else if c.FirstPage != "" {
		v["page"] = textValue(c.FirstPage)
	}
	return &pages{
		caller: c, values: v,
		tokens: map[string]bool{v.text("page"): true}, contents: map[uint64]bool{}, seed: maphash.MakeSeed(),
	}
}

// read gives the next page's items. It returns those that it understood, even with an error.
func (p *pages) read(ctx context.Context) ([]item, error) {
	items, err := p.readPage(ctx)
	return items, p.giveUpIfEndless(err)
}

func (p *pages) readPage(ctx context.Context) ([]item, error) {
	reply, err := p.call(ctx, p.list, p.values, p.reader.expect)
	switch {
	case errors.Is(err, errNone) && p.count > 0:
		return nil, errors.New(`the provider announced another page, and then answered "no match"`)
	case errors.Is(err, errNone):
		p.done = true
		return nil, nil
	case err != nil:
		return nil, err
	}
	documents, err := p.reader.itemsOf(ctx, reply)
	if err != nil {
		return nil, err
	}
	var items []item
	var firstFault error
	for _, d := range documents {
		found, err := p.reader.read(ctx, d)
		switch {
		case errors.Is(err, errEndless):
			return nil, err
		case err == nil:
			items = append(items, found)
		case firstFault == nil:
			firstFault = err
		}
	}
	if firstFault != nil {
		return items, firstFault
	}
	return items, p.turn(ctx, reply, items)
}

// turn checks a page against the earlier ones, and moves on to the next.
func (p *pages) turn(ctx context.Context, reply *document, items []item) error {
	p.count++
	p.items += len(items)
	if err := p.noteContent(items); err != nil {
		return err
	}
	if err := p.noteTotal(ctx, reply); err != nil {
		return err
	}
	until, err := p.reader.completeUntil(ctx, reply)
	if err != nil {
		return err
	}
	p.until = earlierOf(p.until, until)

	next, err := p.reader.next.value(ctx, reply)
	switch {
	case err != nil:
		return err
	case next.Type == gjson.Null || (next.Type == gjson.String && next.Str == ""):
		err = p.checkEnd(ctx, reply)
		p.done = err == nil
		return err
	case next.Type != gjson.String && next.Type != gjson.Number:
		return errors.New(`"next" gives neither a token nor null`)
	case strings.Contains(next.Str, "://"):
		return errors.New(`"next" gives an address, and reprise follows none; take the token out of it`)
	}
	p.values["page"] = json.RawMessage(next.Raw)
	token := p.values.text("page")
	if p.tokens[token] {
		return errRepeats
	}
	p.tokens[token] = true
	return nil
}

// noteContent catches a provider that ignores the token, and so hides the later pages.
func (p *pages) noteContent(items []item) error {
	if len(items) == 0 {
		return nil
	}
	var content maphash.Hash
	content.SetSeed(p.seed)
	for _, found := range items {
		_, _ = content.WriteString(found.ID + "\x00" + found.Status + "\x00") // it cannot fail
	}
	if p.contents[content.Sum64()] {
		return errRepeats
	}
	p.contents[content.Sum64()] = true
	return nil
}

// noteTotal catches a list that has changed since its first page. Its items may then have moved between pages.
func (p *pages) noteTotal(ctx context.Context, reply *document) error {
	if p.reader.total == nil {
		return nil
	}
	value, err := p.reader.total.value(ctx, reply)
	if err != nil {
		return err
	}
	total, err := strconv.ParseInt(value.String(), 10, 64)
	switch {
	case err != nil:
		return errors.New(`the provider's reply has no whole number at "total"`)
	case p.count > 1 && total != p.total:
		return fmt.Errorf("the provider's total went from %d to %d while its list was read; try again", p.total, total)
	}
	p.total = total
	return nil
}

// checkEnd fails if the page that seems to be the last says otherwise.
func (p *pages) checkEnd(ctx context.Context, reply *document) error {
	if p.reader.total != nil && p.total != int64(p.items) {
		return fmt.Errorf(`the provider announces %d items, and its pages hold %d; check "next" and "total"`, p.total,
			p.items)
	}
	more, err := p.reader.hasMore.value(ctx, reply)
	if err != nil {
		return err
	}
	announced := more.Type != gjson.False && more.String() != "" && more.String() != "0"
	for _, path := range usualTotals {
		announced = announced || (p.reader.total == nil && reply.Get(path).Int() > int64(p.items))
	}
	if announced {
		return errors.New(`the provider's reply announces another page; set "next", or ask for larger pages in "url"`)
	}
	return nil
}
