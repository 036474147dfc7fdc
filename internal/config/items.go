package config

import (
	"maps"
	"slices"
	"strings"
)

// checkItems refuses paths with a "*" that do not all go through the one list that the key goes through.
func checkItems(q Queue) error {
	keyList, _ := listOf(q.Fields["key"])
	for _, name := range slices.Sorted(maps.Keys(q.Fields)) {
		list, stars := listOf(q.Fields[name])
		at := q.Source.At("fields", name)
		switch {
		case stars == 0:
		case stars > 1:
			return at.Fault(`a path takes one "*" at most`, "give a list inside a list a flow or a message of its own")
		case list != keyList:
			return at.Fault(`"*" must stand for the items of the list that "key" goes through`,
				`write the key as in "items.*.key", and this field as in "items.*.amount"`)
		}
	}
	return nil
}

// listOf gives a path up to its first "*", with that step, and how many steps are one.
func listOf(path string) (list string, stars int) {
	steps := strings.Split(path, ".")
	for i, step := range slices.Backward(steps) {
		if step == "*" {
			stars++
			list = strings.Join(steps[:i+1], ".")
		}
	}
	return list, stars
}
