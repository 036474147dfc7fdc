package preview

import (
	"cmp"
	"slices"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
)

// GroupTally totals cases by flow and verdict.
type GroupTally map[group]*dossier.Totals

type group struct {
	flow    string
	class   dossier.Class
	code    dossier.Code
	waiting bool
}

// Add counts one case.
func (t GroupTally) Add(c *Case) {
	key := group{c.ID.Flow, c.Verdict.Class, c.Verdict.Code, c.Verdict.Waiting()}
	if t[key] == nil {
		t[key] = &dossier.Totals{}
	}
	t[key].Add(c.Amount)
}

// Groups is the tally of these cases.
func Groups(cases []*Case) []audit.Group {
	tally := GroupTally{}
	for _, c := range cases {
		tally.Add(c)
	}
	return tally.Groups()
}

// Groups lists the classes in their order, then what is waiting.
func (t GroupTally) Groups() []audit.Group {
	groups := []audit.Group{}
	for key, total := range t {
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
