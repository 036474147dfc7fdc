package ops

import (
	"context"
	"fmt"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// AmbiguousError refuses an id that names several dossiers.
type AmbiguousError struct {
	ID      string
	Matches []*preview.Case
}

func (e *AmbiguousError) Error() string {
	matches := count(len(e.Matches), "dossier")
	if len(e.Matches) >= preview.MaxMatches {
		matches += " or more"
	}
	return fmt.Sprintf("%q matches %s; name one by its key, with --flow and --scope if need be", e.ID, matches)
}

// findOne is for a change, which takes only an exact id: a part of one could name the wrong dossier.
func findOne(ctx context.Context, view *preview.View, selection preview.Selection, id string) (*preview.Case, error) {
	found, err := theOnly(ctx, view.Find, selection, id)
	if found == nil && err == nil {
		return nil, fmt.Errorf("no dossier has the key, reference, external id or correlation id %q; "+
			`a decision needs an exact id, and "reprise show" finds the key`, id)
	}
	return found, err
}

// searchOne is for a look, which also takes a detail or a part of a reference.
func searchOne(ctx context.Context, view *preview.View, selection preview.Selection, id string) (*preview.Case, error) {
	found, err := theOnly(ctx, view.Search, selection, id)
	if found == nil && err == nil {
		return nil, fmt.Errorf("no dossier has the key, reference, id or detail %q; "+
			`try a part of the reference, or list recent ones with "reprise preview --all --since 1d"`, id)
	}
	return found, err
}

type finder func(context.Context, preview.Selection) ([]*preview.Case, error)

// theOnly returns the one dossier that an id names, or nil if it names none.
func theOnly(ctx context.Context, find finder, selection preview.Selection, id string) (*preview.Case, error) {
	if id == "" || !dossier.Storable(id) {
		return nil, refusef("an id is text of 1 to %d bytes", dossier.MaxNameBytes)
	}
	selection.ID = id
	found, err := find(ctx, selection)
	switch {
	case err != nil || len(found) == 0:
		return nil, err
	case len(found) > 1:
		return nil, &AmbiguousError{ID: id, Matches: found}
	}
	return found[0], nil
}
