package preview

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// Result is the judgement of a selection.
type Result struct {
	Flows  []*Flow
	Cases  []*Case // by flow, then oldest first
	Strays []Stray
}

// Judge reads the sources, asks the providers, and classifies the selected dossiers.
func (v *View) Judge(ctx context.Context, s Selection) (*Result, error) {
	result, d, err := v.survey(ctx, s)
	if err == nil {
		err = d.judge(ctx, s, func(c *Case) { result.Cases = append(result.Cases, c) })
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// Each is Judge for a caller that takes the cases one at a time and will not look again, which
// needs a fifth of the memory. The result has no Cases. An error comes before the first visit.
func (v *View) Each(ctx context.Context, s Selection, visit func(*Case)) (*Result, error) {
	v.once = true
	defer func() { v.once = false; clear(v.shelves) }()
	result, d, err := v.survey(ctx, s)
	if err != nil {
		return nil, err
	}
	return result, d.judge(ctx, s, visit)
}

// survey reads the selected dossiers, and their open neighbours, from the application and the journal.
func (v *View) survey(ctx context.Context, s Selection) (*Result, *docket, error) {
	d := &docket{view: v, started: time.Now(), histories: map[dossier.ID]*dossier.History{}}
	result := &Result{Flows: slices.DeleteFunc(slices.Clone(v.Flows), func(f *Flow) bool { return !among(s.Flows, f.Name) })}
	flows := v.related(result.Flows)
	if err := v.readWithRivals(ctx, flows); err != nil {
		return nil, nil, err
	}
	aggregates := set{}
	for _, flow := range flows {
		from := len(d.entries)
		err := v.assembleOpen(ctx, flow, s, func(c *Case) {
			c.At = d.started
			chosen := (mayBeOpen(c) || s.wantsClosed(flow)) && s.local(c)
			d.add(c, chosen)
			if chosen {
				aggregates.add(c.Aggregate)
			}
		})
		if err != nil {
			return nil, nil, err
		}
		d.close(flow, from)
	}
	d.entries = slices.DeleteFunc(d.entries, func(e entry) bool {
		return !e.has(selected) && (!e.has(neighbour) || !aggregates[d.unpack(&e).Aggregate])
	})
	result.Strays = v.strays()
	return result, d, nil
}

// judge asks, classifies, and visits the cases that the selection keeps.
func (d *docket) judge(ctx context.Context, s Selection, visit func(*Case)) error {
	answered := d.ask(ctx)
	if err := ctx.Err(); err != nil {
		return err
	}
	// Only the dossiers of aggregates have to be judged together.
	var chains []*Case
	for i := range d.entries {
		if d.entries[i].has(chained) {
			chains = append(chains, answered(i))
		}
	}
	if err := d.view.classify(ctx, chains); err != nil {
		return err
	}
	for i := range d.entries {
		var c *Case
		if d.entries[i].has(chained) {
			c = chains[0]
			chains = chains[1:]
		} else {
			c = answered(i)
			c.classifyAlone()
		}
		if d.entries[i].has(selected) && s.Judged != nil {
			s.Judged(c)
		}
		if d.entries[i].has(selected) && s.judged(c) {
			visit(c)
		} else if d.entries[i].has(selected) && c.Unreachable() && (c.Open || s.wantsClosed(c.Flow)) {
			d.view.Hidden++
		}
	}
	return nil
}

// ask gives each provider all its questions at once. It returns the way to unpack an entry with its answer.
func (d *docket) ask(ctx context.Context) func(int) *Case {
	if d.view.Recall != nil {
		return d.recall
	}
	type lookUp struct {
		entries []int32
		answers providers.Answers
		at      time.Time
	}
	lookUps := map[providers.Provider]*lookUp{}
	for i := range d.entries {
		if provider := d.view.Flows[d.entries[i].flow].Provider; d.entries[i].has(askable) {
			if lookUps[provider] == nil {
				lookUps[provider] = &lookUp{}
			}
			lookUps[provider].entries = append(lookUps[provider].entries, int32(i))
		}
	}
	for provider, l := range lookUps {
		l.at = time.Now()
		l.answers = d.view.session(provider).LookUp(ctx, providers.Questions{Count: len(l.entries),
			At: func(n int) providers.Question { return d.question(&d.entries[l.entries[n]]) }})
	}
	return func(i int) *Case {
		c := d.unpack(&d.entries[i])
		c.At = d.started
		if d.entries[i].has(askable) {
			l := lookUps[c.Flow.Provider]
			n, _ := slices.BinarySearch(l.entries, int32(i))
			c.Answer = l.answers(n)
			c.At = l.at
		}
		return c
	}
}

// mayBeOpen is true of an open dossier, and of one that a person closed lately: an effect that
// has appeared since would open it again.
func mayBeOpen(c *Case) bool {
	if decision := c.Standing(); decision != nil && decision.Ruling.Closes() {
		return c.At.Sub(decision.At) < time.Duration(c.Flow.Lookback)
	}
	return classify.Open(&c.Dossier, &c.Flow.Policy, c.At)
}

// Find returns the dossiers, open or closed, that s.ID names. A key wins over other names.
func (v *View) Find(ctx context.Context, s Selection) ([]*Case, error) {
	result, err := v.Judge(ctx, s)
	if err != nil {
		return nil, err
	}
	name := s.ID
	if len(result.Cases) > 0 {
		if byKey := slices.DeleteFunc(slices.Clone(result.Cases), func(c *Case) bool { return c.Name() != name }); len(byKey) > 0 {
			return byKey, nil
		}
		return result.Cases, nil
	}
	// The id may be one that only the provider knows.
	s.ID = ""
	result, err = v.Judge(ctx, s)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(result.Cases, func(c *Case) bool {
		return !slices.ContainsFunc(c.Answer.Effects, func(e dossier.Effect) bool { return e.ID == name })
	}), nil
}
