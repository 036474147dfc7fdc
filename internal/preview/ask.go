package preview

import (
	"context"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
)

func (v *View) session(provider providers.Provider) providers.Session {
	if v.sessions[provider] == nil {
		v.sessions[provider] = provider.Session()
	}
	return v.sessions[provider]
}

// askable is false of a dossier that is known to be broken, which then costs no request.
func (c *Case) askable() bool {
	return c.Flow.Provider != nil && c.Key != "" && c.Invalid == "" && !c.LastTry.IsZero()
}

// ask replaces the cases' answers.
func (v *View) ask(ctx context.Context, cases []*Case) {
	byProvider := map[providers.Provider][]*Case{}
	for _, c := range cases {
		c.Answer = (dossier.Answer{})
		if c.askable() {
			byProvider[c.Flow.Provider] = append(byProvider[c.Flow.Provider], c)
		}
	}
	for provider, cases := range byProvider {
		started := time.Now()
		answers := v.session(provider).LookUp(ctx, providers.Questions{Count: len(cases),
			At: func(i int) providers.Question { return cases[i].Flow.question(&cases[i].Dossier, cases[i].storedID()) }})
		for i, c := range cases {
			c.Answer = answers(i)
			c.At = started
		}
	}
}

func (f *Flow) question(d *dossier.Dossier, externalID string) providers.Question {
	return providers.Question{Reference: d.Reference, Account: d.Account, ExternalID: externalID,
		FirstTry: d.FirstTry, LastTry: d.LastTry, QuietPeriod: f.Policy.QuietPeriod}
}

// storedID is the effect's id, as the application or else a person recorded it.
func (c *Case) storedID() string {
	if c.Intention != nil && c.Intention.ExternalID != "" {
		return c.Intention.ExternalID
	}
	if h := c.History; h != nil && h.Decision != nil && h.Decision.Ruling == dossier.RulingProduced {
		return h.Decision.ExternalID
	}
	return ""
}

// AskAbout puts a case to its provider as if it held this external id.
func (v *View) AskAbout(ctx context.Context, c *Case, externalID string) dossier.Answer {
	if v.sessions[c.Flow.Provider] == nil {
		return dossier.Answer{}
	}
	return providers.Ask(ctx, v.sessions[c.Flow.Provider], c.Flow.question(&c.Dossier, externalID))[0]
}
