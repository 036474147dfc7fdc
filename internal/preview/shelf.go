package preview

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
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
	slots    map[string]*slot
	pass     uint32
}

type slot struct {
	record *record // nil for a row of no flow
	stray  string  // the type of such a row
	pass   uint32  // the last listing that showed the row
	place  dossier.Place
}

func (s *shelf) put(row *queues.Row) error {
	if len(s.slots) >= MaxRows {
		return fmt.Errorf("it holds more than %d messages, which is the limit; move older ones to another table", MaxRows)
	}
	entry := &slot{place: row.Place, pass: s.pass}
	if binding := route(s.bindings, row); binding != nil {
		entry.record = newRecord(binding, row)
	} else {
		entry.stray = shared(cmp.Or(row.Type, "(no type)"))
	}
	s.slots[row.ID] = entry
	return nil
}

// refresh lists the queue and reads only the rows that are new, or have moved in or out of failure.
func (s *shelf) refresh(ctx context.Context) error {
	// A row that vanishes between the listing and the reading may have come back under another id.
	for range 3 {
		unread, err := s.list(ctx)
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

func (s *shelf) list(ctx context.Context) (unread []string, err error) {
	s.pass++
	err = s.reader.List(ctx, func(ref queues.Ref) {
		known := s.slots[ref.ID]
		if known == nil || (known.place == dossier.InFailureQueue) != (ref.Place == dossier.InFailureQueue) {
			unread = append(unread, ref.ID)
			return
		}
		if known.place != ref.Place && known.record != nil {
			moved := *known.record
			moved.Place = ref.Place
			known.record = &moved
		}
		known.place, known.pass = ref.Place, s.pass
	})
	if err == nil {
		maps.DeleteFunc(s.slots, func(_ string, known *slot) bool { return known.pass != s.pass })
	}
	return unread, err
}

// readQueues brings the flows' queues up to date: by one scan the first time, by what is new afterwards.
func (v *View) readQueues(ctx context.Context, flows []*Flow) error {
	done := map[queues.Reader]bool{}
	for _, flow := range flows {
		for _, binding := range flow.Bindings {
			if done[binding.Reader] {
				continue
			}
			done[binding.Reader] = true
			if err := v.readQueue(ctx, binding.Reader); err != nil {
				return fmt.Errorf("reading queue %s: %w", binding.Name, err)
			}
		}
	}
	return nil
}

func (v *View) readQueue(ctx context.Context, reader queues.Reader) error {
	if known := v.shelves[reader]; known != nil {
		return known.refresh(ctx)
	}
	fresh := &shelf{reader: reader, slots: map[string]*slot{}}
	for binding := range v.bindings() {
		if binding.Reader == reader {
			fresh.bindings = append(fresh.bindings, binding)
		}
	}
	if err := reader.Scan(ctx, fresh.put); err != nil {
		return err
	}
	v.shelves[reader] = fresh
	return nil
}

func (s *Sources) bindings() iter.Seq[*Binding] {
	return func(yield func(*Binding) bool) {
		for _, flow := range s.Flows {
			for _, binding := range flow.Bindings {
				if !yield(binding) {
					return
				}
			}
		}
	}
}

// records yields the flow's failed and live messages, in no order.
func (v *View) records(flow *Flow) iter.Seq[*record] {
	return func(yield func(*record) bool) {
		for _, binding := range flow.Bindings {
			for _, known := range v.shelves[binding.Reader].slots {
				if known.record != nil && known.record.binding == binding && !yield(known.record) {
					return
				}
			}
		}
	}
}

// Stray counts the failed messages of one type that belong to no flow.
type Stray struct {
	Queue string `json:"queue"`
	Type  string `json:"type"`
	Count int    `json:"count"`
}

// strays allows for a table that two flows read with different settings.
func (v *View) strays() []Stray {
	counts, seen := map[Stray]int{}, map[[2]string]bool{}
	for reader, shelf := range v.shelves {
		for id, known := range shelf.slots {
			row := [2]string{reader.Name(), id}
			if known.record == nil && known.place == dossier.InFailureQueue && !seen[row] {
				seen[row] = true
				counts[Stray{Queue: reader.Name(), Type: known.stray}]++
			}
		}
	}
	strays := []Stray{}
	for stray, count := range counts {
		for binding := range v.bindings() {
			if binding.Reader.Name() == stray.Queue && binding.Takes(stray.Type) {
				count = 0
			}
		}
		if stray.Count = count; count > 0 {
			strays = append(strays, stray)
		}
	}
	slices.SortFunc(strays, func(a, b Stray) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Queue, b.Queue), cmp.Compare(a.Type, b.Type))
	})
	return strays
}
