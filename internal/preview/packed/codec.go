// Package packed keeps rows and dossiers in memory as short strings, about a tenth of their size as structs.
//
// Numbers are varints. A text that an outage repeats in every row, such as an error or a currency, is kept once and
// then named by a number. A part of a dossier leaves out what it has in common with the whole. Packed values never
// leave the process, so their format may change freely.
//
// A new field of dossier.Dossier, Params, Intention, Message or Effect, or of join.Message, needs one line in fields.go.
// A test fails until it has one.
package packed

import (
	"encoding/binary"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/join"
)

// Codec packs values, and unpacks those that it packed. One goroutine uses it at a time.
// The texts of an unpacked value share the memory of the packed one.
type Codec struct {
	// texts are the repeated texts, and numbers is their inverse.
	texts   []string
	numbers map[string]int
	scratch []byte
}

// NewCodec returns a codec that knows no text yet.
func NewCodec() *Codec { return &Codec{texts: []string{""}, numbers: map[string]int{"": 0}} }

// Intention is a packed intention.
type Intention string

// PackIntention packs an intention.
func (c *Codec) PackIntention(in *dossier.Intention) Intention {
	packer := c.packer()
	packer.intention(in, &dossier.Dossier{})
	return Intention(packer.finish())
}

// UnpackIntention undoes PackIntention.
func (c *Codec) UnpackIntention(packed Intention) *dossier.Intention {
	in := &dossier.Intention{}
	unpacker := c.unpacker(string(packed))
	unpacker.intention(in, &dossier.Dossier{})
	return in
}

// Message is a packed message.
type Message string

// PackMessage packs a message.
func (c *Codec) PackMessage(m *join.Message) Message {
	packer := c.packer()
	packer.unjoinedMessage(m)
	return Message(packer.finish())
}

// UnpackMessage undoes PackMessage.
func (c *Codec) UnpackMessage(packed Message) *join.Message {
	m := &join.Message{}
	unpacker := c.unpacker(string(packed))
	unpacker.unjoinedMessage(m)
	return m
}

// Effects is a packed list of effects.
type Effects string

// PackEffects packs the effects of an answer.
func (c *Codec) PackEffects(effects []dossier.Effect) Effects {
	packer := c.packer()
	packer.effects(&effects)
	return Effects(packer.finish())
}

// UnpackEffects undoes PackEffects.
func (c *Codec) UnpackEffects(packed Effects) []dossier.Effect {
	var effects []dossier.Effect
	unpacker := c.unpacker(string(packed))
	unpacker.effects(&effects)
	return effects
}

// coder packs or unpacks one value. The same methods go both ways, so that each list of fields is written once.
type coder struct {
	*Codec
	packing bool
	out     []byte
	in      string
}

func (c *Codec) packer() coder { return coder{Codec: c, packing: true, out: c.scratch[:0]} }

func (c *Codec) unpacker(packed string) coder { return coder{Codec: c, in: packed} }

func (c *coder) finish() string {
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

// text is for what differs from row to row.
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

// repeated is for a text that many rows have.
func repeated[T ~string](c *coder, s *T) {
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

// length packs a list's length, or makes a list of the length that was packed.
func length[T any](c *coder, list *[]T) int {
	n := len(*list)
	number(c, &n)
	if n > len(*list) {
		*list = make([]T, n)
	}
	return n
}

// orNew returns what a pointer points to, which it first makes if there is nothing.
func orNew[T any](pointer **T) *T {
	if *pointer == nil {
		*pointer = new(T)
	}
	return *pointer
}
