package preview

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview/join"
	"github.com/reprise/reprise/internal/sqldb"
)

// progress says how far each aggregate of a flow has got.
type progress struct {
	// applied is the highest sequence that is known to be applied, and created the date of the latest success.
	applied sequences[aggregate]
	created map[aggregate]time.Time
	// unscoped holds what "ordering.applied" says when it has no scope, and scopes which scopes use each aggregate.
	unscoped sequences[string]
	scopes   map[string]map[string]bool
}

type sequences[K comparable] map[K]int64

func (s sequences[K]) raise(key K, sequence int64) {
	if known, ok := s[key]; !ok || sequence > known {
		s[key] = sequence
	}
}

func (p *progress) noteScope(name, scope string) {
	if p.scopes[name] == nil {
		p.scopes[name] = map[string]bool{}
	}
	p.scopes[name][scope] = true
}

func (p *progress) neighbours(c *Case) classify.Neighbours {
	var n classify.Neighbours
	own := aggregate{c.Scope, c.Aggregate}
	if !c.HasSequence {
		n.LaterApplied = c.Intention != nil && p.created[own].After(c.Intention.CreatedAt)
		return n
	}
	latest, known := p.applied[own]
	if anyScope, ok := p.unscoped[c.Aggregate]; ok {
		if len(p.scopes[c.Aggregate]) > 1 {
			n.MaybeOvertaken = anyScope > c.Sequence
		} else if !known || anyScope > latest {
			latest = anyScope
			known = true
		}
	}
	n.Applied = known && latest >= c.Sequence
	n.LaterApplied = known && latest > c.Sequence
	return n
}

// readProgress reads how far the aggregates of some cases of a flow have got.
func (v *View) readProgress(ctx context.Context, flow *Flow, cases []*Case) (*progress, error) {
	p := &progress{
		applied:  sequences[aggregate]{},
		created:  map[aggregate]time.Time{},
		unscoped: sequences[string]{},
		scopes:   map[string]map[string]bool{},
	}
	names := join.Names{}
	for _, c := range cases {
		names.Add(c.Aggregate)
	}
	if len(names) == 0 {
		return p, nil
	}
	if err := v.readApplied(ctx, flow, names, p); err != nil {
		return nil, err
	}
	scoped, err := flow.HasOwnScopes(ctx)
	if err != nil {
		return nil, err
	}
	countScopes := scoped && len(p.unscoped) > 0
	if countScopes {
		for _, c := range cases {
			p.noteScope(c.Aggregate, c.Scope)
		}
		if err := v.noteScopesOfMessages(ctx, flow, names, p); err != nil {
			return nil, err
		}
	}
	if flow.Records == nil {
		return p, nil
	}
	if !countScopes {
		return p, readSuccesses(ctx, flow, names, cases, p)
	}
	return p, flow.Records.By(ctx, "aggregate", names.List(), intentions.All, func(in *dossier.Intention) {
		p.noteScope(in.Aggregate, in.Scope)
		if in.State == dossier.Succeeded {
			p.noteSuccess(in)
		}
	})
}

// readSuccesses leaves out, where it can, the successes that come before all the cases: those overtake none of them.
func readSuccesses(ctx context.Context, flow *Flow, names join.Names, cases []*Case, p *progress) error {
	from, err := boundAt(ctx, flow, cases)
	if err != nil {
		return err
	}
	if from == nil {
		return flow.Records.By(ctx, "aggregate", names.List(), intentions.Succeeded, p.noteSuccess)
	}
	return flow.Records.SucceededFrom(ctx, names.List(), *from, p.noteSuccess)
}

func (p *progress) noteSuccess(in *dossier.Intention) {
	own := aggregate{in.Scope, in.Aggregate}
	if in.HasSequence {
		p.applied.raise(own, in.Sequence)
	}
	if in.CreatedAt.After(p.created[own]) {
		p.created[own] = in.CreatedAt
	}
}

// noteScopesOfMessages joins the aggregates' messages, since one that gives no scope has its intention's.
func (v *View) noteScopesOfMessages(ctx context.Context, flow *Flow, names join.Names, p *progress) error {
	joined := flow.newJoin(len(names))
	if err := joined.AddMessages(ctx, messageSearch{aggregates: names}.in(v.queues, flow), nil); err != nil {
		return err
	}
	for d := range joined.Dossiers() {
		if d.Key != "" {
			p.noteScope(join.Expected(d).Aggregate, d.Scope)
		}
	}
	return nil
}

// HasOwnScopes reports whether the flow maps a scope, which may then part its aggregates too.
// The kit's aggregates are the same in every scope.
func (f *Flow) HasOwnScopes(ctx context.Context) (bool, error) {
	if f.Intentions != nil && f.Intentions.Kit {
		return false, nil
	}
	inMessages := slices.ContainsFunc(f.Bindings, func(b *Binding) bool { return b.Fields["scope"] != "" })
	if inMessages || f.Records == nil {
		return inMessages, nil
	}
	mapping, err := f.Records.Mapping(ctx)
	_, mapped := mapping.Columns["scope"]
	return mapped, err
}

// AppliedHasScope reports whether the flow's "ordering.applied" returns a column called scope.
func (s *Sources) AppliedHasScope(ctx context.Context, flow *Flow) (bool, error) {
	columns, err := s.DB.Describe(ctx, "SELECT * FROM "+sqldb.Subquery(flow.Ordering.Applied, "applied"))
	return slices.ContainsFunc(columns, func(c sqldb.Column) bool { return strings.EqualFold(c.Name, "scope") }), err
}

// readApplied runs the flow's "ordering.applied", if it has one, for some aggregates.
func (v *View) readApplied(ctx context.Context, flow *Flow, names join.Names, p *progress) error {
	if flow.Ordering.Applied == "" {
		return nil
	}
	err := v.queryApplied(ctx, flow, names.List(), p)
	if sqldb.Rejected(err) {
		return flow.Source.At("ordering", "applied").Errorf(
			`the query failed: %v; it must return the columns "aggregate" and "sequence"`, err)
	}
	return err
}

func (v *View) queryApplied(ctx context.Context, flow *Flow, names []string, p *progress) error {
	hasScope, err := v.AppliedHasScope(ctx, flow)
	if err != nil {
		return err
	}
	scoped, err := flow.HasOwnScopes(ctx)
	if err != nil {
		return err
	}
	byScope := hasScope && scoped
	dialect := v.DB.Dialect()
	selection := "SELECT " + dialect.Quote("aggregate") + ", " + dialect.Quote("sequence")
	if byScope {
		selection += ", " + dialect.Quote("scope")
	}
	selection += " FROM " + sqldb.Subquery(flow.Ordering.Applied, "applied")
	columns, err := v.DB.Describe(ctx, selection)
	if err != nil {
		return err
	}
	note := func(row sqldb.Row) error {
		if row.Values[1] == nil {
			return nil
		}
		sequence, err := strconv.ParseInt(string(row.Values[1]), 10, 64)
		switch {
		case err != nil:
			return fmt.Errorf(`"ordering.applied" gives the sequence %q, which is not a whole number; cast it to one`,
				row.Values[1])
		case byScope:
			p.applied.raise(aggregate{scope: string(row.Values[2]), name: string(row.Values[0])}, sequence)
		default:
			p.unscoped.raise(string(row.Values[0]), sequence)
		}
		return nil
	}
	for chunk := range slices.Chunk(names, sqldb.ListSize) {
		condition, list := dialect.Among(columns[0], "names", chunk)
		if err := v.DB.Query(ctx, selection+" WHERE "+condition, sqldb.Args{"names": list}, note); err != nil {
			return err
		}
	}
	return nil
}
