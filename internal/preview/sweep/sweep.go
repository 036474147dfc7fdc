// Package sweep starts from a provider's list, to find money that the application's rows do not explain.
// It only reads.
//
// It compares each listed object with the intentions, and then each success with the list. That is a sieve: it keeps
// the few suspects that do not plainly agree. Those get an ordinary second look, so the classification table decides
// what is a finding, and decisions count as everywhere else. Of all the rest, only a hash of the key is kept.
package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/providers"
)

// MaxSuspects bounds the dossiers of one provider that a sweep looks at closely.
const MaxSuspects = 25_000

// Request says what to sweep.
type Request struct {
	// Flows must each pass Check.
	Flows []*preview.Flow
	// Since and Until bound the objects' dates. Until may be zero.
	Since, Until time.Time
}

// Result is what a sweep found.
type Result struct {
	// Findings are by flow, then oldest first.
	Findings []*preview.Case
	// Unsure counts the suspects whose look-up failed.
	Unsure int
	// LookUpFailure is why one of them did.
	LookUpFailure string
	Listed        []Listed
}

// Listed is what was read at one provider.
type Listed struct {
	Provider string
	// Period is the request's, less what is too young or too old to judge. It is zero if nothing is left.
	Period dossier.Period
	// Objects counts those that took money.
	Objects int
	// Untagged sums those of them that nothing ties to the application.
	Untagged dossier.Totals
}

// Check says why a flow cannot be swept, or returns nil.
func Check(sources *preview.Sources, flow *preview.Flow) error {
	if flow.Provider == nil {
		return fmt.Errorf("flow %s has no provider to sweep", flow.Name)
	}
	if _, lists := flow.Provider.Session().(providers.Lister); !lists {
		return fmt.Errorf("flow %s cannot be swept: provider %s cannot list its objects by date", flow.Name, flow.ProviderName())
	}
	for _, other := range flowsAsking(sources.Flows, flow.Provider) {
		if other.Records == nil {
			return fmt.Errorf(`provider %s cannot be swept: flow %s has no "intentions", so each of its payments would pass `+
				"for one that nothing accounts for", flow.ProviderName(), other.Name)
		}
	}
	return nil
}

func flowsAsking(flows []*preview.Flow, provider providers.Provider) []*preview.Flow {
	return slices.DeleteFunc(slices.Clone(flows), func(f *preview.Flow) bool { return f.Provider != provider })
}

// Run sweeps the flows. Those that share a provider share one list.
func Run(ctx context.Context, view *preview.View, r Request) (*Result, error) {
	result := &Result{}
	for _, flow := range r.Flows {
		selected := flowsAsking(r.Flows, flow.Provider)
		if selected[0] != flow {
			continue
		}
		s := newSieve(view, selected, r)
		if err := s.run(ctx); err != nil {
			return nil, fmt.Errorf("sweeping provider %s: %w", flow.ProviderName(), err)
		}
		if err := result.judge(ctx, view, s.suspects); err != nil {
			return nil, err
		}
		result.Listed = append(result.Listed, s.listed)
	}
	slices.SortFunc(result.Findings, func(a, b *preview.Case) int {
		if a.Flow != b.Flow {
			return slices.Index(view.Flows, a.Flow) - slices.Index(view.Flows, b.Flow)
		}
		return cmp.Or(a.FirstTry.Compare(b.FirstTry), a.Compare(b.ID))
	})
	return result, nil
}

// judge keeps the suspects that a close look confirms.
func (r *Result) judge(ctx context.Context, view *preview.View, suspects map[dossier.ID]*preview.Case) error {
	stubs := make([]*preview.Case, 0, len(suspects))
	for _, c := range suspects {
		stubs = append(stubs, c)
	}
	// The list has just shown each orphan's object.
	judged, err := view.Refresh(ctx, stubs, func(c *preview.Case) bool { return !c.IsOrphan() })
	if err != nil {
		return err
	}
	for _, c := range judged {
		switch {
		case c.Unreachable():
			r.Unsure++
			r.LookUpFailure = c.Verdict.Why
		case isFinding(c):
			r.Findings = append(r.Findings, c)
		}
	}
	return ctx.Err()
}

func isFinding(c *preview.Case) bool {
	switch c.Verdict.Code {
	case dossier.OrphanEffect, dossier.StateConflict, dossier.DuplicateEffect, dossier.AmountMismatch:
		return true
	case dossier.EffectConfirmed:
		return c.Open && c.LooksAbandoned() // no preview would show it
	}
	return false
}
