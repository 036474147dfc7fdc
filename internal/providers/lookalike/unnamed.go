package lookalike

import (
	"slices"
	"sort"

	"github.com/reprise/reprise/internal/dossier"
)

// unnamedIndex finds the objects that carry no reference, by amount and date.
type unnamedIndex struct {
	byAmount map[int64]*timeline
	// unpriced holds those whose amount is not known, and all serves the dossiers whose own is not.
	unpriced, all timeline
}

func newUnnamedIndex() unnamedIndex { return unnamedIndex{byAmount: map[int64]*timeline{}} }

func (u *unnamedIndex) add(o *held) {
	u.all.add(o)
	if !o.Amount.Known {
		u.unpriced.add(o)
		return
	}
	if u.byAmount[o.Amount.Minor] == nil {
		u.byAmount[o.Amount.Minor] = &timeline{}
	}
	u.byAmount[o.Amount.Minor].add(o)
}

// find visits the objects that may be of this amount and period, until visit returns false.
func (u *unnamedIndex) find(amount dossier.Money, period dossier.Period, visit func(*held) bool) {
	if !amount.Known {
		u.all.find(period, visit)
		return
	}
	if same := u.byAmount[amount.Minor]; same == nil || same.find(period, visit) {
		u.unpriced.find(period, visit)
	}
}

// timeline is objects by date. It is sorted when read, so that adding stays linear.
type timeline struct {
	dated, undated []*held
	unsorted       bool
}

func (t *timeline) add(o *held) {
	if o.CreatedAt.IsZero() {
		t.undated = append(t.undated, o)
		return
	}
	t.dated = append(t.dated, o)
	t.unsorted = true
}

// find visits the objects of a period, and those with no date. It reports whether it finished.
func (t *timeline) find(period dossier.Period, visit func(*held) bool) bool {
	if t.unsorted {
		slices.SortFunc(t.dated, func(a, b *held) int { return oldestFirst(&a.Effect, &b.Effect) })
		t.unsorted = false
	}
	objects := t.dated
	objects = objects[sort.Search(len(objects), func(i int) bool { return objects[i].CreatedAt.Unix() >= period.From.Unix() }):]
	if !period.To.IsZero() {
		objects = objects[:sort.Search(len(objects), func(i int) bool { return objects[i].CreatedAt.After(period.To) })]
	}
	return visitAll(objects, visit) && visitAll(t.undated, visit)
}
