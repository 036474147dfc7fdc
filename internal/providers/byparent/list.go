package byparent

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers/scan"
)

// List implements providers.Lister.
func (s *Session) List(ctx context.Context, account string, period dossier.Period, visit func([]dossier.Effect) error) error {
	return s.byDate().List(ctx, account, period, visit)
}

// Object implements providers.Lister.
func (s *Session) Object(ctx context.Context, account, id string) (dossier.Effect, bool, error) {
	return s.byDate().Object(ctx, account, id)
}

// byDate reads the refunds of all payments together.
func (s *Session) byDate() *scan.Session {
	open := func(account string) (scan.Source, error) {
		source, err := s.open(account)
		if err != nil {
			return nil, err
		}
		if dated, lists := source.(scan.Source); lists {
			return dated, nil
		}
		return nil, errors.New("this provider lists refunds only payment by payment")
	}
	return scan.NewSession(scan.Provider{Open: open}, s.link)
}
