package preview

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
)

// Groups totals cases by flow and verdict: classes in their order, then what is waiting.
func Groups(cases []*Case) []audit.Group {
	type verdict struct {
		flow    string
		class   dossier.Class
		code    dossier.Code
		waiting bool
	}
	totals := map[verdict]*dossier.Totals{}
	for _, c := range cases {
		key := verdict{c.Flow, c.Verdict.Class, c.Verdict.Code, c.Verdict.Waiting()}
		if totals[key] == nil {
			totals[key] = &dossier.Totals{}
		}
		totals[key].Add(c.Amount)
	}
	groups := []audit.Group{}
	for key, total := range totals {
		groups = append(groups, audit.Group{Flow: key.flow, Class: key.class, Code: key.code, Waiting: key.waiting,
			Count: total.Count, Amounts: total.Decimals()})
	}
	slices.SortFunc(groups, CompareGroups)
	return groups
}

// CompareGroups gives the order in which reports show groups.
func CompareGroups(a, b audit.Group) int {
	rank := func(g audit.Group) int {
		if g.Waiting {
			return len(dossier.Classes)
		}
		return slices.Index(dossier.Classes, g.Class)
	}
	return cmp.Or(cmp.Compare(a.Flow, b.Flow), rank(a)-rank(b), classify.Rank(a.Code)-classify.Rank(b.Code))
}

// Total counts cases and sums their money.
func Total(cases []*Case) dossier.Totals {
	var total dossier.Totals
	for _, c := range cases {
		total.Add(c.Amount)
	}
	return total
}

// Filter returns the cases that keep accepts.
func Filter(cases []*Case, keep func(*Case) bool) []*Case {
	var kept []*Case
	for _, c := range cases {
		if keep(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// Unreachable reports whether the case's look-up failed.
func (c *Case) Unreachable() bool { return c.Verdict.Code == dossier.ProviderUnreachable }

// Is reports whether the case is open and of this class.
func (c *Case) Is(class dossier.Class) bool { return c.Open && c.Verdict.Class == class }

// NeedsPerson reports whether neither a command nor time will settle the case.
func (c *Case) NeedsPerson() bool {
	return c.Is(dossier.ToFix) || c.Is(dossier.ToArbitrate) && !c.Verdict.Waiting()
}

// ErrorCount is how many dossiers last failed with one error.
type ErrorCount struct {
	Error string `json:"error"`
	Count int    `json:"count"`
}

// CommonErrors lists up to limit of the commonest last errors. Errors that differ only in their
// dossier's key or reference count as one.
func CommonErrors(cases []*Case, limit int) []ErrorCount {
	counts := map[string]int{}
	for _, c := range cases {
		if text := c.LastError(); text != "" {
			counts[generalise(generalise(text, c.Key, "<key>"), c.Reference, "<reference>")]++
		}
	}
	common := []ErrorCount{}
	for _, text := range slices.Sorted(maps.Keys(counts)) {
		common = append(common, ErrorCount{text, counts[text]})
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
