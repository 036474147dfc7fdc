package dossier

import (
	"strings"
	"unicode/utf8"
)

const (
	// MaxNameBytes bounds keys, scopes and references. Providers stop at 255.
	MaxNameBytes = 1000
	// MaxErrorBytes bounds what is kept of one error.
	MaxErrorBytes = 2000
)

// Storable reports whether a key, scope or reference can be queried and journalled as it is.
func Storable(name string) bool {
	return len(name) <= MaxNameBytes && utf8.ValidString(name) && !strings.Contains(name, "\x00")
}

// CleanError bounds an error's text and makes it valid for PostgreSQL.
func CleanError(text string) string {
	text = text[:min(len(text), MaxErrorBytes)]
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// Excerpt is CleanError, but keeps the first passage that matters even when it lies far down a stack trace.
func Excerpt(text string, matters func(string) bool) string {
	const passage, gap = MaxErrorBytes / 4, " … "
	start := CleanError(text)
	if len(text) <= MaxErrorBytes {
		return start
	}
	if matters != nil && matters(text) && !matters(start) {
		for from := MaxErrorBytes - passage/2; from < len(text); from += passage / 2 {
			if found := text[from:min(from+passage, len(text))]; matters(found) {
				return CleanError(text[:MaxErrorBytes-passage-len(gap)] + gap + found)
			}
		}
	}
	return strings.Clone(start)
}
