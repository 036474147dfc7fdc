package classify

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

// An axis is one kind of fact. The promises below are stated on the names of its values alone,
// so that they share no code with the table.
type axis []struct {
	name string
	edit edit
}

func keep(*scene) {}

var axes = []axis{
	{{"old", keep}, {"young-key", aged(time.Hour)}, {"recent", aged(time.Minute)}},
	{
		{"unknown", keep}, {"in_progress", state(dossier.InProgress)}, {"succeeded", state(dossier.Succeeded)},
		{"retryable", state(dossier.FailedRetryable)}, {"final", state(dossier.FailedFinal)}, {"unmapped", state("")}, {"no-row", noIntention},
	},
	{
		{"message", keep}, {"no-message", noMessage}, {"handled", handled}, {"500", failing("api_error")}, {"bad-request", failing("ValidationFailed")},
		{"undecodable", func(s *scene) { s.Failed[0].Undecodable = "x" }}, {"signed", func(s *scene) { s.Failed[0].CannotRequeue = "x" }},
		{"live", func(s *scene) { s.Live = s.Failed }},
		{"collision", func(s *scene) {
			s.Failed = append(s.Failed, &dossier.Message{Params: dossier.Params{Amount: euros(1)}})
		}},
	},
	{
		{"complete", keep}, {"local", local}, {"inconclusive", inconclusive}, {"unreachable", unreachable},
		{"silent", func(s *scene) { s.Answer.Coverage = nil }},
		{"partial", func(s *scene) { s.Answer.Coverage.Period.From = now }},
	},
	{
		{"nothing", keep}, {"paid", paid}, {"pending", effect("a", dossier.Pending)}, {"refused", refused}, {"reversed", effect("a", dossier.Reversed)},
		{"twice", func(s *scene) { paid(s); effect("b", dossier.Produced)(s) }}, {"unknown-id", func(s *scene) { s.Answer.UnknownID = true }},
		{"other-amount", func(s *scene) { paid(s); s.Answer.Effects[0].Amount = euros(1) }},
	},
	{{"queue", keep}, {"queue-keyed", sendsKey}, {"http", viaHTTP}, {"http-keyed", func(s *scene) { viaHTTP(s); sendsKey(s) }}},
	{
		{"alone", keep}, {"shared", func(s *scene) { s.SharedWith = "x" }}, {"behind", func(s *scene) { s.n.Blocker = "x" }},
		{"overtaken", func(s *scene) { s.n = Neighbours{Applied: true, LaterApplied: true} }},
		{"left-out", unseen(dossier.ExcludedByWhere)}, {"renamed", renamed},
	},
	{
		{"untouched", keep}, {"held", func(s *scene) { s.History.HeldBy = "x" }}, {"exhausted", func(s *scene) { s.History.Replays = 3 }},
		{"lost-replay", func(s *scene) { s.History.Replays, s.History.EndedUnknown = 1, true }},
	},
	{{"undecided", keep}, {"said-absent", decided(dossier.RulingAbsent)}, {"said-produced", decided(dossier.RulingProduced)}, {"said-resume", decided(dossier.RulingResume)}},
}

type combination []string

func (c combination) is(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(c, name) })
}

// breach names the promise that a verdict breaks, or returns "".
func (c combination) breach(v dossier.Verdict) string {
	sound := !c.is("undecodable", "unmapped", "live", "held", "collision") && !(c.is("in_progress") && c.is("recent"))
	answered := !c.is("unreachable", "silent")
	provenAbsent := c.is("complete", "local") || (c.is("said-absent") && answered)
	keyHolds := c.is("inconclusive", "partial") && c.is("http-keyed") && c.is("young-key") && !c.is("no-row")
	mayLand := c.is("recent") || (!c.is("said-absent") && (c.is("500") || (c.is("lost-replay") && c.is("queue", "http"))))
	unproven := c.is("local", "inconclusive", "partial")
	done := (c.is("paid") && answered) || (c.is("said-produced") && unproven && c.is("nothing", "unknown-id")) ||
		(c.is("succeeded") && unproven && c.is("nothing", "unknown-id"))
	safe := sound && c.is("nothing") && (provenAbsent || keyHolds) && !mayLand && !c.is("succeeded", "final", "said-produced") && (c.is("local") || !c.is("shared"))
	ready := safe && !done && c.is("alone") && c.is("message") && !c.is("exhausted")

	switch {
	case v.Why == "" || v.Why == "The facts fit no rule.":
		return "every dossier gets a verdict from a row"
	case v.Class == dossier.Replayable && c.is("left-out", "renamed"):
		return "nothing is sent for a row or a history that the flow does not take in"
	case v.Code == dossier.ResumeDecided && !(sound && done && c.is("said-resume") && c.is("handled")):
		return "only a person resumes, and only an effect that is done"
	case v.Code == dossier.ResumeDecided:
		return ""
	case v.Class == dossier.Replayable && (!safe || done):
		return "nothing is sent unless the effect is proven absent or the key protects it"
	case v.Class == dossier.Replayable && c.is("behind", "overtaken", "exhausted", "no-message", "bad-request"):
		return "a replay keeps to its order and its bounds"
	case v.Class == dossier.Converged && !(sound && (done || (c.is("local") && c.is("overtaken")))):
		return "a message is closed only when its effect is done"
	case v.Class == dossier.Converged && done && (c.is("handled", "twice", "reversed", "other-amount") || c.is("final", "no-row")):
		return "a discrepancy is never closed in silence"
	case ready && v.Class != dossier.Replayable:
		return "what is provably replayable is replayable"
	case sound && c.is("paid") && answered && c.is("unknown", "retryable") && !c.is("shared", "handled", "left-out") && v.Class != dossier.Converged:
		return "what is provably converged is converged"
	}
	return ""
}

func TestNoCombinationOfFactsBreaksAPromise(t *testing.T) {
	classes := map[dossier.Class]int{}
	breaches := 0
	// There are three million. The stride shares no factor with any axis, so that a sample meets every value.
	stride := 1
	if testing.Short() {
		stride = 53
	}
	walked := 0
	names := make(combination, len(axes))
	edits := make([]edit, len(axes))
	var walk func(depth int)
	walk = func(depth int) {
		if depth < len(axes) {
			for _, value := range axes[depth] {
				names[depth] = value.name
				edits[depth] = value.edit
				// A local flow has no provider to show effects.
				if depth != 4 || names[3] != "local" || value.name == "nothing" {
					walk(depth + 1)
				}
			}
			return
		}
		walked++
		if walked%stride != 0 {
			return
		}
		verdict := stage(edits...).verdict()
		classes[verdict.Class]++
		if promise := names.breach(verdict); promise != "" {
			t.Errorf("%s is %s, against: %s", strings.Join(names, " "), verdict.Code, promise)
			breaches++
			if breaches == 10 {
				t.FailNow()
			}
		}
	}
	walk(0)
	t.Log(classes)
	if len(classes) != len(dossier.Classes) {
		t.Error("some class was never reached")
	}
}
