package report

import (
	"io"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview"
)

// MaxWaiters bounds the list of what waits on one dossier.
const MaxWaiters = 20

// subject opens every line about one dossier.
type subject struct {
	Type string `json:"type"`
	dossier.ID
	Reference string `json:"reference"`
	Amount    string `json:"amount,omitempty"`
	Currency  string `json:"currency,omitempty"`
}

func subjectOf(lineType string, c *preview.Case) subject {
	return subject{Type: lineType, ID: c.ID, Reference: c.Reference, Amount: c.Amount.Decimal(),
		Currency: c.Amount.Currency}
}

// DossierLine is a dossier in JSON.
type DossierLine struct {
	subject
	State          dossier.State     `json:"state"`
	Evidence       dossier.Evidence  `json:"evidence"`
	Class          dossier.Class     `json:"class"`
	Code           dossier.Code      `json:"code"`
	Waiting        bool              `json:"waiting"`
	RetryAt        time.Time         `json:"retry_at,omitzero"`
	Open           bool              `json:"open"`
	Explanation    string            `json:"explanation"`
	Next           string            `json:"next,omitempty"`
	ExternalID     string            `json:"external_id,omitempty"`
	CorrelationID  string            `json:"correlation_id,omitempty"`
	Aggregate      string            `json:"aggregate,omitempty"`
	Effects        []effectLine      `json:"effects,omitempty"`
	Awaiting       *effectLine       `json:"awaiting,omitempty"`
	Deadline       time.Time         `json:"deadline,omitzero"`
	LookAlikes     []lookAlikeLine   `json:"look_alikes,omitempty"`
	MoreLookAlikes bool              `json:"more_look_alikes,omitempty"`
	Messages       []string          `json:"messages,omitempty"`
	Error          string            `json:"error,omitempty"`
	FirstTry       time.Time         `json:"first_try,omitzero"`
	LastTry        time.Time         `json:"last_try,omitzero"`
	Replays        int               `json:"replays"`
	WaitsOn        []string          `json:"waits_on,omitempty"`
	Blocks         []string          `json:"blocks,omitempty"`
	Decision       *dossier.Decision `json:"decision,omitempty"`
	Assignee       string            `json:"assignee,omitempty"`
	Notes          []noteLine        `json:"notes,omitempty"`
}

type effectLine struct {
	ID        string           `json:"id"`
	Evidence  dossier.Evidence `json:"evidence"`
	Status    string           `json:"status"`
	Amount    string           `json:"amount,omitempty"`
	Currency  string           `json:"currency,omitempty"`
	CreatedAt time.Time        `json:"created_at,omitzero"`
	Dashboard string           `json:"dashboard,omitempty"`
}

type lookAlikeLine struct {
	effectLine
	Resemblance dossier.Resemblance `json:"resemblance"`
	Reference   string              `json:"reference,omitempty"`
	Customer    string              `json:"customer,omitempty"`
	Parent      string              `json:"parent,omitempty"`
}

func lookAlikeLineOf(o dossier.LookAlike) lookAlikeLine {
	return lookAlikeLine{
		effectLine: effectLineOf(*o.Effect), Resemblance: o.Resemblance,
		Reference: o.Reference, Customer: o.Customer, Parent: o.Parent,
	}
}

// Dashboard is the address at which a person can see one of a case's objects, or "".
func Dashboard(c *preview.Case, id string) string {
	if c.Flow == nil || c.Flow.Provider == nil || id == "" {
		return ""
	}
	if addressOf := c.Flow.Provider.Info().Dashboard; addressOf != nil {
		return addressOf(id)
	}
	return ""
}

func effectLineOf(e dossier.Effect) effectLine {
	return effectLine{
		ID: e.ID, Evidence: e.Evidence, Status: e.Status,
		Amount: e.Amount.Decimal(), Currency: e.Amount.Currency, CreatedAt: e.CreatedAt.UTC(),
	}
}

// Dossier gives a case's JSON form.
func Dossier(c *preview.Case) DossierLine {
	v := c.Verdict
	line := DossierLine{
		subject:       subjectOf("dossier", c),
		State:         c.State(),
		Evidence:      v.Evidence,
		Class:         v.Class,
		Code:          v.Code,
		Waiting:       v.Waiting(),
		RetryAt:       v.RetryAt.UTC(),
		Open:          c.Open,
		Explanation:   v.Why,
		Next:          Next(c),
		ExternalID:    c.ExternalID(),
		CorrelationID: c.CorrelationID,
		Aggregate:     c.Aggregate,
		Error:         c.LastError(),
		FirstTry:      c.FirstTry.UTC(),
		LastTry:       c.LastTry.UTC(),
		Replays:       c.Past().Replays,
		WaitsOn:       Names(c.WaitsOn()),
		Blocks:        Names(c.Waiters(MaxWaiters)),
		Decision:      c.Standing(),
		Assignee:      c.Past().Assignee,
		Notes:         noteLines(c),
	}
	for _, e := range c.Answer.Effects {
		effect := effectLineOf(e)
		effect.Dashboard = Dashboard(c, e.ID)
		line.Effects = append(line.Effects, effect)
	}
	if awaiting := c.Answer.Awaiting; awaiting != nil {
		line.Awaiting = new(effectLineOf(*awaiting))
		line.Deadline = c.Answer.Deadline().UTC()
	}
	for _, o := range c.Answer.LookAlikes {
		line.LookAlikes = append(line.LookAlikes, lookAlikeLineOf(o))
	}
	line.MoreLookAlikes = c.Answer.MoreLookAlikes
	for _, m := range c.Failed {
		line.Messages = append(line.Messages, m.Row())
	}
	return line
}

// Names lists the cases as tables name them.
func Names(cases []*preview.Case) []string {
	var list []string
	for _, c := range cases {
		list = append(list, c.Name())
	}
	return list
}

// tally is the part of a summary that counts dossiers.
type tally struct {
	// Counts has every class. Waiting says how many of to-arbitrate need only time.
	Counts  map[dossier.Class]int `json:"counts"`
	Waiting int                   `json:"waiting"`
}

func tallyOf(groups []audit.Group) tally {
	t := tally{Counts: map[dossier.Class]int{}}
	for _, class := range dossier.Classes {
		t.Counts[class] = 0
	}
	for _, g := range groups {
		t.Counts[g.Class] += g.Count
		if g.Waiting {
			t.Waiting += g.Count
		}
	}
	return t
}

// StoryLine is a dossier in full, in JSON.
type StoryLine struct {
	DossierLine
	Details   map[string]string   `json:"details,omitempty"`
	Reversals []reversalLine      `json:"reversals,omitempty"`
	Timeline  []Event             `json:"timeline"`
	Payloads  []preview.Payload   `json:"payloads"`
	Webhooks  []kit.StoredWebhook `json:"webhooks"`
}

// StoryOf gives a story's JSON form.
func StoryOf(s *preview.Detail) StoryLine {
	line := StoryLine{DossierLine: Dossier(s.Case), Timeline: Timeline(s), Payloads: s.Payloads, Webhooks: s.Webhooks}
	line.Details = map[string]string{}
	for _, detail := range s.Details {
		line.Details[detail.Name] = detail.Value
	}
	for _, reversal := range s.Reversals {
		line.Reversals = append(line.Reversals, reversalLineOf(reversal))
	}
	return line
}

// MatchJSON writes one of several dossiers that a search found. It has no verdict unless its provider was asked.
func MatchJSON(w io.Writer, c *preview.Case) {
	if !c.Unasked() {
		Line(w, Dossier(c))
		return
	}
	Line(w, struct {
		subject
		State   dossier.State `json:"state"`
		LastTry time.Time     `json:"last_try,omitzero"`
	}{subjectOf("match", c), c.State(), c.LastTry.UTC()})
}

// CountsJSON closes a list of dossiers.
func CountsJSON(w io.Writer, cases []*preview.Case) {
	Line(w, struct {
		Type string `json:"type"`
		tally
	}{"summary", tallyOf(preview.Groups(cases))})
}
