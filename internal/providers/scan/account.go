package scan

import (
	"slices"
	"time"
	"unique"

	"github.com/reprise/reprise/internal/dossier"
)

// maxEffects bounds the objects kept for one reference.
const maxEffects = 1000

// account is what a session knows about one account.
type account struct {
	source Source
	// index finds the entry of each reference that has been asked about. Other objects are not kept.
	index   map[string]int32
	entries []entry
	// strays are objects that a dossier names by id although they do not carry its reference.
	strays map[string]dossier.Effect

	// scanned and carried say whether any object was seen, and any with a reference.
	scanned, carried bool
	noSearch         bool

	// began and through are the starts of the first and the latest complete look, or 0.
	// Objects created before settled have been listed after they had time to appear.
	began, through, settled int64
	// traffic counts the objects of each recent second, as last listed.
	traffic map[int64]int
}

// entry is one reference.
type entry struct {
	objects []object
	// window holds every moment at which a try could have landed.
	window Span
	// covered means that the window and the time since, up to account.through, have been read.
	covered bool
	// searched means that a search has looked for it, whatever its date.
	searched bool
	// crowded means that objects were dropped, past maxEffects.
	crowded bool
}

// object is an effect in a third of the space, for sessions that hold a million.
type object struct {
	id             string
	minor, created int64
	shape          unique.Handle[shape]
}

type shape struct {
	evidence         dossier.Evidence
	status, currency string
	known, final     bool
}

func pack(e dossier.Effect) object {
	common := shape{evidence: e.Evidence, status: e.Status, currency: e.Amount.Currency, known: e.Amount.Known, final: e.Final}
	return object{id: e.ID, minor: e.Amount.Minor, created: e.CreatedAt.Unix(), shape: unique.Make(common)}
}

func (o object) unpack(reference string) dossier.Effect {
	s := o.shape.Value()
	return dossier.Effect{
		ID: o.id, Evidence: s.evidence, Status: s.status, Reference: reference, Final: s.final,
		Amount: dossier.Money{Minor: o.minor, Currency: s.currency, Known: s.known}, CreatedAt: time.Unix(o.created, 0).UTC(),
	}
}

// unsettled reports whether an object has to be read again at each look.
func (o object) unsettled() bool {
	s := o.shape.Value()
	return s.evidence == dossier.Pending || s.evidence == dossier.Unreachable || (s.evidence == dossier.Refused && !s.final)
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

// entry returns nil for a reference that was never asked about.
func (a *account) entry(reference string) *entry {
	if i, asked := a.index[reference]; asked {
		return &a.entries[i]
	}
	return nil
}
