package join

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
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

// Fold drops from a key what a database may ignore: letter case, accents, trailing blanks, the dashes of a UUID,
// and the leading zeros of a number. Keys that fold alike are not always equal; they are only kept together.
func Fold(key string) string {
	key = withoutDashes(strings.ToLower(strings.TrimRight(key, " ")))
	if strings.ContainsFunc(key, func(r rune) bool { return r > unicode.MaxASCII }) {
		key = strings.Map(dropAccent, norm.NFD.String(key))
	}
	if strings.HasPrefix(key, "0") && strings.Trim(key, "0123456789") == "" {
		return cmp.Or(strings.TrimLeft(key, "0"), "0")
	}
	return key
}

func dropAccent(r rune) rune {
	if unicode.Is(unicode.Mn, r) {
		return -1
	}
	return r
}

const uuidDigits = 32

func withoutDashes(key string) string {
	if len(key) == uuidDigits+4 && strings.Count(key, "-") == 4 {
		return strings.ReplaceAll(key, "-", "")
	}
	return key
}

// otherSpellings lists what an application commonly makes of a key before it stores it.
func otherSpellings(key string) []string {
	trimmed := strings.TrimRight(key, " ")
	forms := []string{trimmed, withoutDashes(trimmed)}
	if len(trimmed) == uuidDigits {
		parts := []string{trimmed[:8], trimmed[8:12], trimmed[12:16], trimmed[16:20], trimmed[20:]}
		forms = append(forms, strings.Join(parts, "-"))
	}
	var others []string
	for _, form := range forms {
		for _, spelling := range [...]string{form, strings.ToLower(form), strings.ToUpper(form)} {
			if spelling != key && utf8.ValidString(spelling) && !slices.Contains(others, spelling) {
				others = append(others, spelling)
			}
		}
	}
	return others
}
