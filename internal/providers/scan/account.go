package scan

import (
	"slices"
	"time"
	"unique"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers/lookalike"
)

// maxEffects bounds the objects kept for one reference.
const maxEffects = 1000

// account is what a session knows about one account.
type account struct {
	name   string
	source Source
	// searcher is nil if the source has no search, or once the provider has said that it offers none.
	searcher    Searcher
	searchWorks bool

	// places finds the entry of each reference that has been asked about.
	places  map[string]int32
	entries []entry
	// namedByID holds the objects that a dossier names by id, and that are not among those of its reference.
	namedByID map[string]dossier.Effect
	// lookAlikes holds the objects with no reference, or with nearly one that has been asked about.
	lookAlikes *lookalike.Index
	// keyOf gives the idempotency key of the objects whose key was looked for, or "". madeWith is its inverse.
	keyOf    map[string]string
	madeWith map[string][]string
	tags     tags

	// began and through are the starts of the first and the latest complete look, or 0.
	// Objects created before settled have been listed after they had time to appear.
	began, through, settled int64
	// shownUntil is the date past which a provider that lags showed nothing at the latest look, or Open.
	shownUntil int64
	// traffic counts the objects of each recent second, as last listed.
	traffic map[int64]int
}

func newAccount(name string, source Source, provider Provider) *account {
	searcher, _ := source.(Searcher)
	return &account{
		name:       name,
		source:     source,
		searcher:   searcher,
		namedByID:  map[string]dossier.Effect{},
		lookAlikes: lookalike.NewIndex(provider.LookAlikes),
		keyOf:      map[string]string{},
		madeWith:   map[string][]string{},
		shownUntil: Open,
		traffic:    map[int64]int{},
	}
}

// entry returns nil for a reference that was never asked about.
func (a *account) entry(reference string) *entry {
	if i, asked := a.places[reference]; asked {
		return &a.entries[i]
	}
	return nil
}

func (a *account) canSearch(reference string) bool {
	return a.searcher != nil && a.searcher.CanSearch(reference)
}

// entry is one reference.
type entry struct {
	objects []object
	// window holds every moment at which a try could have landed.
	window Span
	// listedFrom is the date from which all has been listed, up to account.through.
	listedFrom int64
	// covered means that the window has been listed, and that listedFrom is set.
	covered bool
	// searched means that a search has covered the time before listedFrom.
	searched bool
	// crowded means that objects were dropped, past maxEffects.
	crowded bool
}

func (e *entry) find(id string) int {
	return slices.IndexFunc(e.objects, func(o object) bool { return o.id == id })
}

func (e *entry) put(effect dossier.Effect) {
	switch i := e.find(effect.ID); {
	case i >= 0:
		e.objects[i] = pack(effect)
	case len(e.objects) < maxEffects:
		e.objects = append(e.objects, pack(effect))
	default:
		e.crowded = true
	}
}

// object is an effect in a third of the space, for sessions that hold a million.
type object struct {
	id, customer   string
	minor, created int64
	// rest holds the other fields, which most objects have in common.
	rest unique.Handle[dossier.Effect]
}

func pack(e dossier.Effect) object {
	o := object{id: e.ID, customer: e.Customer, minor: e.Amount.Minor, created: e.CreatedAt.Unix()}
	e.ID = ""
	e.Customer = ""
	e.Reference = ""
	e.Amount.Minor = 0
	e.CreatedAt = time.Time{}
	o.rest = unique.Make(e)
	return o
}

func (o object) unpack(reference string) dossier.Effect {
	e := o.rest.Value()
	e.ID = o.id
	e.Customer = o.customer
	e.Reference = reference
	e.Amount.Minor = o.minor
	e.CreatedAt = time.Unix(o.created, 0).UTC()
	return e
}

// isChangeable reports whether an object has to be read again at each look.
func isChangeable(e dossier.Effect) bool {
	return e.Evidence == dossier.Pending || e.Evidence == dossier.Unreachable || (e.Evidence == dossier.Refused && !e.Final)
}
