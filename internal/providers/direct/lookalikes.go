package direct

import (
	"cmp"
	"context"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers/lookalike"
)

// doubt is a dossier with no effect, whose own search has brought other objects.
type doubt struct {
	query   *lookalike.Query
	finding *finding
}

// addLookAlikes weighs the objects that came with each answer. A loose filter brings those with nearly the
// reference. One with no reference is never seen by a provider that is only asked by reference.
func (l *look) addLookAlikes(ctx context.Context, findings []finding) {
	doubts := map[string][]doubt{}
	for i, q := range l.questions.All {
		f := &findings[i]
		if f.err != nil || len(f.others) == 0 || f.showsMoney() {
			continue
		}
		cameWithAnswer := func(object *dossier.Effect) bool {
			return slices.ContainsFunc(f.others, func(other dossier.Effect) bool { return other.ID == object.ID })
		}
		query := &lookalike.Query{Question: q, Listed: cameWithAnswer}
		doubts[q.Account] = append(doubts[q.Account], doubt{query: query, finding: f})
	}
	for account, ofAccount := range doubts {
		if err := l.weigh(ctx, account, ofAccount); err != nil {
			for _, d := range ofAccount {
				d.finding.err = cmp.Or(d.finding.err, err)
			}
		}
	}
}

func (l *look) weigh(ctx context.Context, account string, doubts []doubt) error {
	index := lookalike.NewIndex(lookalike.Rules{})
	var queries []*lookalike.Query
	for _, d := range doubts {
		index.Want(d.query.Reference)
		queries = append(queries, d.query)
	}
	for _, d := range doubts {
		for _, object := range d.finding.others {
			if object.Evidence == dossier.Absent {
				continue
			}
			if err := index.Add(lookalike.Object{Effect: object}); err != nil {
				return err
			}
		}
	}
	if err := index.Account(ctx, l.questions.Owners, account, slices.Values(queries)); err != nil {
		return err
	}
	for _, d := range doubts {
		index.Answer(d.query, &d.finding.Answer)
	}
	return nil
}
