package preview

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

const (
	// MaxMatches bounds what a search by a detail, or by part of a reference, finds in one flow.
	MaxMatches = 100
	// shortestPart keeps one or two characters from matching every reference.
	shortestPart = 3
)

// Search is Find for a person who only looks. It also finds by a detail, by the id of a charge or a refund, and by
// part of a reference. Where a detail or a part matches several dossiers, the provider is not asked about them.
func (v *View) Search(ctx context.Context, s Selection) ([]*Case, error) {
	return firstFound(ctx, s, v.SearchRows, v.SearchProviders)
}

// SearchRows is the first half of Search: it matches the text with the application's rows and the journal.
func (v *View) SearchRows(ctx context.Context, s Selection) ([]*Case, error) {
	return firstFound(ctx, s, v.findInRows, v.findByDetail, v.findByPart)
}

// SearchProviders is the second half: it takes the text for an id that only a provider knows.
func (v *View) SearchProviders(ctx context.Context, s Selection) ([]*Case, error) {
	return firstFound(ctx, s, v.findByChild, v.Find)
}

type finder func(context.Context, Selection) ([]*Case, error)

func firstFound(ctx context.Context, s Selection, finders ...finder) ([]*Case, error) {
	for _, find := range finders {
		if found, err := find(ctx, s); err != nil || len(found) > 0 {
			return found, err
		}
	}
	return nil, nil
}

func (v *View) findInRows(ctx context.Context, s Selection) ([]*Case, error) {
	result, err := v.Judge(ctx, s)
	if err != nil {
		return nil, err
	}
	if byKey := Filter(result.Cases, func(c *Case) bool { return c.Name() == s.ID }); len(byKey) > 0 {
		return byKey, nil
	}
	return result.Cases, nil
}

// findByChild finds the dossier of the payment that a charge or a refund belongs to.
func (v *View) findByChild(ctx context.Context, s Selection) ([]*Case, error) {
	var asked []providers.Provider
	for _, flow := range v.Flows {
		tracer, traces := flow.Provider.(providers.Tracer)
		if !traces || !among(s.Flows, flow.Name) || slices.Contains(asked, flow.Provider) {
			continue
		}
		asked = append(asked, flow.Provider)
		payments, err := tracer.PaymentsOf(ctx, "", s.ID)
		if err != nil && v.warn != nil {
			v.warn("The provider could not say which payment that id belongs to: " + err.Error())
		}
		for _, payment := range payments {
			byPayment := s
			byPayment.ID = payment
			if found, err := v.Find(ctx, byPayment); err != nil || len(found) > 0 {
				return found, err
			}
		}
	}
	return nil, nil
}

// matches holds the dossiers that a search has found so far.
type matches map[dossier.ID]bool

func (m matches) addOf(flow *Flow) func(*dossier.Intention) {
	return func(in *dossier.Intention) { m[dossier.ID{Flow: flow.Name, Scope: in.Scope, Key: in.Key}] = true }
}

func (v *View) findByDetail(ctx context.Context, s Selection) ([]*Case, error) {
	found := matches{}
	for _, flow := range v.Flows {
		if flow.Records != nil && among(s.Flows, flow.Name) {
			if err := flow.Records.ByDetail(ctx, s.ID, MaxMatches, found.addOf(flow)); err != nil {
				return nil, err
			}
		}
	}
	return v.judgeMatches(ctx, s, found)
}

func (v *View) findByPart(ctx context.Context, s Selection) ([]*Case, error) {
	if utf8.RuneCountInString(s.ID) < shortestPart {
		return nil, nil
	}
	found := matches{}
	for _, flow := range v.Flows {
		if flow.Records != nil && among(s.Flows, flow.Name) {
			if err := flow.Records.ByPartOfReference(ctx, s.ID, MaxMatches, found.addOf(flow)); err != nil {
				return nil, err
			}
		}
	}
	// Some open dossiers have their reference only in a message. The filter keeps none, so no provider is asked.
	open := s
	open.ID = ""
	open.Only = func(c *Case) bool {
		if len(found) < MaxMatches && strings.Contains(strings.ToLower(c.Reference), strings.ToLower(s.ID)) {
			found[c.ID] = true
		}
		return false
	}
	if _, err := v.Judge(ctx, open); err != nil {
		return nil, err
	}
	return v.judgeMatches(ctx, s, found)
}

// judgeMatches asks the provider only about a match that is alone. One customer's orders can span years,
// and the person wants one of them.
func (v *View) judgeMatches(ctx context.Context, s Selection, found matches) ([]*Case, error) {
	var keys []string
	for id := range found {
		if id.Name() != "" && among(s.Keys, id.Name()) {
			keys = append(keys, id.Name())
		}
	}
	if len(keys) == 0 {
		return nil, nil
	}
	s.ID = ""
	s.All = true
	s.Keys = keys
	s.Only = func(c *Case) bool { return found[c.ID] }
	view := v
	switch {
	case len(keys) == 1:
		s.ID = keys[0]
	case v.recall == nil && len(s.Classes) == 0 && len(s.Codes) == 0:
		view = v.With(AnswersFrom(func(*Case) {}))
	}
	result, err := view.Judge(ctx, s)
	if err != nil {
		return nil, err
	}
	return result.Cases, nil
}

// Unasked reports whether the case has a provider that was not asked about it. Its verdict then means nothing.
func (c *Case) Unasked() bool { return c.askable() && c.Answer.Coverage == nil }

// Find returns the dossiers, open or closed, that s.ID names. A key wins over other names.
func (v *View) Find(ctx context.Context, s Selection) ([]*Case, error) {
	if found, err := v.findInRows(ctx, s); err != nil || len(found) > 0 {
		return found, err
	}
	// The id may be one that only the provider knows.
	name := s.ID
	s.ID = ""
	result, err := v.Judge(ctx, s)
	if err != nil {
		return nil, err
	}
	if showing := Filter(result.Cases, func(c *Case) bool { return c.shows(name) }); len(showing) > 0 {
		return showing, nil
	}
	s.ID = name
	return v.findByObject(ctx, s)
}
