package preview

import (
	"cmp"
	"iter"
	"math"

	"github.com/google/btree"

	"github.com/reprise/reprise/internal/dossier"
)

// judgedCases keeps the last judgement of the dossiers that bear on others, for their neighbours' sake.
//
// Each wave of a replay asks for the open dossiers that come before its own. They are kept in order, so that the answer
// costs as much as its length, and not as much as the whole aggregate.
type judgedCases struct {
	byID map[dossier.ID]*Case
	open *btree.BTreeG[*Case]
}

func newJudgedCases() *judgedCases {
	const degree = 16
	isBefore := func(a, b *Case) bool {
		return cmp.Or(cmp.Compare(a.ID.Flow, b.ID.Flow), cmp.Compare(a.Aggregate, b.Aggregate), inSequence(a, b)) < 0
	}
	return &judgedCases{byID: map[dossier.ID]*Case{}, open: btree.NewG(degree, isBefore)}
}

// put replaces what was known of a case's dossier.
func (j *judgedCases) put(c *Case) {
	if earlier := j.byID[c.ID]; earlier != nil {
		j.open.Delete(earlier)
	}
	j.byID[c.ID] = c
	if c.Open && c.Aggregate != "" {
		j.open.ReplaceOrInsert(c)
	}
}

// openIn yields the open dossiers of an aggregate, in sequence.
func (j *judgedCases) openIn(aggregate flowAggregate) iter.Seq[*Case] {
	start := &Case{}
	start.ID.Flow = aggregate.flow
	start.Aggregate = aggregate.name
	start.Sequence = math.MinInt64
	return func(yield func(*Case) bool) {
		j.open.AscendGreaterOrEqual(start, func(c *Case) bool {
			return c.ID.Flow == aggregate.flow && c.Aggregate == aggregate.name && yield(c)
		})
	}
}
