package providers

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
)

// Filter is the "only" and "except" settings of a provider, for an account that others use too. Each maps a path,
// or a column heading, to its values. Values are compared without letter case or outer spaces.
type Filter struct {
	// Only keeps the objects that have one of the values at every path.
	Only map[string]config.Strings `yaml:"only"`
	// Except leaves out the objects that have one of the values at any path.
	Except map[string]config.Strings `yaml:"except"`
}

// IsZero reports whether the filter keeps everything.
func (f Filter) IsZero() bool { return len(f.Only) == 0 && len(f.Except) == 0 }

// Paths lists every path that the filter reads.
func (f Filter) Paths() []string {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(f.Only)), maps.Keys(f.Except))
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Check refuses an empty value, which is often a variable that is not set. The settings stand in block.
func (f Filter) Check(block config.Block) error {
	if err := checkValues(block, "only", f.Only); err != nil {
		return err
	}
	return checkValues(block, "except", f.Except)
}

func checkValues(block config.Block, key string, setting map[string]config.Strings) error {
	isBlank := func(text string) bool { return Fold(text) == "" }
	for _, path := range slices.Sorted(maps.Keys(setting)) {
		if isBlank(path) || len(setting[path]) == 0 || slices.ContainsFunc(setting[path], isBlank) {
			return block.At(key, path).Errorf(
				`%q needs a value or a list for %q, none of them empty, as in %[1]s: {metadata.site: shop}`, key, path)
		}
	}
	return nil
}

// Place judges one object. valueAt gives its value at a path, or "" where it has none.
func (f Filter) Place(valueAt func(path string) string) dossier.Placement {
	for path, values := range f.Except {
		if isAmong(valueAt(path), values) {
			return dossier.LeftOut
		}
	}
	placement := dossier.Kept
	for path, values := range f.Only {
		switch value := valueAt(path); {
		case Fold(value) == "":
			placement = dossier.Unmarked
		case !isAmong(value, values):
			return dossier.LeftOut
		}
	}
	return placement
}

func isAmong(value string, values []string) bool {
	value = Fold(value)
	return slices.ContainsFunc(values, func(listed string) bool { return Fold(listed) == value })
}

// PlaceJSON judges an object whose paths are keys joined by dots.
func (f Filter) PlaceJSON(object []byte) dossier.Placement {
	if f.IsZero() {
		return dossier.Kept
	}
	parsed := gjson.ParseBytes(object)
	return f.Place(func(path string) string { return TextAt(parsed, path) })
}

// TextAt reads the string, number or boolean at a path. A key may itself hold dots.
func TextAt(value gjson.Result, path string) string {
	// Some integrations encode their metadata before the provider's SDK encodes it again.
	if value.Type == gjson.String && gjson.Valid(value.Str) {
		value = gjson.Parse(value.Str)
	}
	switch whole := value.Get(gjson.Escape(path)); whole.Type {
	case gjson.String:
		return whole.Str
	case gjson.Number, gjson.True, gjson.False:
		return whole.Raw
	}
	first, rest, nested := strings.Cut(path, ".")
	if !nested {
		return ""
	}
	return TextAt(value.Get(gjson.Escape(first)), rest)
}
