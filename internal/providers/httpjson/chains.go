package httpjson

import (
	"slices"
	"sync"

	"github.com/reprise/reprise/internal/dossier"
)

// chains folds the items of one payment that have ids of their own: an authorisation, its capture and its refunds.
// They may come on any page, in any order. The zero value is empty, and safe for concurrent use.
type chains struct {
	mu sync.Mutex
	// follows gives, for an item's id, the id of the earlier one.
	follows map[string]string
	// reversed gives the status of the item that took an object's money back.
	reversed map[string]string
}

func (c *chains) note(found item) {
	if found.follows == "" || found.follows == found.ID {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.follows == nil {
		c.follows = map[string]string{}
		c.reversed = map[string]string{}
	}
	c.follows[found.ID] = found.follows
	if found.Evidence == dossier.Reversed {
		c.reversed[found.follows] = found.Status
	}
}

// fold leaves one object for each payment among these. A refund whose payment is not among them stays as it is.
func (c *chains) fold(objects []dossier.Effect) []dossier.Effect {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.follows) == 0 {
		return objects
	}
	var folded []dossier.Effect
	for _, object := range objects {
		isItsPayment := func(other dossier.Effect) bool { return other.ID == c.follows[object.ID] && other.WentThrough() }
		isItsCapture := func(other dossier.Effect) bool { return c.follows[other.ID] == object.ID && other.WentThrough() }
		switch {
		case object.Evidence == dossier.Reversed && slices.ContainsFunc(objects, isItsPayment):
			continue
		case object.Evidence == dossier.Pending && slices.ContainsFunc(objects, isItsCapture):
			continue
		case object.Evidence == dossier.Produced && c.reversed[object.ID] != "":
			object.Evidence = dossier.Reversed
			object.Status = c.reversed[object.ID]
		}
		folded = append(folded, object)
	}
	return folded
}
