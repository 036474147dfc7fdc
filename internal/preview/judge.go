package preview

import (
	"cmp"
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
	started := time.Now()
	result := &Result{Flows: slices.DeleteFunc(slices.Clone(v.Flows), func(f *Flow) bool { return !among(s.Flows, f.Name) })}
	flows := v.related(result.Flows)
	if err := v.readQueues(ctx, flows); err != nil {
		return nil, err
	}
	var all []*Case
	for _, flow := range flows {
		cases, err := v.assembleOpen(ctx, flow, s)
		if err != nil {
			return nil, err
		}
		all = append(all, cases...)
	}
	selected, aggregates := map[*Case]bool{}, set{}
	for _, c := range all {
		c.At = started
		if (mayBeOpen(c) || s.wantsClosed(c.Of)) && s.local(c) {
			selected[c] = true
			aggregates.add(c.Aggregate)
		}
	}
	all = slices.DeleteFunc(all, func(c *Case) bool { return !selected[c] && (!aggregates[c.Aggregate] || !mayBeOpen(c)) })
	v.ask(ctx, all)
	if err := cmp.Or(ctx.Err(), v.classify(ctx, all)); err != nil {
		return nil, err
	}
	result.Cases = slices.DeleteFunc(all, func(c *Case) bool { return !selected[c] || !s.judged(c) })
	result.Strays = v.strays()
	return result, nil
}

// mayBeOpen is true of an open dossier, and of one that a person closed lately: an effect that
// has appeared since would open it again.
func mayBeOpen(c *Case) bool {
	if decision := c.Standing(); decision != nil && decision.Ruling.Closes() {
		return c.At.Sub(decision.At) < time.Duration(c.Of.Lookback)
	}
	return classify.Open(&c.Dossier, &c.Of.Policy, c.At)
}

// Seed is enough of a case for Again to find it.
func (f *Flow) Seed(id dossier.ID) *Case { return &Case{Dossier: dossier.Dossier{ID: id}, Of: f} }

// Again reads the cases' rows afresh and judges them, in order. Those for which ask is true are
// put to the provider again; the others keep their answer.
func (v *View) Again(ctx context.Context, cases []*Case, ask func(*Case) bool) ([]*Case, error) {
	started := time.Now()
	fresh, err := v.reassemble(ctx, cases)
	if err != nil {
		return nil, err
	}
	again := make([]*Case, len(cases))
	var asked, all []*Case
	for i, old := range cases {
		c := fresh[old.ID]
		again[i], c.Answer, c.At = c, old.Answer, old.At
		if ask != nil && ask(old) || c.Of.Local() {
			c.At, asked = started, append(asked, c)
		}
		all = append(all, c)
		delete(fresh, old.ID)
	}
	for id, c := range fresh {
		if c.At = started; c.Aggregate == "" || !mayBeOpen(c) {
			continue
		}
		if known := v.ordered[id]; known != nil && known.Facts().Local == c.Facts().Local && known.Answer.Reached() {
			c.Answer, c.At = known.Answer, known.At
		} else {
			asked = append(asked, c)
		}
		all = append(all, c)
	}
	v.ask(ctx, asked)
	return again, v.classify(ctx, all)
}

// reassemble rebuilds the cases with their neighbours.
func (v *View) reassemble(ctx context.Context, cases []*Case) (map[dossier.ID]*Case, error) {
	aggregates := set{}
	for _, c := range cases {
		aggregates.add(c.Aggregate)
	}
	flows := flowsOf(cases)
	if len(aggregates) > 0 {
		flows = v.related(flows)
	}
	if err := v.readQueues(ctx, flows); err != nil {
		return nil, err
	}
	fresh := map[dossier.ID]*Case{}
	for _, flow := range flows {
		assembled, err := v.assembleSome(ctx, flow, cases, aggregates)
		if err != nil {
			return nil, err
		}
		for _, c := range assembled {
			fresh[c.ID] = c
		}
	}
	return fresh, nil
}

// ask gives each provider all its questions at once. A dossier that is known to be broken costs no request.
func (v *View) ask(ctx context.Context, cases []*Case) {
	byProvider := map[providers.Provider][]*Case{}
	for _, c := range cases {
		if c.Answer = (dossier.Answer{}); c.Of.Asked != nil && c.Key != "" && c.Invalid == "" && !c.LastTry.IsZero() {
			byProvider[c.Of.Asked] = append(byProvider[c.Of.Asked], c)
		}
	}
	for provider, cases := range byProvider {
		if v.sessions[provider] == nil {
			v.sessions[provider] = provider.Session()
		}
		questions := make([]providers.Question, len(cases))
		for i, c := range cases {
			questions[i] = c.question()
		}
		started := time.Now()
		for i, answer := range v.sessions[provider].Ask(ctx, questions) {
			cases[i].Answer, cases[i].At = answer, started
		}
	}
}

func (c *Case) question() providers.Question {
	q := providers.Question{Reference: c.Reference, Account: c.Account, FirstTry: c.FirstTry, LastTry: c.LastTry,
		QuietPeriod: c.Of.Policy.QuietPeriod}
	if c.Intention != nil {
		q.ExternalID = c.Intention.ExternalID
	}
	if decision := c.Past().Decision; decision != nil && decision.Ruling == dossier.RulingProduced && q.ExternalID == "" {
		q.ExternalID = decision.ExternalID
	}
	return q
}

// AskAbout puts a case to its provider as if it held this external id.
func (v *View) AskAbout(ctx context.Context, c *Case, externalID string) dossier.Answer {
	if v.sessions[c.Of.Asked] == nil {
		return dossier.Answer{}
	}
	question := c.question()
	question.ExternalID = externalID
	return v.sessions[c.Of.Asked].Ask(ctx, []providers.Question{question})[0]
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
	if result, err = v.Judge(ctx, s); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(result.Cases, func(c *Case) bool {
		return !slices.ContainsFunc(c.Answer.Effects, func(e dossier.Effect) bool { return e.ID == name })
	}), nil
}
