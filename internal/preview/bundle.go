package preview

import (
	"slices"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/join"
	"github.com/reprise/reprise/internal/queues"
)

// bundle is the dossiers that failed messages of several items tie together, directly or through each other.
type bundle struct {
	cases []*Case
	// alone holds the verdict that each has by itself.
	alone map[*Case]dossier.Verdict
}

// Bundle lists the dossiers that share failed messages with this one, itself included, or is nil.
// They were all judged in the same look.
func (c *Case) Bundle() []*Case {
	if c.bundle == nil {
		return nil
	}
	return c.bundle.cases
}

// Alone is the verdict that the case would have if its messages carried no other key.
func (c *Case) Alone() dossier.Verdict {
	if c.bundle == nil {
		return c.Verdict
	}
	return c.bundle.alone[c]
}

// Items is the case's bundle, as classify takes it.
func (c *Case) Items() []classify.Item {
	var items []classify.Item
	for _, item := range c.Bundle() {
		items = append(items, classify.Item{Dossier: &item.Dossier, Alone: item.Alone()})
	}
	return items
}

func (c *Case) sharesMessage() bool {
	return slices.ContainsFunc(c.Failed, func(m *dossier.Message) bool { return m.Items > 1 })
}

// bundlesOf divides cases that share messages into bundles. Each is a list of places in cases, in order.
func bundlesOf(cases []*Case) [][]int {
	type message struct{ flow, row string }
	holders := map[message][]int{}
	for i, c := range cases {
		for _, m := range c.Failed {
			key := message{c.ID.Flow, m.Row()}
			holders[key] = append(holders[key], i)
		}
	}
	var bundles [][]int
	placed := make([]bool, len(cases))
	for first := range cases {
		if placed[first] {
			continue
		}
		placed[first] = true
		members := []int{first}
		for next := 0; next < len(members); next++ {
			c := cases[members[next]]
			for _, m := range c.Failed {
				key := message{c.ID.Flow, m.Row()}
				for _, other := range holders[key] {
					if !placed[other] {
						placed[other] = true
						members = append(members, other)
					}
				}
				delete(holders, key)
			}
		}
		slices.Sort(members)
		bundles = append(bundles, members)
	}
	return bundles
}

// judgeBundles lets the items of each message bear on each other. The cases have been judged by themselves.
func (v *View) judgeBundles(cases []*Case) {
	for _, members := range bundlesOf(cases) {
		b := &bundle{alone: map[*Case]dossier.Verdict{}}
		for _, i := range members {
			c := cases[i]
			b.cases = append(b.cases, c)
			b.alone[c] = c.Verdict
			c.bundle = b
			v.judged.put(c)
		}
		first := b.cases[0]
		for i, verdict := range classify.Together(first.Items(), &first.Flow.Policy) {
			b.cases[i].Verdict = verdict
		}
	}
}

// bundledWithWanted gives the places in the batch of the dossiers that are in a bundle with a wanted one.
func (b *batch) bundledWithWanted() map[int]bool {
	var places []int
	var cases []*Case
	for i := range b.dossiers.Len() {
		if b.dossiers.Note(i).sharesMessage {
			places = append(places, i)
			cases = append(cases, b.unpack(i))
		}
	}
	isWanted := func(member int) bool { return b.dossiers.Note(places[member]).role == wanted }
	bundled := map[int]bool{}
	for _, members := range bundlesOf(cases) {
		if slices.ContainsFunc(members, isWanted) {
			for _, member := range members {
				bundled[places[member]] = true
			}
		}
	}
	return bundled
}

// addBundledKeys adds to keys those that share a failed message with one of them, directly or through another.
func (q *queueCaches) addBundledKeys(flow *Flow, keys join.Names) {
	hasItems := func(b *Binding) bool {
		_, found := queues.ItemsPath(b.Fields["key"])
		return found
	}
	if !slices.ContainsFunc(flow.Bindings, hasItems) {
		return
	}
	for added := keys; len(added) > 0; {
		rows := join.Names{}
		for _, m := range q.named(flow, added) {
			if m.Items > 1 && m.Place == dossier.InFailureQueue {
				rows.Add(m.Row())
			}
		}
		added = join.Names{}
		for _, m := range q.named(flow, rows) {
			if !keys[m.Key] {
				keys.Add(m.Key)
				added.Add(m.Key)
			}
		}
	}
}
