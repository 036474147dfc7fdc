package preview

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

// lookUps holds what each provider was asked about a batch.
type lookUps map[providers.Provider]*lookUp

type lookUp struct {
	// places lists, in order, the dossiers of the batch that the questions are about.
	places  []int32
	started time.Time
	answers providers.Answers
}

// give hands the case that is at this place in the batch its answer.
func (l *lookUp) give(place int, c *Case) {
	n, _ := slices.BinarySearch(l.places, int32(place))
	c.Answer = l.answers(n)
	c.At = l.started
}

// askable is false of a dossier that is known to be broken, which then costs no request.
func (c *Case) askable() bool {
	return c.Flow.Provider != nil && c.Key != "" && c.Invalid == "" && (!c.LastTry.IsZero() || c.IsOrphan())
}

// ask gives each provider all its questions at once.
func (b *batch) ask(ctx context.Context) {
	b.lookUps = lookUps{}
	for i := range b.dossiers.Len() {
		if !b.dossiers.Note(i).ask {
			continue
		}
		if b.dossiers.Note(i).orphan {
			id := b.unpack(i).ID
			b.earlier[id] = b.view.readOrphan(ctx, b.flow(i), id)
			continue
		}
		provider := b.flow(i).Provider
		if b.lookUps[provider] == nil {
			b.lookUps[provider] = &lookUp{}
		}
		b.lookUps[provider].places = append(b.lookUps[provider].places, int32(i))
	}
	for provider, l := range b.lookUps {
		questions := providers.Questions{
			Owners:       b.view.Owners(provider),
			Siblings:     b.view.siblings(provider),
			Due:          b.view.due(provider),
			Intended:     b.view.intended(provider),
			DatabaseSkew: b.view.database.skew,
			Count:        len(l.places),
			At:           func(n int) providers.Question { return b.question(int(l.places[n])) },
		}
		l.started = b.view.Clock.Now()
		l.answers = b.view.session(provider).LookUp(ctx, questions)
	}
}

func (v *View) session(provider providers.Provider) providers.Session {
	if v.sessions[provider] == nil {
		v.sessions[provider] = provider.Session()
	}
	return v.sessions[provider]
}

func (b *batch) question(i int) providers.Question {
	var head dossier.Dossier
	externalID := b.dossiers.UnpackHead(i, &head)
	return b.flow(i).question(&head, externalID)
}

// question is what the provider is asked about a dossier, whose intention stores externalID.
// d may lack its intention and its messages: see packed.List.UnpackHead.
func (f *Flow) question(d *dossier.Dossier, externalID string) providers.Question {
	if produced := d.Past().Last(dossier.RulingProduced); produced != nil && externalID == "" {
		externalID = produced.ExternalID
	}
	q := providers.Question{
		Name:        dossier.ID{Scope: d.Scope, Key: d.Key},
		Reference:   d.Reference,
		Account:     d.Account,
		ExternalID:  externalID,
		QuietPeriod: f.Policy.QuietPeriod,
		SeenIDs:     d.Past().SeenIDs,
		Disowned:    d.Past().Disowned,
		Amount:      d.Amount,
		Customer:    d.Customer,
		Parent:      d.Parent,
	}
	setPeriod(&q, d)
	if d.OneOfMany() {
		// The provider must look as if the other instalments were not there, or one would pass for this effect.
		others := slices.DeleteFunc(d.OthersIDs(), func(id string) bool { return id == externalID })
		q.Disowned = append(others, q.Disowned...)
	}
	if f.Policy.SendsKey {
		q.Key = d.Key
	}
	return q
}

// AskAbout puts a case to its provider as if it held this external id.
func (v *View) AskAbout(ctx context.Context, c *Case, externalID string) dossier.Answer {
	if c.IsOrphan() {
		return c.Answer // it has one object, whatever id is named
	}
	session := v.sessions[c.Flow.Provider]
	if session == nil {
		return dossier.Answer{}
	}
	q := c.Flow.question(&c.Dossier, externalID)
	if stored := c.ExternalID(); stored != "" && !slices.Contains(q.SeenIDs, stored) {
		q.SeenIDs = append(slices.Clone(q.SeenIDs), stored)
	}
	return providers.Ask(ctx, session, q)[0]
}
