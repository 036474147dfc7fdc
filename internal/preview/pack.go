package preview

import (
	"encoding/binary"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// coder packs values into one string, a tenth of their size as structs, or unpacks them. The same
// methods go both ways, so that each list of fields is written once. Packed values are never stored.
type coder struct {
	*phrases
	packing bool
	out     []byte
	in      string
}

// phrases numbers the texts that an outage repeats in every row.
type phrases struct {
	texts   []string
	numbers map[string]int
	scratch []byte
}

func newPhrases() *phrases { return &phrases{texts: []string{""}, numbers: map[string]int{"": 0}} }

func (p *phrases) packer() coder { return coder{phrases: p, packing: true, out: p.scratch[:0]} }

// unpacker gives texts that share the memory of packed.
func (p *phrases) unpacker(packed string) coder { return coder{phrases: p, in: packed} }

func (c *coder) packed() string {
	c.scratch = c.out
	return string(c.out)
}

func number[T ~int | ~int32 | ~int64 | ~uint8](c *coder, n *T) {
	if c.packing {
		c.out = binary.AppendVarint(c.out, int64(*n))
		return
	}
	value := int64(c.in[0] >> 1)
	size := 1
	if c.in[0]&0x81 != 0 { // negative, or longer than a byte
		value, size = binary.Varint([]byte(c.in[:min(len(c.in), binary.MaxVarintLen64)]))
	}
	*n = T(value)
	c.in = c.in[size:]
}

// flag packs value, or returns the one that was packed.
func (c *coder) flag(value bool) bool {
	switch {
	case !c.packing:
		value = c.in[0] == 1
		c.in = c.in[1:]
	case value:
		c.out = append(c.out, 1)
	default:
		c.out = append(c.out, 0)
	}
	return value
}

func (c *coder) text(s *string) {
	size := len(*s)
	number(c, &size)
	if c.packing {
		c.out = append(c.out, *s...)
	} else if size > 0 {
		*s = c.in[:size]
		c.in = c.in[size:]
	}
}

func phrase[T ~string](c *coder, s *T) {
	n := 0
	if c.packing && *s != "" {
		n = c.numbers[string(*s)]
		if n == 0 {
			n = len(c.texts)
			c.texts = append(c.texts, string(*s))
			c.numbers[string(*s)] = n
		}
	}
	number(c, &n)
	*s = T(c.texts[n])
}

// moment is shortest for a time that is close to near.
func (c *coder) moment(t *time.Time, near time.Time) {
	seconds := t.Unix() - near.Unix()
	nanoseconds := t.Nanosecond()
	number(c, &seconds)
	number(c, &nanoseconds)
	*t = time.Unix(near.Unix()+seconds, int64(nanoseconds)).UTC()
}

// params is shortest when they equal like.
func (c *coder) params(p, like *dossier.Params) {
	if c.flag(c.packing && *p == *like) {
		*p = *like
		return
	}
	c.text(&p.Reference)
	phrase(c, &p.Account)
	c.text(&p.Fingerprint)
	c.text(&p.CorrelationID)
	c.text(&p.Aggregate)
	number(c, &p.Amount.Minor)
	phrase(c, &p.Amount.Currency)
	number(c, &p.Sequence)
	p.Amount.Known = c.flag(p.Amount.Known)
	p.HasSequence = c.flag(p.HasSequence)
}

// intention and message leave out what they have in common with their dossier, which may be the zero one.
func (c *coder) intention(in *dossier.Intention, of *dossier.Dossier) {
	if c.flag(in.Key == of.Key && in.Scope == of.Scope) {
		in.Key = of.Key
		in.Scope = of.Scope
	} else {
		c.text(&in.Key)
		c.text(&in.Scope)
	}
	c.text(&in.Match)
	c.params(&in.Params, &of.Params)
	phrase(c, &in.State)
	phrase(c, &in.Stored)
	c.text(&in.ExternalID)
	phrase(c, &in.Error)
	c.text(&in.Traceparent)
	c.moment(&in.CreatedAt, of.FirstTry)
	c.moment(&in.TouchedAt, in.CreatedAt)
	in.HasUpdatedAt = c.flag(in.HasUpdatedAt)
	in.HasCommand = c.flag(in.HasCommand)
	in.ExternalIDNull = c.flag(in.ExternalIDNull)
	phrase(c, &in.Invalid)
}

func (c *coder) message(m *dossier.Message, of *dossier.Dossier) {
	c.text(&m.ID)
	phrase(c, &m.Queue)
	phrase(c, &m.Type)
	c.params(&m.Params, &of.Params)
	c.moment(&m.FailedAt, of.LastTry)
	for i := range resize(c, &m.Errors) {
		phrase(c, &m.Errors[i])
	}
	phrase(c, &m.Undecodable)
	phrase(c, &m.CannotRequeue)
	number(c, &m.Tries)
	number(c, &m.Size)
	number(c, &m.Place)
	m.Handled = c.flag(m.Handled)
	m.HasCommand = c.flag(m.HasCommand)
}

// resize packs a list's length, or makes a list of the length that was packed.
func resize[T any](c *coder, list *[]T) int {
	length := len(*list)
	number(c, &length)
	if length > len(*list) {
		*list = make([]T, length)
	}
	return length
}

func (c *coder) record(r *record) {
	c.message(&r.Message, &dossier.Dossier{})
	c.text(&r.key)
	c.text(&r.scope)
	c.text(&r.match)
	c.text(&r.decimal)
	phrase(c, &r.invalid)
}

// A dossier comes in three parts, so that sorting and asking need not unpack the rest.
// Its flow, its history and its answer are not packed.

func (c *coder) name(id *dossier.ID) {
	c.text(&id.Scope)
	c.text(&id.Key)
	c.text(&id.Row)
}

func (c *coder) effect(d *dossier.Dossier, externalID *string) {
	c.params(&d.Params, &dossier.Params{})
	c.moment(&d.FirstTry, time.Time{})
	c.moment(&d.LastTry, d.FirstTry)
	c.text(externalID)
}

func (c *coder) rest(d *dossier.Dossier) {
	if c.flag(d.Intention != nil) {
		c.intention(made(&d.Intention), d)
	}
	for _, list := range [...]*[]*dossier.Message{&d.Failed, &d.Live} {
		for i := range resize(c, list) {
			c.message(made(&(*list)[i]), d)
		}
	}
	c.text(&d.Invalid)
	c.text(&d.SharedWith)
	d.NoReference = c.flag(d.NoReference)
}

func made[T any](pointer **T) *T {
	if *pointer == nil {
		*pointer = new(T)
	}
	return *pointer
}
