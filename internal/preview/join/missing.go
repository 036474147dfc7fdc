package join

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
)

// A key that no intention has, byte for byte, may still have a row. This file looks for it before the row is taken
// to be missing: the column may ignore letter case, "where" may leave the row out, or the role may not see it.

// absences is what the table says of the keys for which no intention was read.
type absences struct {
	// located gives the rows whose key the column holds equal to one of those keys.
	located map[string][]intentions.Location
	// mayBeHidden means that the role may not see every row.
	mayBeHidden bool
}

// hasIntention reports whether a key has been read in a scope. The scope "" stands for any.
func (j *Join) hasIntention(scope, key string) bool {
	if e := j.find(scope, key); e != nil && e.Intention != nil {
		return true
	}
	return scope == "" && len(j.scopes[key]) > 0
}

// searchMissing looks for the rows of the keys that have no intention, and reads those that it may.
func (j *Join) searchMissing(ctx context.Context, messages []*Message) (absences, error) {
	found := absences{located: map[string][]intentions.Location{}}
	if j.source == nil {
		return found, nil
	}
	missing := Names{}
	for _, m := range messages {
		if !j.hasIntention(m.Scope, m.Key) {
			missing.Add(m.Key)
		}
	}
	for id, e := range j.entries {
		if e.Intention == nil {
			missing.Add(id.Key)
		}
	}
	if len(missing) == 0 {
		return found, nil
	}
	if err := j.locate(ctx, missing.List(), found.located); err != nil {
		return found, err
	}
	if err := j.readSimilar(ctx, missing, found.located); err != nil {
		return found, err
	}
	var err error
	found.mayBeHidden, err = j.source.MayHideRows(ctx)
	return found, err
}

// locate asks the database for the keys' rows. The reply does not say which key found which row, so where the
// spelling does not tell either, it asks again for each half of the keys.
func (j *Join) locate(ctx context.Context, keys []string, located map[string][]intentions.Location) error {
	rows, err := j.source.Locate(ctx, keys)
	if err != nil || len(rows) == 0 {
		return err
	}
	if len(keys) == 1 {
		located[keys[0]] = rows
		return nil
	}
	alike := map[string][]string{}
	for _, key := range keys {
		alike[Fold(key)] = append(alike[Fold(key)], key)
	}
	unclear := slices.ContainsFunc(rows, func(row intentions.Location) bool { return len(alike[Fold(row.Key)]) != 1 })
	if unclear {
		if err := j.locate(ctx, keys[:len(keys)/2], located); err != nil {
			return err
		}
		return j.locate(ctx, keys[len(keys)/2:], located)
	}
	for _, row := range rows {
		key := alike[Fold(row.Key)][0]
		located[key] = append(located[key], row)
	}
	return nil
}

// readSimilar reads the located rows, and those that have a missing key in one of its usual other spellings.
func (j *Join) readSimilar(ctx context.Context, missing Names, located map[string][]intentions.Location) error {
	keys := Names{}
	others := Names{}
	for key := range missing {
		for _, row := range located[key] {
			keys.Add(row.Key)
		}
		for _, spelling := range otherSpellings(key) {
			others.Add(spelling)
		}
	}
	rows, err := j.source.Locate(ctx, others.List())
	if err != nil {
		return err
	}
	for _, row := range rows {
		keys.Add(row.Key)
	}
	return j.ReadKeys(ctx, keys)
}

// respell gives a message the key of the row that the column holds equal to its own.
func (j *Join) respell(m *Message, found absences) {
	if m.Key == "" || j.hasIntention(m.Scope, m.Key) {
		return
	}
	for _, row := range found.located[m.Key] {
		switch {
		case row.LeftOut || !inScope(row, m.Scope):
			continue
		case m.Scope != "" && m.Scope != row.Scope:
			m.Distrust("its scope is spelt " + row.Scope + " in the intention with this key")
		case Fold(row.Key) != Fold(m.Key):
			// The row's dossier could not find this message again.
			m.Distrust("its key is spelt " + row.Key + " in the intention")
		case row.Key != m.Key:
			m.KeyAsSpelt = m.Key
			m.Key = row.Key
		}
		return
	}
}

func inScope(row intentions.Location, scope string) bool {
	return scope == "" || Fold(scope) == Fold(row.Scope)
}

// explainMissing notes, on each dossier with no intention, why it may have one all the same.
func (j *Join) explainMissing(found absences) {
	for id, e := range j.entries {
		if e.Intention != nil || id.Key == "" {
			continue
		}
		leftOut := func(row intentions.Location) bool { return row.LeftOut && inScope(row, id.Scope) }
		switch {
		case slices.ContainsFunc(found.located[id.Key], leftOut):
			e.Unseen = dossier.ExcludedByWhere
		case found.mayBeHidden:
			e.Unseen = dossier.BehindRowSecurity
		}
	}
}

// similar returns, for a dossier with no intention, one whose intention has the key in another usual spelling.
// The column tells the two apart, but the application may not.
func (j *Join) similar(e *entry) *entry {
	if e.Intention != nil || j.source == nil {
		return nil
	}
	for _, key := range otherSpellings(e.Key) {
		for _, scope := range append([]string{""}, j.scopes[key]...) {
			if other := j.find(scope, key); other != nil && other.Intention != nil {
				return other
			}
		}
	}
	return nil
}
