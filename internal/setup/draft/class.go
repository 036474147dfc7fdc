package draft

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/setup/sample"
	"github.com/reprise/reprise/internal/words"
)

// maxLinked is how many messages of a class are looked for among the intentions.
const maxLinked = 30

// class is the readable messages of one type.
type class struct {
	name     string
	messages []*sample.Message
}

// firstMessages are the messages from which the class's fields are worked out.
func (c *class) firstMessages() []*sample.Message {
	return c.messages[:min(len(c.messages), maxLinked)]
}

// shortName is the class's name without its namespace.
func (c *class) shortName() string { return c.name[strings.LastIndex(c.name, `\`)+1:] }

// paths lists the paths that the messages offer, shallowest first.
func (c *class) paths() []string {
	var paths []string
	for _, m := range c.firstMessages() {
		for _, path := range m.Paths {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// bestPath is the path that fits the most messages, or "" if none fits any. A name that suits field breaks a tie.
func (c *class) bestPath(field string, fits func(m *sample.Message, path string) bool) string {
	best := ""
	bestScore := 0
	for _, path := range c.paths() {
		score := 0
		for _, m := range c.firstMessages() {
			if m.Values[path] != "" && fits(m, path) {
				score += 2
			}
		}
		if score > 0 && nameSuits(field, path) {
			score++
		}
		if score > bestScore {
			best = path
			bestScore = score
		}
	}
	return best
}

// isConstant reports whether there are several messages, and all hold the same value at path.
func (c *class) isConstant(path string) bool {
	differs := func(m *sample.Message) bool { return m.Values[path] != c.messages[0].Values[path] }
	return len(c.messages) > 1 && !slices.ContainsFunc(c.firstMessages(), differs)
}

// guessFields goes by names alone, for when no intention confirms them. It finds an amount only if its name
// says that it is in minor units.
func (c *class) guessFields() map[string]string {
	fields := map[string]string{}
	paths := c.paths()
	for _, field := range []string{"key", "reference", "amount_minor", "currency"} {
		for _, pattern := range usualNames[field] {
			matches := func(path string) bool { return words.List{pattern}.Likeliest(spellings(path)) != "" }
			if i := slices.IndexFunc(paths, matches); i >= 0 {
				fields[field] = paths[i]
				break
			}
		}
	}
	return fields
}

// spellings are the words by which a path may be known: all of it, as in order.ref, and its last part.
func spellings(path string) []string {
	return []string{path[strings.LastIndexAny(path, `\:`)+1:], path[strings.LastIndexAny(path, `.:`)+1:]}
}

// nameSuits reports whether path has one of the usual names for field.
func nameSuits(field, path string) bool {
	if field == "match" {
		field = "reference"
	}
	return usualNames[field].Likeliest(spellings(path)) != ""
}
