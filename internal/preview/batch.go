package preview

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/packed"
)

// batch holds the dossiers of one look, packed, while they are asked about and judged together.
type batch struct {
	view     *View
	started  time.Time
	dossiers *packed.List[batchNote]
	// earlier holds the cases that need no question: their answer is kept, or they are orphans, which are read by id.
	earlier map[dossier.ID]*Case
	lookUps lookUps
}

// batchNote is what a batch knows of a dossier without unpacking it.
type batchNote struct {
	flow uint16 // its place among the sources' flows
	role role
	// ask means that its provider gets a question.
	ask bool
	// recall means that it gets an earlier answer instead.
	recall        bool
	hasAggregate  bool
	sharesMessage bool
	orphan        bool
}

// role says why a dossier is in a batch.
type role uint8

const (
	// bystander is only there to show that it shares a reference.
	bystander role = iota
	// neighbour may be open, and may hold up others of its aggregate or of its bundle.
	neighbour
	// wanted is one whose verdict the caller asked for.
	wanted
)

// roleIfUnwanted is the role of a case that the caller did not ask for.
func (c *Case) roleIfUnwanted() role {
	if (c.Aggregate != "" && c.mayBeOpen() && !c.LooksAbandoned()) || c.sharesMessage() {
		return neighbour
	}
	return bystander
}

func (v *View) newBatch() *batch {
	return &batch{
		view:     v,
		started:  v.Clock.Now(),
		dossiers: packed.NewList[batchNote](v.codec),
		earlier:  map[dossier.ID]*Case{},
	}
}

// add puts a case in the batch, to be asked about.
func (b *batch) add(c *Case, role role) {
	note := b.noteOn(c, role)
	if c.askable() {
		note.recall = b.view.recalls(c)
		note.ask = !note.recall
	}
	b.dossiers.Append(&c.Dossier, note)
}

// addAnswered puts a case in the batch, to be judged on the answer that an earlier look got.
func (b *batch) addAnswered(c *Case, role role, earlier *Case) {
	b.earlier[c.ID] = earlier
	b.dossiers.Append(&c.Dossier, b.noteOn(c, role))
}

func (b *batch) noteOn(c *Case, role role) batchNote {
	return batchNote{
		flow:          uint16(slices.Index(b.view.Flows, c.Flow)),
		role:          role,
		hasAggregate:  c.Aggregate != "",
		sharesMessage: c.sharesMessage(),
		orphan:        c.IsOrphan(),
	}
}

func (b *batch) flow(i int) *Flow { return b.view.Flows[b.dossiers.Note(i).flow] }

// unpack returns case i, with no answer.
func (b *batch) unpack(i int) *Case {
	c := &Case{Flow: b.flow(i), At: b.started}
	b.dossiers.Unpack(i, &c.Dossier)
	return c
}

// answered returns case i with its answer. Every answer reaches its case here.
func (b *batch) answered(i int) *Case {
	c := b.unpack(i)
	c.Clocks = b.view.clocks(c.Flow)
	earlier := b.earlier[c.ID]
	switch {
	case earlier != nil:
		c.Answer = earlier.Answer
		c.At = earlier.At
	case b.dossiers.Note(i).recall:
		b.view.recall(c)
	case b.dossiers.Note(i).ask:
		b.lookUps[c.Flow.Provider].give(i, c)
	}
	if c.IsOrphan() {
		c.describeByObject()
	}
	// The answer may be older than the decision, or from a provider that leaves this to us.
	c.Answer = c.Answer.Without(c.Past().Disowned)
	return c
}

// judge classifies the dossiers, once ask has returned, and visits the wanted ones in the batch's order.
// An error comes before the first visit.
func (b *batch) judge(ctx context.Context, visit func(*Case)) error {
	// Only the dossiers of aggregates and of bundles have to be unpacked together.
	var unpacked, ordered, bundled []*Case
	for i := range b.dossiers.Len() {
		note := b.dossiers.Note(i)
		if !note.hasAggregate && !note.sharesMessage {
			continue
		}
		c := b.answered(i)
		unpacked = append(unpacked, c)
		if note.hasAggregate {
			ordered = append(ordered, c)
		} else {
			c.judge(classify.Neighbours{})
		}
		if note.sharesMessage {
			bundled = append(bundled, c)
		}
	}
	if err := b.view.judgeInOrder(ctx, ordered); err != nil {
		return err
	}
	b.view.judgeBundles(bundled)
	for i := range b.dossiers.Len() {
		note := b.dossiers.Note(i)
		var c *Case
		if note.hasAggregate || note.sharesMessage {
			c = unpacked[0]
			unpacked = unpacked[1:]
		} else {
			c = b.answered(i)
			c.judge(classify.Neighbours{})
		}
		if note.role == wanted {
			visit(c)
		}
	}
	return nil
}

// judge gives the case its verdict. Every verdict is given here, and only judgeBundles changes one.
func (c *Case) judge(neighbours classify.Neighbours) {
	c.Open = classify.Open(&c.Dossier, &c.Flow.Policy, c.At)
	c.Verdict = classify.Classify(&c.Dossier, neighbours, &c.Flow.Policy, c.At)
}
