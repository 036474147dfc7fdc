package scan

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/dossier"
)

// List implements providers.Lister.
func (s *Session) List(ctx context.Context, name string, period dossier.Period, visit func([]dossier.Effect) error) error {
	s.link.Begin()
	tracker := s.link.Track()
	defer tracker.Done()
	source, err := s.checkedSource(ctx, name)
	if err != nil {
		return err
	}
	span := Span{From: period.From.Unix(), To: period.To.Unix()}
	for place := (cursors{}); !place.done; {
		page, err := source.List(ctx, span, place.next)
		if err != nil {
			return err
		}
		outside := func(e dossier.Effect) bool { return !span.holds(e.CreatedAt.Unix()) }
		if err := visit(slices.DeleteFunc(page.Effects, outside)); err != nil {
			return err
		}
		if err := place.advance(page.Next); err != nil {
			return err
		}
	}
	return nil
}

// Object implements providers.Lister.
func (s *Session) Object(ctx context.Context, name, id string) (dossier.Effect, bool, error) {
	s.link.Begin()
	source, err := s.checkedSource(ctx, name)
	getter, canGet := source.(Getter)
	if err != nil || !canGet {
		return dossier.Effect{}, false, err
	}
	return getter.Get(ctx, id)
}

// checkedSource believes a connected account only once the key is known to be the platform's.
func (s *Session) checkedSource(ctx context.Context, name string) (Source, error) {
	if _, err := s.open(ctx, ""); err != nil {
		return nil, err
	}
	account, err := s.open(ctx, name)
	if err != nil {
		return nil, err
	}
	return account.source, nil
}
