package providers

import (
	"github.com/reprise/reprise/internal/dossier"
)

// Unreadable marks an object as not understood. It then fails only the dossiers that it belongs to.
func Unreadable(object dossier.Effect, cause error) dossier.Effect {
	object.Evidence = dossier.Unreachable
	object.Status = cause.Error()
	return object
}

// Objects folds the records that share an id into one object, in whatever order they come.
// The zero value is empty.
type Objects struct {
	list  []dossier.Effect
	index map[string]int
}

// Add takes in one record. An ignored record changes nothing.
func (o *Objects) Add(record dossier.Effect) {
	if record.Evidence == Ignored {
		return
	}
	if i, seen := o.index[record.ID]; seen {
		o.list[i] = Merge(o.list[i], record)
		return
	}
	if o.index == nil {
		o.index = map[string]int{}
	}
	o.index[record.ID] = len(o.list)
	o.list = append(o.list, record)
}

// List gives the objects in the order of their first records.
func (o *Objects) List() []dossier.Effect { return o.list }

// advancement orders the records of one object. One that was not understood outweighs them all.
var advancement = map[dossier.Evidence]int{
	dossier.Absent: 0, dossier.Pending: 1, dossier.Refused: 2, dossier.Produced: 3, dossier.Reversed: 4,
	dossier.Unreachable: 5,
}

// Merge makes one object of two records with the same id: the more advanced one says what became of it.
func Merge(a, b dossier.Effect) dossier.Effect {
	earlier, later := a, b
	if advancement[b.Evidence] <= advancement[a.Evidence] {
		earlier, later = b, a
	}
	switch {
	case earlier.Evidence == dossier.Refused && later.Evidence == dossier.Produced &&
		earlier.CreatedAt.After(later.CreatedAt):
		// Once money has moved, a refusal takes it back.
		later.Evidence = dossier.Reversed
		later.Status = earlier.Status
	case earlier.Evidence == dossier.Produced && later.Evidence == dossier.Reversed:
		// A refund may be of a part. The payment keeps its own amount and date.
		later.Amount = earlier.Amount
		later.CreatedAt = earlier.CreatedAt
	}
	if later.Reference == "" {
		later.Reference = earlier.Reference
	}
	return later
}
