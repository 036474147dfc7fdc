package preview

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
)

const (
	// MaxRows bounds the messages of one queue, and the intentions of one flow, that a command holds.
	MaxRows  = 5_000_000
	loadSize = 1000
)

// shelf is what a view knows of one queue: every row, without its payload.
type shelf struct {
	reader   queues.Reader
	bindings []*Binding
	phrases  *phrases
	slots    map[string]*slot
	// names finds slots by each name in their record, folded. It is made for the second look, and keeps slots that are gone.
	names map[string][]*slot
	pass  uint32
}

type slot struct {
	packed  string   // the record, or the id and the type of a row of no flow; "" once the row is gone
	binding *Binding // nil for a row of no flow
	pass    uint32   // the last listing that showed the row
	bucket  uint16
	place   dossier.Place
}

func (k *slot) unpack(p *phrases) *record {
	r := &record{binding: k.binding}
	unpacker := p.unpacker(k.packed)
	unpacker.record(r)
	r.Place = k.place
	return r
}

func (s *shelf) put(row *queues.Row) error {
	if len(s.slots) >= MaxRows {
		return fmt.Errorf("it holds more than %d messages, which is the limit; move older ones to another table", MaxRows)
	}
	var r *record
	if binding := route(s.bindings, row); binding != nil {
		r = newRecord(binding, row)
	} else {
		r = &record{Message: dossier.Message{ID: row.ID, Type: cmp.Or(row.Type, "(no type)")}}
	}
	packer := s.phrases.packer()
	packer.record(r)
	fresh := slot{packed: packer.packed(), binding: r.binding, pass: s.pass, bucket: bucketOf(r.key), place: row.Place}
	if known := s.slots[row.ID]; known != nil && known.packed == fresh.packed {
		*known = fresh
		return nil
	}
	s.remove(row.ID)
	s.slots[row.ID] = &fresh
	s.index(&fresh, r)
	return nil
}

func (s *shelf) remove(id string) {
	if known := s.slots[id]; known != nil {
		known.packed = ""
		delete(s.slots, id)
	}
}

func (s *shelf) index(k *slot, r *record) {
	if s.names == nil || k.binding == nil {
		return
	}
	for _, name := range [...]string{r.key, r.match, r.Reference, r.Aggregate, r.Row()} {
		name = fold(name)
		if name != "" {
			s.names[name] = append(s.names[name], k)
		}
	}
}

// sight is how much of a queue is brought up to date.
type sight bool

const (
	everything sight = false
	liveOnly   sight = true
)

// refresh lists the queue and reads only the rows that are new, or have moved in or out of failure.
func (s *shelf) refresh(ctx context.Context, how sight) error {
	// A row that vanishes between the listing and the reading may have come back under another id.
	for range 3 {
		unread, err := s.list(ctx, how)
		if err != nil {
			return err
		}
		missing := len(unread)
		for chunk := range slices.Chunk(unread, loadSize) {
			err := s.reader.Load(ctx, chunk, func(row *queues.Row, _ queues.Original) error { missing--; return s.put(row) })
			if err != nil {
				return err
			}
		}
		if missing <= 0 {
			break
		}
	}
	return nil
}

func (s *shelf) list(ctx context.Context, how sight) (unread []string, err error) {
	s.pass++
	list := s.reader.List
	if how == liveOnly {
		list = s.reader.ListLive
	}
	err = list(ctx, func(ref queues.Ref) {
		known := s.slots[ref.ID]
		if known == nil || (known.place == dossier.InFailureQueue) != (ref.Place == dossier.InFailureQueue) {
			unread = append(unread, ref.ID)
			return
		}
		known.place = ref.Place
		known.pass = s.pass
	})
	if err != nil {
		return nil, err
	}
	for id, known := range s.slots {
		if known.pass != s.pass && (how == everything || known.place != dossier.InFailureQueue) {
			s.remove(id)
		}
	}
	return unread, nil
}
