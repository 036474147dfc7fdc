package queues

import (
	"slices"
	"strings"
)

// everyItem is the step of a path that stands for each member of a list, as in "items.*.key".
const everyItem = "*"

// ItemsPath gives the path of the list whose members a path is about, and whether it has a "*".
func ItemsPath(path string) (list string, found bool) {
	if !strings.Contains(path, everyItem) {
		return "", false
	}
	steps := strings.Split(path, ".")
	at := slices.Index(steps, everyItem)
	return strings.Join(steps[:max(at, 0)], "."), at >= 0
}

// ForItem is a path with the name of one item in place of its "*", if it has one.
func ForItem(path, item string) string {
	if !strings.Contains(path, everyItem) {
		return path
	}
	steps := strings.Split(path, ".")
	if at := slices.Index(steps, everyItem); at >= 0 {
		steps[at] = item
	}
	return strings.Join(steps, ".")
}

// FirstItem is a path for the payload's first item, or the path itself when it has no "*".
func FirstItem(payload Payload, path string) string {
	list, found := ItemsPath(path)
	if !found {
		return path
	}
	if items := payload.Members(list); len(items) > 0 {
		return ForItem(path, items[0])
	}
	return path
}

// Covers reports whether a configured path names a value of a payload, for some item.
func Covers(path, actual string) bool {
	if _, found := ItemsPath(path); !found {
		return path == actual
	}
	return slices.EqualFunc(strings.Split(path, "."), strings.Split(actual, "."), func(step, name string) bool {
		return step == everyItem || step == name
	})
}
