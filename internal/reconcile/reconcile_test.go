package reconcile

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

var (
	now       = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	yesterday = now.Add(-30 * time.Hour)
)

type edit func(*preview.Case)

// judged is a dossier that failed yesterday and never reached its provider, after some edits.
func judged(edits ...edit) *preview.Case {
	writes := map[dossier.State]config.Strings{dossier.Succeeded: {"UPDATE orders"}, dossier.FailedRetryable: nil, dossier.FailedFinal: nil}
	c := &preview.Case{At: now, Flow: &preview.Flow{
		Flow: &config.Flow{
			Name: "payments", Provider: "stripe", OnRollback: config.Strings{"UPDATE orders"},
			Intentions: &config.Intentions{Writes: writes}, Replay: &config.Replay{},
		},
		Policy: classify.Policy{
			HasIntentions: true, WritesSucceeded: true, QuietPeriod: 5 * time.Minute, StaleAfter: 15 * time.Minute,
			Replays: true, ViaQueue: true, MaxReplays: 3,
		},
	}}
	c.Dossier = dossier.Dossier{
		ID: dossier.ID{Flow: "payments", Key: "pay-1"}, Params: dossier.Params{Reference: "CMD-1"},
		FirstTry: yesterday, LastTry: yesterday, History: &dossier.History{},
		Intention: &dossier.Intention{State: dossier.Unknown, CreatedAt: yesterday, TouchedAt: yesterday, HasUpdatedAt: true},
		Failed:    []*dossier.Message{{Queue: "failed", ID: "1", FailedAt: yesterday}},
		Answer:    dossier.Answer{Coverage: &dossier.Coverage{At: now, Period: dossier.Period{From: yesterday, To: now}}},
	}
	for _, e := range edits {
		e(c)
	}
	c.Open = classify.Open(&c.Dossier, &c.Flow.Policy, now)
	c.Verdict = classify.Classify(&c.Dossier, classify.Neighbours{}, &c.Flow.Policy, now)
	return c
}

func shows(evidence dossier.Evidence) edit {
	return func(c *preview.Case) {
		id := "pi_" + string(rune('1'+len(c.Answer.Effects)))
		c.Answer.Effects = append(c.Answer.Effects, dossier.Effect{ID: id, Evidence: evidence, Final: true})
	}
}

func row(state dossier.State, externalID string) edit {
	return func(c *preview.Case) {
		c.Intention.State = state
		c.Intention.ExternalID = externalID
	}
}

func decided(ruling dossier.Ruling) edit {
	return func(c *preview.Case) {
		decision := &dossier.Decision{Ruling: ruling, Version: dossier.DecisionVersion, Facts: c.Facts()}
		c.History.Decisions = append(c.History.Decisions, decision)
	}
}

var paid = shows(dossier.Produced)

func unprovable(c *preview.Case) { c.Answer.Coverage = &dossier.Coverage{Gap: "no look-up"} }
func away(c *preview.Case)       { c.Answer.Coverage = &dossier.Coverage{Failure: "503"} }
func recent(c *preview.Case)     { c.LastTry = now.Add(-time.Minute) }
func handled(c *preview.Case)    { c.Failed[0].Handled = true }
func noMessage(c *preview.Case)  { c.Failed = nil }

func writesNothing(c *preview.Case) {
	c.Flow.Intentions.Writes = nil
	c.Flow.Policy.WritesSucceeded = false
}

func TestWhatReconcileDoes(t *testing.T) {
	rolledBack := decided(dossier.RulingRolledBack)
	for name, c := range map[string]struct {
		of    *preview.Case
		named []string
		want  string
	}{
		"paid":                 {judged(paid), nil, "converge succeeded"},
		"paid, with no writes": {judged(paid, writesNothing), nil, "left"},
		"absent":               {judged(), nil, "release failed_retryable"},
		"absent, and released": {judged(row(dossier.FailedRetryable, "")), nil, ""},
		"refused for good":     {judged(shows(dossier.Refused)), nil, "finalise failed_final"},
		"not provable":         {judged(unprovable), nil, ""},
		"too recent":           {judged(recent), nil, ""},
		"a closing has lapsed": {judged(decided(dossier.RulingAbandon), paid), nil, ""},
		"rolled back":          {judged(paid, rolledBack), nil, "left"},
		"rolled back, named":   {judged(paid, rolledBack), []string{"pay-1"}, "converge succeeded"},
	} {
		work := Choose([]*preview.Case{c.of}, c.named)
		got := ""
		if len(work.Left) > 0 {
			got = "left"
		}
		for _, ch := range work.Changes {
			got += string(ch.Intent.Action) + " " + string(ch.Intent.State)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhichDecisionsAreOffered(t *testing.T) {
	for name, c := range map[string]struct {
		of   *preview.Case
		want string
	}{
		"absent":            {judged(), "produced abandon replace note"},
		"not provable":      {judged(unprovable), "produced absent abandon replace compensated note"},
		"too recent":        {judged(unprovable, recent), "produced abandon compensated note"},
		"provider away":     {judged(away), "abandon compensated note"},
		"paid":              {judged(paid), "not-ours abandon compensated note"},
		"paid twice":        {judged(paid, paid), "not-ours abandon compensated note"},
		"disputed":          {judged(shows(dossier.Reversed)), "produced not-ours abandon replace compensated note"},
		"work left":         {judged(paid, handled), "not-ours abandon compensated resume note"},
		"an open guard":     {judged(paid, handled, writesNothing), "not-ours abandon compensated note"},
		"a closed guard":    {judged(paid, handled, writesNothing, row(dossier.Succeeded, "")), "not-ours abandon compensated resume note"},
		"closed":            {judged(noMessage, decided(dossier.RulingAbandon)), "note reopen"},
		"closed, then paid": {judged(noMessage, decided(dossier.RulingAbandon), paid), "not-ours abandon compensated note reopen"},
		"in flight":         {judged(func(c *preview.Case) { c.Live = c.Failed }), "note"},
	} {
		var got []string
		for _, ruling := range Allowed(c.of) {
			got = append(got, string(ruling))
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestAnUndoTouchesOnlyWhatWasWrittenAndStillStands(t *testing.T) {
	attempt := func(wrote dossier.State, id string, left dossier.State) *audit.Attempt {
		before := audit.Snapshot{State: dossier.Unknown, ExternalID: new("")}
		return &audit.Attempt{
			Intent:  audit.Intent{Before: before, State: wrote, ExternalID: id, Statements: wrote == dossier.Succeeded},
			Outcome: dossier.OutcomeSucceeded, Result: audit.Result{After: &audit.Snapshot{State: left}},
		}
	}
	converged := attempt(dossier.Succeeded, "pi_1", dossier.Succeeded)
	for name, c := range map[string]struct {
		attempt *audit.Attempt
		now     edit
		want    string
	}{
		"all of it stands":           {converged, row(dossier.Succeeded, "pi_1"), "unknown, id , with statements"},
		"the id is another":          {converged, row(dossier.Succeeded, "pi_9"), "unknown, id pi_9, with statements"},
		"the state is another":       {converged, row(dossier.FailedFinal, "pi_1"), "failed_final, id "},
		"the row is gone":            {converged, func(c *preview.Case) { c.Intention = nil }, ""},
		"the application succeeded":  {attempt(dossier.FailedRetryable, "", dossier.Succeeded), row(dossier.Succeeded, "pi_1"), ""},
		"the attempt wrote no state": {attempt("", "", dossier.Succeeded), row(dossier.Succeeded, "pi_1"), ""},
	} {
		ch := change.New(judged(c.now), audit.Undo)
		if why := addUndo(&ch, c.attempt); why != "" {
			t.Fatalf("%s: %s", name, why)
		}
		got := ""
		if to := ch.Intent.RestoreTo; to != nil {
			got = string(to.State) + ", id " + *to.ExternalID
		}
		if ch.Intent.Statements {
			got += ", with statements"
		}
		if got != c.want {
			t.Errorf("%s: restores %q, want %q", name, got, c.want)
		}
	}
}
