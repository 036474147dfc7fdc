// Package words recognises the names that people usually give to tables, columns and states.
package words

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Plain drops letter case, accents and separators: "Échec_Final" and "echecFinal" are one word.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

// List is the usual names of one thing, the likeliest first. Each pattern matches a whole Plain word.
type List []*regexp.Regexp

// Compile reads patterns that are parted by spaces or line breaks.
func Compile(patterns string) List {
	var list List
	for pattern := range strings.FieldsSeq(patterns) {
		list = append(list, regexp.MustCompile("^(?:"+pattern+")$"))
	}
	return list
}

// Likeliest returns the one of names that matches the earliest pattern, or "".
func (l List) Likeliest(names []string) string {
	for _, pattern := range l {
		for _, name := range names {
			if pattern.MatchString(Plain(name)) {
				return name
			}
		}
	}
	return ""
}

// Match reports whether name matches any pattern.
func (l List) Match(name string) bool {
	return l.Likeliest([]string{name}) != ""
}
