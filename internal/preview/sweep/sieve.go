package sweep

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/preview/join"
	"github.com/reprise/reprise/internal/providers"
)

// chunkSize is how many objects are compared with the intentions at once.
const chunkSize = 10_000

// sieve compares one provider's list with the intentions, and keeps what does not plainly agree.
type sieve struct {
	view *preview.View
	// selected are the flows to report on.
	selected []*preview.Flow
	listed   Listed
	// paid holds a hash for each intention that an object has answered.
	paid     map[uint64]struct{}
	seed     maphash.Seed
	suspects map[dossier.ID]*preview.Case
}

func newSieve(view *preview.View, selected []*preview.Flow, r Request) *sieve {
	return &sieve{
		view:     view,
		selected: selected,
		listed:   Listed{Provider: selected[0].ProviderName(), Period: period(view, selected[0].Provider, r)},
		paid:     map[uint64]struct{}{},
		seed:     maphash.MakeSeed(),
		suspects: map[dossier.ID]*preview.Case{},
	}
}

// period leaves out objects whose row may not be written yet, or may have been purged, in any flow of the provider.
func period(view *preview.View, provider providers.Provider, r Request) dossier.Period {
	now := view.Clock.Now()
	p := dossier.Period{From: r.Since, To: cmp.Or(r.Until, now)}
	for _, flow := range flowsAsking(view.Flows, provider) {
		if settled := now.Add(-flow.Policy.StaleAfter); settled.Before(p.To) {
			p.To = settled
		}
		retention := flow.Intentions.Retention
		if retention == 0 || retention == config.Forever {
			continue
		}
		// A row is a little older than its object, and so is purged a little sooner.
		if kept := now.Add(flow.Policy.StaleAfter - time.Duration(retention)); kept.After(p.From) {
			p.From = kept
		}
	}
	if p.To.Before(p.From) {
		return dossier.Period{}
	}
	return p
}

func (s *sieve) run(ctx context.Context) error {
	if s.listed.Period.To.IsZero() {
		return nil
	}
	for _, flow := range flowsAsking(s.view.Flows, s.selected[0].Provider) {
		hidden, err := flow.Records.MayHideRows(ctx)
		if err != nil {
			return err
		}
		if hidden {
			return fmt.Errorf("row-level security may hide intentions of flow %s, whose payments would pass for orphans; "+
				"give this role BYPASSRLS", flow.Name)
		}
	}
	accounts, err := s.accounts(ctx)
	if err != nil {
		return err
	}
	for _, account := range accounts {
		if err := s.list(ctx, account); err != nil {
			return err
		}
	}
	for _, flow := range s.selected {
		if err := s.findUnpaidSuccesses(ctx, flow); err != nil {
			return err
		}
	}
	return nil
}

// accounts lists the pinned account, as "", and the connected ones that the period's intentions name.
func (s *sieve) accounts(ctx context.Context) ([]string, error) {
	connected := join.Names{}
	for _, flow := range s.selected {
		mapping, err := flow.Records.Mapping(ctx)
		if err != nil {
			return nil, err
		}
		if _, mapped := mapping.Columns["account"]; !mapped {
			continue
		}
		err = flow.Records.Scan(ctx, intentions.All, func(in *dossier.Intention) {
			if !in.TouchedAt.Before(s.listed.Period.From) && in.Invalid == "" {
				connected.Add(in.Account)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return append([]string{""}, slices.Sorted(slices.Values(connected.List()))...), nil
}

func (s *sieve) list(ctx context.Context, account string) error {
	chunk := make([]dossier.Effect, 0, chunkSize)
	err := s.view.Lister(s.selected[0]).List(ctx, account, s.listed.Period, func(page []dossier.Effect) error {
		for _, object := range page {
			// An object that was not understood may have taken money too.
			if (object.WentThrough() || object.Evidence == dossier.Unreachable) && object.Placement != dossier.LeftOut {
				chunk = append(chunk, object)
			}
		}
		if len(chunk) < chunkSize {
			return nil
		}
		full := chunk
		chunk = chunk[:0]
		return s.compare(ctx, account, full)
	})
	if err != nil {
		return err
	}
	return s.compare(ctx, account, chunk)
}

// compare sorts some objects of an account into those that agree with their intention, suspects, and untagged ones.
func (s *sieve) compare(ctx context.Context, account string, objects []dossier.Effect) error {
	s.listed.Objects += len(objects)
	rows, err := readRows(ctx, flowsAsking(s.view.Flows, s.selected[0].Provider), account, objects)
	if err != nil {
		return err
	}
	var unclaimed []*dossier.Effect
	for i, object := range objects {
		claimants := rows.claiming(object)
		for _, row := range claimants {
			if !s.agrees(row, object, claimants) {
				s.suspect(row)
			}
		}
		if len(claimants) == 0 {
			unclaimed = append(unclaimed, &objects[i])
		}
	}
	if err := s.sortUnclaimed(ctx, account, s.pairRefunds(rows, unclaimed)); err != nil {
		return err
	}
	return s.checkLimit()
}

// agrees reports whether an object is plainly the one effect of a row. claimants are all the rows that it may be for.
func (s *sieve) agrees(r row, object dossier.Effect, claimants []row) bool {
	if r.State == dossier.FailedFinal {
		// The first card was declined and a second one paid.
		return r.ExternalID != object.ID && slices.ContainsFunc(claimants, func(other row) bool {
			return other.State == dossier.Succeeded
		})
	}
	hash := s.hash(r)
	_, paidBefore := s.paid[hash]
	s.paid[hash] = struct{}{}
	switch {
	case r.State != dossier.Succeeded, paidBefore, object.Evidence == dossier.Unreachable:
		return false
	case r.ExternalID != "" && r.ExternalID != object.ID, object.Amount.Differs(r.Amount):
		return false
	}
	// An older row may have had an earlier payment, outside the list.
	return !r.CreatedAt.Before(s.listed.Period.From)
}

func (s *sieve) hash(r row) uint64 { return maphash.Comparable(s.seed, r.id()) }

func (s *sieve) suspect(r row) {
	usable := r.Key != "" && dossier.Storable(r.Key) && dossier.Storable(r.Scope)
	if usable && slices.Contains(s.selected, r.flow) && len(s.suspects) <= MaxSuspects {
		stub := r.flow.Stub(r.id())
		stub.Params = r.Params
		s.suspects[stub.ID] = stub
	}
}

func (s *sieve) checkLimit() error {
	if len(s.suspects) <= MaxSuspects {
		return nil
	}
	return fmt.Errorf(`more than %d objects and rows disagree, which is the limit; check "reference" and "external_id" `+
		`with "reprise doctor", leave out other applications' objects with "only", or shorten --since`, MaxSuspects)
}

// sortUnclaimed takes the objects that no intention claims. One that carries a reference, or that refunds a payment
// which the application knows, is an orphan unless the journal accounts for it.
func (s *sieve) sortUnclaimed(ctx context.Context, account string, objects []*dossier.Effect) error {
	// A cancellation moves no money, and the provider makes many by itself, as when an authorisation lapses.
	if len(objects) == 0 || s.selected[0].Provider.Info().Action == providers.Cancel {
		return nil
	}
	flow := s.view.OrphanFlow(s.selected[0].Provider)
	owners, err := s.view.Owners(flow.Provider)(ctx, account, objects)
	if err != nil {
		return err
	}
	knownPayments, err := readKnownPayments(ctx, s.view.Flows, objects)
	if err != nil {
		return err
	}
	for _, object := range objects {
		_, owned := owners[object.ID]
		tagged := object.Reference != "" && object.Placement == dossier.Kept
		switch {
		case owned || object.Evidence == dossier.Reversed: // what was given back needs no owner
		case !dossier.Storable(object.ID) || object.ID == "", !tagged && !knownPayments[object.Parent] && !knownPayments[object.ParentAlias]:
			s.listed.Untagged.Add(object.Amount)
		default:
			orphan := flow.Orphan(account, *object, s.view.Clock.Now())
			s.suspects[orphan.ID] = orphan
		}
	}
	return nil
}

// findUnpaidSuccesses suspects the successes of the period that no object has answered.
func (s *sieve) findUnpaidSuccesses(ctx context.Context, flow *preview.Flow) error {
	err := flow.Records.Scan(ctx, intentions.Succeeded, func(in *dossier.Intention) {
		r := row{flow, in}
		_, paid := s.paid[s.hash(r)]
		if !paid && !in.CreatedAt.Before(s.listed.Period.From) && !in.CreatedAt.After(s.listed.Period.To) {
			s.suspect(r)
		}
	})
	if err != nil {
		return err
	}
	return s.checkLimit()
}
