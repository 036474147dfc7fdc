package lookalike

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// MaxObjects bounds an index, at about 200 MiB.
const MaxObjects = 500_000

// ErrTooMany is the failure of a look-up that has filled its index.
var ErrTooMany = fmt.Errorf(
	`more than %d objects carry no reference or nearly one; set "only" or "except", or select fewer dossiers`, MaxObjects)

// Index holds the objects of one account that may be look-alikes. One goroutine uses it at a time.
type Index struct {
	rules   Rules
	objects map[string]*held
	// near finds objects by their text, and unnamed those with no reference by amount and date.
	near    nearIndex
	unnamed unnamedIndex
}

// held is an object in the index.
type held struct {
	Object
	// replaced is set once a later reading of the object has taken this one's place.
	replaced bool
	// owner is nil until the application accounts for the object.
	owner *providers.Owner
}

// NewIndex starts empty.
func NewIndex(rules Rules) *Index {
	return &Index{rules: rules, objects: map[string]*held{}, near: newNearIndex(rules), unnamed: newUnnamedIndex()}
}

// Want makes the index keep, from now on, the objects that have nearly this reference.
func (x *Index) Want(reference string) { x.near.want(reference) }

// Add keeps an object if it has no reference, or nearly a wanted one. It replaces an earlier reading with the same id.
func (x *Index) Add(o Object) error {
	if earlier := x.objects[o.ID]; earlier != nil && earlier.Object == o {
		return nil
	}
	x.Remove(o.ID)
	if o.Placement == dossier.LeftOut || (o.Evidence == dossier.Refused && o.Final) {
		return nil
	}
	unnamed := isBlank(o.Reference)
	keys := x.near.keysOf(o.text())
	if !unnamed && len(keys) == 0 {
		return nil
	}
	if len(x.objects) >= MaxObjects {
		return ErrTooMany
	}
	object := &held{Object: o}
	x.objects[o.ID] = object
	x.near.add(object, keys)
	if unnamed {
		x.unnamed.add(object)
	}
	return nil
}

// Remove forgets an object, which has turned out to be some dossier's effect.
func (x *Index) Remove(id string) {
	if earlier := x.objects[id]; earlier != nil {
		earlier.replaced = true
		delete(x.objects, id)
	}
}

// Holds reports whether the index has kept the object with this id.
func (x *Index) Holds(id string) bool { return x.objects[id] != nil }

// IsEmpty reports whether no query can have a look-alike.
func (x *Index) IsEmpty() bool { return len(x.objects) == 0 }

// candidates yields, perhaps more than once, the objects that may resemble a query and that nobody else owns.
func (x *Index) candidates(q *Query) iter.Seq[*held] {
	return func(yield func(*held) bool) {
		if x.IsEmpty() {
			return
		}
		open := func(o *held) bool {
			owned := o.owner != nil && o.owner.GaveUpOn != q.Reference
			return o.replaced || owned || yield(o)
		}
		if x.near.find(q.Reference, open) {
			x.unnamed.find(q.Amount, x.rules.period(q), open)
		}
	}
}

// Account asks the application about the objects that resemble one of the queries. Those that it accounts for
// are look-alikes no more. The others are asked about again next time, since an id may have been stored by then.
func (x *Index) Account(ctx context.Context, owners providers.Owners, account string, queries iter.Seq[*Query]) error {
	if owners == nil {
		return nil
	}
	var objects []*dossier.Effect
	for _, o := range x.resembling(queries) {
		effect := &o.Effect
		if o.Placement == dossier.Unmarked {
			// It may be another shop's, so its reference does not make it any intention's.
			effect = new(o.Effect)
			effect.Reference = ""
		}
		objects = append(objects, effect)
	}
	if len(objects) == 0 {
		return nil
	}
	owned, err := owners(ctx, account, objects)
	if err != nil {
		return fmt.Errorf("the application's records could not be compared with the provider's objects: %w", err)
	}
	for id, owner := range owned {
		if o := x.objects[id]; o != nil {
			o.owner = &owner
		}
	}
	return nil
}

// Suspects lists, once each, the objects that resemble one of the queries and that nobody accounts for. Those that
// hold no money yet are among them: a provider that remembers objects must read these again.
func (x *Index) Suspects(queries iter.Seq[*Query]) []*dossier.Effect {
	var suspects []*dossier.Effect
	for _, o := range x.resembling(queries) {
		suspects = append(suspects, &o.Effect)
	}
	return suspects
}

func (x *Index) resembling(queries iter.Seq[*Query]) []*held {
	if x.IsEmpty() {
		return nil
	}
	var found []*held
	taken := map[*held]bool{}
	for q := range queries {
		for o := range x.candidates(q) {
			if !taken[o] && x.rules.Resemblance(q, &o.Object) != "" {
				taken[o] = true
				found = append(found, o)
			}
		}
	}
	return found
}

// LookAlike returns the object with this id if it is one of the query's look-alikes, and else nil.
func (x *Index) LookAlike(q *Query, id string) *dossier.Effect {
	for o := range x.candidates(q) {
		if o.ID == id && o.HoldsMoney() && x.rules.Resemblance(q, &o.Object) != "" {
			return &o.Effect
		}
	}
	return nil
}

// Answer puts the query's look-alikes in its answer.
func (x *Index) Answer(q *Query, answer *dossier.Answer) {
	for o := range x.candidates(q) {
		named := func(other dossier.LookAlike) bool { return other.ID == o.ID }
		if !o.HoldsMoney() || slices.ContainsFunc(answer.LookAlikes, named) {
			continue
		}
		resemblance := x.rules.Resemblance(q, &o.Object)
		if resemblance == "" {
			continue
		}
		if len(answer.LookAlikes) >= dossier.MaxLookAlikes {
			answer.MoreLookAlikes = true
			break
		}
		answer.LookAlikes = append(answer.LookAlikes, dossier.LookAlike{Effect: &o.Effect, Resemblance: resemblance})
	}
	slices.SortFunc(answer.LookAlikes, func(a, b dossier.LookAlike) int { return oldestFirst(a.Effect, b.Effect) })
}

func oldestFirst(a, b *dossier.Effect) int {
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
}

// Wants reports whether Add might keep an object with this reference and label. It lets a reader of
// a million rows pass over the others without building them.
func (x *Index) Wants(reference, label string) bool {
	o := Object{Label: label}
	o.Reference = reference
	return isBlank(reference) || len(x.near.keysOf(o.text())) > 0
}
