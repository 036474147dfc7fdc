package status

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/providers"
)

// Cause sorts failed messages into a few kinds. An error's own text could hold a key, and has no bound.
type Cause string

// The causes.
const (
	Final         Cause = "final"         // a replay would fail again
	Undecodable   Cause = "undecodable"   // the message cannot be read
	Indeterminate Cause = "indeterminate" // the effect may yet appear
	Other         Cause = "other"
)

var causes = []Cause{Final, Undecodable, Indeterminate, Other}

// Failures counts the failed messages that have one cause.
type Failures struct {
	Cause    Cause `json:"cause"`
	Messages int   `json:"messages"`
	// Retries counts their tries after the first. It is nil when a queue keeps no count.
	Retries *int `json:"retries"`
}

func (r Reader) readDossiers(ctx context.Context, view *preview.View, flow *preview.Flow, f *Flow) error {
	stored := newRecall(r.Sources.Journal)
	if r.Cached {
		view = view.With(preview.AnswersFrom(func(c *preview.Case) { stored.give(ctx, c) }))
	}
	result, err := view.Judge(ctx, preview.Selection{Flows: []string{flow.Name}})
	if err != nil {
		return err
	}
	if stored.err != nil {
		return stored.err
	}
	if err := view.AddKitStrays(ctx, r.Config, result); err != nil {
		return err
	}
	counts := map[Name]float64{}
	var judged []*preview.Case
	for _, c := range result.Cases {
		for _, name := range troublesOf(c, f.At) {
			counts[name]++
		}
		switch {
		case c.Unreachable() && c.Answer.Coverage == nil && r.Cached:
			counts[UnaskedDossiers]++
			continue
		case c.Unreachable():
			counts[UnreachableDossiers]++
			f.LookUpFailure = c.Verdict.Why
		case c.Verdict.Code == dossier.ParameterCollision:
			counts[ParameterCollisions]++
		case c.Verdict.Code == dossier.Blocked:
			counts[BlockedIntentions]++
		}
		judged = append(judged, c)
	}
	f.Strays = result.Strays
	f.Groups = preview.Groups(judged)
	f.Values[OpenDossiers] = float64(len(result.Cases))
	// To see none among dossiers that have no answer is not to know that there is none.
	answered := counts[UnaskedDossiers]+counts[UnreachableDossiers] == 0
	captures := flow.Provider != nil && flow.Provider.Info().Action == providers.Capture
	for name, available := range map[Name]bool{
		ExpiringAuthorisations: captures && (answered || counts[ExpiringAuthorisations] > 0),
		OverdueDossiers:        true, ParameterCollisions: len(flow.Queues) > 0, UnaskedDossiers: flow.Provider != nil,
		UnreachableDossiers: flow.Provider != nil && (counts[UnaskedDossiers] == 0 || counts[UnreachableDossiers] > 0 || len(judged) > 0),
		DoubleEffects:       flow.Provider != nil && (answered || counts[DoubleEffects] > 0),
		BlockedIntentions:   ordered(ctx, flow) && (answered || counts[BlockedIntentions] > 0),
	} {
		if available {
			f.Values[name] = counts[name]
		}
	}
	if len(flow.Queues) > 0 {
		f.countFailures(flow, result.Cases)
	}
	return nil
}

// troublesOf names the indicators that an open dossier raises because somebody has to act on it.
func troublesOf(c *preview.Case, at time.Time) []Name {
	// One that a person closed is open only while its provider cannot be asked. They have dealt with what was known.
	if c.Ruling().Closes() {
		return nil
	}
	var troubles []Name
	if at.Sub(began(c)) > c.Flow.Policy.ConvergeWithin && !began(c).IsZero() {
		troubles = append(troubles, OverdueDossiers)
	}
	if deadline := c.Answer.Deadline(); !deadline.IsZero() && deadline.Sub(at) < expiryNotice {
		troubles = append(troubles, ExpiringAuthorisations)
	}
	if classify.Duplicated(&c.Dossier) {
		troubles = append(troubles, DoubleEffects)
	}
	return troubles
}

// began is the first try where a date says so, so that a dossier that is tried over and over still grows old.
func began(c *preview.Case) time.Time {
	switch {
	case c.Intention != nil:
		return c.FirstTry
	case len(c.Failed) > 0:
		return c.Failed[0].FailedAt
	}
	return c.LastTry
}

// ordered reports whether any of the flow's sources names an aggregate.
// What the relay holds back is no open dossier, so it cannot be counted here.
func ordered(ctx context.Context, flow *preview.Flow) bool {
	if flow.Relay {
		return false
	}
	if flow.Records != nil {
		if mapping, err := flow.Records.Mapping(ctx); err == nil && mapping.Columns["aggregate"].Name != "" {
			return true
		}
	}
	return slices.ContainsFunc(flow.Bindings, func(b *preview.Binding) bool { return b.Fields["aggregate"] != "" })
}

func (f *Flow) countFailures(flow *preview.Flow, cases []*preview.Case) {
	counted := !slices.ContainsFunc(flow.Bindings, func(b *preview.Binding) bool { return !b.Description.CountsTries })
	messages := map[Cause]int{}
	retries := map[Cause]int{}
	var oldest time.Time
	for _, c := range cases {
		for _, m := range c.Failed {
			cause := causeOf(c, m)
			messages[cause]++
			retries[cause] += max(int(m.Tries)-1, 0)
			oldest = earlier(oldest, m.FailedAt)
		}
	}
	for _, cause := range causes {
		failures := Failures{Cause: cause, Messages: messages[cause]}
		if counted {
			failures.Retries = new(retries[cause])
		}
		f.Failures = append(f.Failures, failures)
	}
	if len(messages) == 0 || !oldest.IsZero() {
		f.Values[OldestMessage] = age(oldest, f.At)
	}
}

// causeOf goes by the recorded error before the verdict, which a provider's silence would hide.
func causeOf(c *preview.Case, m *dossier.Message) Cause {
	policy := &c.Flow.Policy
	last := ""
	if len(m.Errors) > 0 {
		last = m.Errors[len(m.Errors)-1]
	}
	switch {
	case m.Undecodable != "":
		return Undecodable
	case c.State() == dossier.FailedFinal, c.Verdict.Code == dossier.ProviderRefused, last != "" && classify.Matches(policy.Final, last):
		return Final
	case c.Flow.Relay && strings.HasPrefix(last, kit.Refused):
		return Final
	case policy.IsIndeterminate(last):
		return Indeterminate
	}
	return Other
}
