package reconcile

import (
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/preview"
)

// bulk is the usual part of a large reconciliation: changes that only write to the database, each to a dossier that
// bears on no other. A change takes some kilobytes, but follows from its case alone. So only the case's place in a
// packed list is kept, and the change is made again when its wave comes.
type bulk struct {
	cases  *preview.CaseList
	places []int32
}

func (b bulk) change(place int32) change.Change {
	ch, _, _ := localChange(b.cases.At(int(place)))
	return ch
}

// ChooseAmong is Choose for a list that may be very long.
func ChooseAmong(cases *preview.CaseList, named []string) Work {
	work := Work{bulk: bulk{cases: cases}}
	for i := range cases.Len() {
		one := Choose([]*preview.Case{cases.At(i)}, named)
		work.Left = append(work.Left, one.Left...)
		for _, ch := range one.Changes {
			if ch.Case.IsTied() || callsFinish(ch) {
				work.Changes = append(work.Changes, ch)
			} else {
				work.bulk.places = append(work.bulk.places, int32(i))
			}
		}
	}
	sortBySequence(work.Changes)
	return work
}
