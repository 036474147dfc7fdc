package preview

import (
	"maps"
	"slices"
	"strings"
)

// ErrorCount is how many dossiers last failed with one error.
type ErrorCount struct {
	Error string `json:"error"`
	Count int    `json:"count"`
}

// ErrorTally counts last errors. Those that differ only in their dossier's key or reference count as one.
type ErrorTally map[string]int

// Add counts one case.
func (t ErrorTally) Add(c *Case) { t.AddError(c, c.LastError()) }

// AddError counts one case under an error that it once had.
func (t ErrorTally) AddError(c *Case, text string) {
	if text != "" {
		t[generalise(generalise(text, c.Key, "<key>"), c.Reference, "<reference>")]++
	}
}

// Commonest lists up to limit errors.
func (t ErrorTally) Commonest(limit int) []ErrorCount {
	common := []ErrorCount{}
	for _, text := range slices.Sorted(maps.Keys(t)) {
		common = append(common, ErrorCount{text, t[text]})
	}
	slices.SortStableFunc(common, func(a, b ErrorCount) int { return b.Count - a.Count })
	return common[:min(limit, len(common))]
}

// generalise leaves very short names alone: they would match ordinary words.
func generalise(text, name, placeholder string) string {
	if len(name) < 5 {
		return text
	}
	return strings.ReplaceAll(text, name, placeholder)
}
