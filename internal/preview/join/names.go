package join

import (
	"maps"
	"slices"
	"strings"
)

// Names is a set of keys, references or the like. It never holds the empty name.
type Names map[string]bool

// Add puts a name in the set.
func (n Names) Add(name string) {
	if name != "" {
		n[name] = true
	}
}

// List returns the names, in no order.
func (n Names) List() []string { return slices.Collect(maps.Keys(n)) }

// Fold drops from a key what a database may ignore: letter case, trailing blanks, and the dashes of a UUID.
func Fold(key string) string {
	key = strings.ToLower(strings.TrimRight(key, " "))
	if len(key) == 36 && strings.Count(key, "-") == 4 {
		return strings.ReplaceAll(key, "-", "")
	}
	return key
}
