package classify

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
)

func TestItemsOfOneMessage(t *testing.T) {
	type codes = []dossier.Code
	const (
		absent    = dossier.EffectAbsent
		confirmed = dossier.EffectConfirmed
		mixed     = dossier.PartlyHandled
		resumed   = dossier.ResumeDecided
	)
	succeeded := state(dossier.Succeeded)
	resume := decided(dossier.RulingResume)
	another := func(s *scene) {
		s.Failed = append(s.Failed, &dossier.Message{Queue: "q", ID: "2", Params: s.Params, FailedAt: s.LastTry})
	}
	for name, test := range map[string]struct {
		items [][]edit
		// unseen is how many more items the message has.
		unseen int32
		want   codes
	}{
		"all absent":                  {items: [][]edit{{}, {}}, want: codes{absent, absent}},
		"all charged":                 {items: [][]edit{{paid}, {paid}}, want: codes{confirmed, confirmed}},
		"a mix":                       {items: [][]edit{{paid}, {}}, want: codes{mixed, mixed}},
		"one refused":                 {items: [][]edit{{refused}, {}}, want: codes{dossier.ProviderRefused, mixed}},
		"one may still land":          {items: [][]edit{{aged(time.Second)}, {paid}}, want: codes{dossier.TooRecent, dossier.Blocked}},
		"resumed on the charged item": {items: [][]edit{{paid, succeeded, resume}, {}}, want: codes{resumed, absent}},
		"resumed on the absent item":  {items: [][]edit{{paid, succeeded}, {resume}}, want: codes{resumed, absent}},
		"resumed, with no guard":      {items: [][]edit{{paid}, {resume}}, want: codes{mixed, mixed}},
		"resumed, with one refused": {
			items: [][]edit{{paid, succeeded, resume}, {}, {refused}}, want: codes{mixed, mixed, dossier.ProviderRefused},
		},
		"resumed, with one abandoned": {
			items: [][]edit{{decided(dossier.RulingAbandon)}, {resume}}, want: codes{dossier.ClosedByDecision, mixed},
		},
		"one would send another message": {items: [][]edit{{another}, {}}, want: codes{mixed, mixed}},
		"absent, with an item unseen":    {items: [][]edit{{}, {}}, unseen: 1, want: codes{mixed, mixed}},
		"charged, with an item unseen":   {items: [][]edit{{paid}, {paid}}, unseen: 1, want: codes{mixed, mixed}},
	} {
		t.Run(name, func(t *testing.T) {
			policy := stage().p
			policy.WritesSucceeded = false
			var items []Item
			for n, edits := range test.items {
				s := stage(edits...)
				s.Key = fmt.Sprint("pay-", n)
				s.Failed[0].Items = int32(len(test.items)) + test.unseen
				items = append(items, Item{Dossier: &s.Dossier, Alone: s.verdict()})
			}
			var got codes
			for _, verdict := range Together(items, &policy) {
				got = append(got, verdict.Code)
				if verdict.Class != table[Rank(verdict.Code)].Class {
					t.Errorf("%s has the class %s", verdict.Code, verdict.Class)
				}
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

func TestAnArchivedMessageOfSeveralItemsIsNotSentForOne(t *testing.T) {
	s := stage(noMessage)
	s.History.Archived = &dossier.Message{Queue: "q", ID: "1", Items: 2}
	if got := s.verdict().Code; got != dossier.NoCommand {
		t.Errorf("got %s", got)
	}
}
