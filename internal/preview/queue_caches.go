package preview

import (
	"context"
	"fmt"
	"iter"

	"github.com/reprise/reprise/internal/queues"
)

// readQueues brings the flows' queues up to date: by one scan the first time, by what is new afterwards.
func (v *View) readQueues(ctx context.Context, flows []*Flow, how sight) error {
	if err := v.checkKit(ctx); err != nil {
		return err
	}
	done := map[queues.Reader]bool{}
	for _, flow := range flows {
		for _, binding := range flow.Bindings {
			if done[binding.Reader] {
				continue
			}
			done[binding.Reader] = true
			if err := v.readQueue(ctx, binding.Reader, how); err != nil {
				return fmt.Errorf("reading queue %s: %w", binding.Name, err)
			}
		}
	}
	return nil
}

func (v *View) readQueue(ctx context.Context, reader queues.Reader, how sight) error {
	if known := v.shelves[reader]; known != nil {
		return known.refresh(ctx, how)
	}
	fresh := &shelf{reader: reader, phrases: v.phrases, slots: map[string]*slot{}}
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

// slots yields the flow's failed and live messages, in no order.
func (v *View) slots(flow *Flow) iter.Seq[*slot] {
	return func(yield func(*slot) bool) {
		for _, binding := range flow.Bindings {
			for _, known := range v.shelves[binding.Reader].slots {
				if known.binding == binding && !yield(known) {
					return
				}
			}
		}
	}
}

// release takes the flow's messages off the shelves. Deleting them would not shrink a map.
func (v *View) release(flow *Flow) {
	for _, binding := range flow.Bindings {
		s := v.shelves[binding.Reader]
		others := map[string]*slot{}
		for id, known := range s.slots {
			if known.binding != binding {
				others[id] = known
			}
		}
		s.slots = others
	}
}

// named returns the flow's failed and live messages that have any of these names, as key or otherwise.
func (v *View) named(flow *Flow, names ...set) []*record {
	var records []*record
	seen := map[*slot]bool{}
	for _, binding := range flow.Bindings {
		s := v.shelves[binding.Reader]
		if s == nil { // a rival's queue that cannot be read
			continue
		}
		if s.names == nil {
			s.names = make(map[string][]*slot, 3*len(s.slots))
			for _, known := range s.slots {
				s.index(known, known.unpack(s.phrases))
			}
		}
		for _, some := range names {
			for name := range some {
				for _, known := range s.names[fold(name)] {
					if known.packed != "" && known.binding == binding && !seen[known] {
						seen[known] = true
						records = append(records, known.unpack(s.phrases))
					}
				}
			}
		}
	}
	return records
}
