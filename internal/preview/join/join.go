// Package join files the intentions and messages of one flow under their keys, which makes dossiers of them.
// It knows nothing of queues, providers or the journal.
package join

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
)

// MaxRows bounds the messages of one queue, and the intentions of one flow, that a command holds.
const MaxRows = 5_000_000

// TooMany is the error of a flow that is past MaxRows.
func TooMany(flow string) error {
	return fmt.Errorf(`flow %s has more than %d dossiers in this selection, which is the limit; `+
		`narrow it with --since or "where"`, flow, MaxRows)
}

// Source is the part of an intentions.Reader that a join uses.
type Source interface {
	By(ctx context.Context, column string, values []string, among intentions.Among, visit intentions.Visit) error
	Locate(ctx context.Context, keys []string) ([]intentions.Location, error)
	MayHideRows(ctx context.Context) (bool, error)
}

// Join holds some dossiers of one flow while they are built. Intentions go in first, then messages.
type Join struct {
	flow    string
	source  Source // nil in a flow with no intentions
	entries map[dossier.ID]*entry
	// scopes lists the scopes, other than "", in which a key has an intention.
	scopes  map[string][]string
	byMatch map[string][]*entry
	// wholeKeys holds the keys of which every row has been read.
	wholeKeys Names
	// reads counts the reads of intentions.
	reads int32
}

type entry struct {
	dossier.Dossier
	// read is the number of the read that last brought the intention.
	read int32
}

// New starts a join of about size dossiers. source is nil in a flow with no intentions.
func New(flow string, source Source, size int) *Join {
	return &Join{
		flow:      flow,
		source:    source,
		entries:   make(map[dossier.ID]*entry, size),
		scopes:    map[string][]string{},
		byMatch:   map[string][]*entry{},
		wholeKeys: Names{},
	}
}

// Include makes sure that there is a dossier with this id, even if no row has it.
func (j *Join) Include(id dossier.ID) { j.entry(id) }

// IncludeAndRead is Include for several ids, and reads the intentions of those that are new.
func (j *Join) IncludeAndRead(ctx context.Context, ids []dossier.ID) error {
	added := Names{}
	for _, id := range ids {
		if j.find(id.Scope, id.Key) == nil {
			j.Include(id)
			added.Add(id.Key)
		}
	}
	return j.ReadKeys(ctx, added)
}

func (j *Join) entry(id dossier.ID) *entry {
	id.Flow = j.flow
	e := j.entries[id]
	if e == nil {
		e = &entry{Dossier: dossier.Dossier{ID: id}}
		j.entries[id] = e
	}
	return e
}

// find returns the dossier of a key, or nil.
func (j *Join) find(scope, key string) *entry {
	return j.entries[dossier.ID{Flow: j.flow, Scope: scope, Key: key}]
}

// Len counts the dossiers.
func (j *Join) Len() int { return len(j.entries) }

// Dossiers yields the dossiers, in no order.
func (j *Join) Dossiers() iter.Seq[*dossier.Dossier] {
	return func(yield func(*dossier.Dossier) bool) {
		for _, e := range j.entries {
			if !yield(&e.Dossier) {
				return
			}
		}
	}
}

// Keys lists the dossiers' keys.
func (j *Join) Keys() Names {
	keys := make(Names, len(j.entries))
	for id := range j.entries {
		keys.Add(id.Key)
	}
	return keys
}

// Matches lists the "match" values of the intentions.
func (j *Join) Matches() Names {
	matches := make(Names, len(j.byMatch))
	for match := range j.byMatch {
		matches.Add(match)
	}
	return matches
}

// AddRead files the intentions that one query returned.
func (j *Join) AddRead(rows iter.Seq[*dossier.Intention]) {
	j.reads++
	for in := range rows {
		j.addIntention(in)
	}
}

// Read files the intentions whose column holds one of the values.
func (j *Join) Read(ctx context.Context, column string, values Names, among intentions.Among) error {
	if j.source == nil || len(values) == 0 {
		return nil
	}
	j.reads++
	full := false
	err := j.source.By(ctx, column, values.List(), among, func(in *dossier.Intention) {
		full = len(j.entries) >= MaxRows
		if !full {
			j.addIntention(in)
		}
	})
	if err == nil && full {
		return TooMany(j.flow)
	}
	return err
}

// ReadKeys files every intention that has one of the keys. It reads no key twice.
func (j *Join) ReadKeys(ctx context.Context, keys Names) error {
	unread := make(Names, len(keys))
	for key := range keys {
		if !j.wholeKeys[key] {
			unread.Add(key)
			j.wholeKeys.Add(key)
		}
	}
	return j.Read(ctx, "key", unread, intentions.All)
}

func (j *Join) addIntention(in *dossier.Intention) {
	id := dossier.ID{Scope: in.Scope, Key: in.Key}
	usable := in.Key != "" && dossier.Storable(in.Key) && dossier.Storable(in.Scope)
	if !usable {
		row := fmt.Sprintf("intention#%.100s@%d", in.Reference, in.CreatedAt.UnixMicro())
		id = dossier.ID{Row: dossier.CleanError(row)}
	}
	e := j.entry(id)
	if e.Intention == nil && in.Scope != "" {
		j.scopes[in.Key] = append(j.scopes[in.Key], in.Scope)
	}
	// Reads overlap, so only a second row within one read, or a row of another date, is a duplicate.
	if e.Intention != nil && (e.read == j.reads || !e.Intention.CreatedAt.Equal(in.CreatedAt)) {
		e.Invalid = "several intentions have this key; add a unique constraint on it"
		if in.State.Final() {
			return // the unfinished row keeps the dossier open
		}
	}
	if !usable {
		e.Invalid = "the intention has no usable key"
	}
	if in.Match != "" && !slices.Contains(j.byMatch[in.Match], e) {
		j.byMatch[in.Match] = append(j.byMatch[in.Match], e)
	}
	e.Intention = in
	e.read = j.reads
}

// distrust records the first reason why a dossier's records cannot be trusted.
func (e *entry) distrust(why string) { e.Invalid = cmp.Or(e.Invalid, why) }
