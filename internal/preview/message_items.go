package preview

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview/join"
	"github.com/reprise/reprise/internal/queues"
)

// maxItems bounds the effects of one message. They are all sent in one wave and one transaction.
const maxItems = 1000

// read turns a queue's row into one message for each key that it carries. There is at least one.
func (b *Binding) read(row *queues.Row) []*join.Message {
	list, hasItems := queues.ItemsPath(b.Fields["key"])
	if row.Payload == nil || !hasItems {
		m := b.readItem(row, "")
		b.noteOtherKeys(m, row)
		return []*join.Message{m}
	}
	names := row.Payload.Members(list)
	if len(names) == 0 || len(names) > maxItems {
		m := b.readItem(row, "*")
		m.Invalid = fmt.Sprintf("the message has %d items at %q, and must have from 1 to %d", len(names), list, maxItems)
		return []*join.Message{m}
	}
	return b.readItems(row, names)
}

// readItems gives the items that have a key, each key once. What is wrong with one item is wrong
// with all, since the handler would run it along with them.
func (b *Binding) readItems(row *queues.Row, names []string) []*join.Message {
	type name struct{ scope, key string }
	seen := map[name]bool{}
	var items []*join.Message
	var whole join.Message
	for _, item := range names {
		m := b.readItem(row, item)
		whole.Distrust(m.Invalid)
		switch own := (name{m.Scope, m.Key}); {
		case m.Key == "":
			whole.Distrust(fmt.Sprintf("item %.100q of the message has no key", item))
		case seen[own]:
			whole.Distrust("the message has two items with the key " + m.Key)
		default:
			seen[own] = true
			items = append(items, m)
		}
	}
	if len(items) == 0 {
		items = append(items, b.readItem(row, names[0]))
	}
	for _, m := range items {
		m.Invalid = whole.Invalid
		if len(items) > 1 {
			m.Items = int32(len(items))
		}
	}
	return items
}

// positional matches a job's arguments in Ruby, where each place has another meaning.
var positional = regexp.MustCompile(`(^|\.)(args|arguments)\.\*$`)

// itemPaths gives the key's path with "*" in place of each of its numbers in turn.
func itemPaths(key string) []string {
	if !strings.ContainsAny(key, "0123456789") {
		return nil
	}
	var paths []string
	steps := strings.Split(key, ".")
	for i, step := range steps {
		if step == "" || strings.Trim(step, "0123456789") != "" {
			continue
		}
		path := strings.Join(slices.Concat(steps[:i], []string{"*"}, steps[i+1:]), ".")
		if !positional.MatchString(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// noteOtherKeys looks beside a key such as "items.0.key". If the values there are keys too, the message
// has more effects than its dossier knows of.
func (b *Binding) noteOtherKeys(m *join.Message, row *queues.Row) {
	if row.Payload == nil || m.Place != dossier.InFailureQueue {
		return
	}
	for _, path := range itemPaths(b.Fields["key"]) {
		list, _ := queues.ItemsPath(path)
		names := row.Payload.Members(list)
		for _, item := range names[:min(len(names), maxItems)] {
			value, _ := row.Payload.Field(queues.ForItem(path, item))
			if value != "" && value != m.Key && dossier.Storable(value) {
				m.OtherKeys = append(m.OtherKeys, value)
				m.ItemsPath = path
			}
		}
	}
}
