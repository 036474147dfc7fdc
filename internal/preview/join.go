package preview

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
)

// set is a set of names that ignores the empty one.
type set map[string]bool

func (s set) add(name string) {
	if name != "" {
		s[name] = true
	}
}

func (s set) list() []string { return slices.Collect(maps.Keys(s)) }

// join builds the dossiers of one flow from its sources.
type join struct {
	view  *View
	flow  *Flow
	cases map[dossier.ID]*Case
	// scopes lists the scopes in which a key has an intention, where they are not "".
	scopes  map[string][]string
	byMatch map[string][]*Case
	// read numbers the reads of intentions.
	read     int32
	overflow bool
}

func (v *View) join(flow *Flow, size int) *join {
	return &join{view: v, flow: flow, cases: make(map[dossier.ID]*Case, size), scopes: map[string][]string{}, byMatch: map[string][]*Case{}}
}

func (j *join) at(id dossier.ID) *Case {
	id.Flow = j.flow.Name
	c := j.cases[id]
	if c == nil {
		c = &Case{Dossier: dossier.Dossier{ID: id}, Flow: j.flow}
		j.cases[id] = c
	}
	return c
}

// take files an intention under its key. Reads may overlap, so only a second row within one read,
// or a row of another date, is a duplicate.
func (j *join) take(in *dossier.Intention) {
	j.overflow = len(j.cases) >= MaxRows
	if j.overflow {
		return
	}
	id := dossier.ID{Scope: in.Scope, Key: in.Key}
	usable := in.Key != "" && dossier.Storable(in.Key) && dossier.Storable(in.Scope)
	if !usable {
		id = dossier.ID{Row: dossier.CleanError(fmt.Sprintf("intention#%.100s@%d", in.Reference, in.CreatedAt.UnixMicro()))}
	}
	c := j.at(id)
	switch {
	case c.Intention == nil && in.Scope != "":
		j.scopes[in.Key] = append(j.scopes[in.Key], in.Scope)
	case c.Intention != nil && (c.read == j.read || !c.Intention.CreatedAt.Equal(in.CreatedAt)):
		c.Invalid = "several intentions have this key; add a unique constraint on it"
		if in.State.Final() {
			return
		}
	}
	if !usable {
		c.Invalid = "the intention has no usable key"
	}
	if in.Match != "" && !slices.Contains(j.byMatch[in.Match], c) {
		j.byMatch[in.Match] = append(j.byMatch[in.Match], c)
	}
	c.Intention = in
	c.read = j.read
}

// fetch runs one read of the flow's intentions, if it has any.
func (j *join) fetch(read func(*intentions.Reader) error) error {
	if j.flow.Records == nil {
		return nil
	}
	j.read++
	if err := read(j.flow.Records); err != nil {
		return err
	}
	if j.overflow {
		return tooMany(j.flow)
	}
	return nil
}

func (j *join) fetchBy(ctx context.Context, column string, values set, among intentions.Among) error {
	if len(values) == 0 {
		return nil
	}
	return j.fetch(func(r *intentions.Reader) error { return r.By(ctx, column, values.list(), among, j.take) })
}

// link reads the intentions that the records point to, then files each record in its dossier.
// keys are further keys to read.
func (j *join) link(ctx context.Context, records []*record, keys set) error {
	matches := set{}
	for _, r := range records {
		keys.add(r.key)
		if r.key == "" {
			matches.add(r.match)
		}
	}
	if err := j.fetchBy(ctx, "match", matches, intentions.All); err != nil {
		return err
	}
	unread := set{}
	for key := range keys {
		// Where there are scopes, a closed row of another scope may have the key too.
		if c := j.cases[dossier.ID{Flow: j.flow.Name, Key: key}]; c == nil || c.Intention == nil || len(j.scopes) > 0 {
			unread.add(key)
		}
	}
	if err := j.fetchBy(ctx, "key", unread, intentions.All); err != nil {
		return err
	}
	twinOf := j.twins()
	for _, r := range records {
		if r.Place != dossier.InFailureQueue {
			for _, c := range j.owners(r) {
				c.Live = append(c.Live, &r.Message)
				if twin := twinOf(c); twin != nil {
					twin.Live = append(twin.Live, &r.Message)
				}
			}
			continue
		}
		c := j.file(r)
		if twin := twinOf(c); twin != nil {
			c.Invalid = cmp.Or(c.Invalid, "its key differs only in letter case, dashes or blanks from intention "+twin.Key)
		}
	}
	return nil
}

// fold drops from a key what a database may ignore: letter case, trailing blanks, and the dashes of a UUID.
func fold(key string) string {
	key = strings.ToLower(strings.TrimRight(key, " "))
	if len(key) == 36 && strings.Count(key, "-") == 4 {
		return strings.ReplaceAll(key, "-", "")
	}
	return key
}

// twins gives the way to find, for a dossier with no intention, one that has it under another spelling of the key.
func (j *join) twins() func(*Case) *Case {
	var folded map[string]*Case
	return func(c *Case) *Case {
		if c.Intention != nil || c.Key == "" {
			return nil
		}
		if folded == nil {
			folded = map[string]*Case{}
			for id, other := range j.cases {
				if other.Intention != nil {
					folded[fold(id.Key)] = other
				}
			}
		}
		if twin := folded[fold(c.Key)]; twin != nil && twin.Key != c.Key {
			return twin
		}
		return nil
	}
}

// owners lists the dossiers that a record can belong to. A field that is not mapped takes the intention's value.
func (j *join) owners(r *record) []*Case {
	if r.key == "" {
		return slices.DeleteFunc(slices.Clone(j.byMatch[r.match]), func(c *Case) bool { return r.scope != "" && c.Scope != r.scope })
	}
	if r.scope != "" || len(j.scopes[r.key]) == 0 {
		return []*Case{j.at(dossier.ID{Scope: r.scope, Key: r.key})}
	}
	var owners []*Case
	for _, scope := range append([]string{""}, j.scopes[r.key]...) {
		if c := j.cases[dossier.ID{Flow: j.flow.Name, Scope: scope, Key: r.key}]; c != nil && c.Intention != nil {
			owners = append(owners, c)
		}
	}
	return owners
}

// file puts a failed message in its one dossier, or else in a dossier of its own.
func (j *join) file(r *record) *Case {
	owners := j.owners(r)
	invalid := r.invalid
	if len(owners) != 1 {
		switch {
		case r.key != "":
			invalid = cmp.Or(invalid, fmt.Sprintf(`key %s has intentions in %d scopes; map "scope" in the queue's fields`, r.key, len(owners)))
		case r.match != "":
			invalid = cmp.Or(invalid, fmt.Sprintf("match %q equals that of %d intentions instead of exactly one", r.match, len(owners)))
		}
		owners = []*Case{j.at(dossier.ID{Row: r.Row()})}
	}
	c := owners[0]
	message := &r.Message
	if r.decimal != "" {
		priced := r.Message
		currency := r.Amount.Currency
		if currency == "" && c.Intention != nil {
			currency = c.Intention.Amount.Currency
		}
		var err error
		priced.Amount, err = dossier.ParseDecimal(r.decimal, currency)
		if err != nil {
			invalid = cmp.Or(invalid, "the message's "+err.Error())
		}
		message = &priced
	}
	c.Failed = append(c.Failed, message)
	c.Invalid = cmp.Or(c.Invalid, invalid)
	return c
}
