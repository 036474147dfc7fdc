//go:build stacks

package faults

import (
	"cmp"
	"slices"
	"testing"
)

// TestOnTheOtherStacks runs the named scenarios that the quick tests leave out.
func TestOnTheOtherStacks(t *testing.T) {
	for name, scenarios := range map[string]func(*suite){
		"CapturesAndRefunds":  capturesAndRefunds,
		"Finishing":           finishing,
		"Decisions":           decisionsAndPurges,
		"LateRequests":        lateLandings,
		"Kills":               kills,
		"KillsDuringRecovery": killsDuringRecovery,
		"OperatorsAtOnce":     operatorsAtOnce,
		"APausedOperator":     pausedOperator,
		"LostReplies":         lostReplies,
		"LostRepliesToCommit": lostRepliesToCommit,
		"DatabaseRestarts":    databaseRestarts,
		"Workers":             troubledWorkers,
		"Keys":                expiringKeys,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSuite(t)
			defer s.wait()
			s.takes = func(on stack) bool { return !on.isQuick() }
			scenarios(s)
		})
	}
}

func TestTheSuiteCanFail(t *testing.T) {
	s := newSuite(t)
	defer s.wait()
	for name, m := range mutations {
		s.inLane(name, func(t *testing.T, l *lane) {
			tr := newTrial(t, l, cmp.Or(m.on, viaQueue), name)
			m.play(tr)
			found := tr.conclude()
			if i := slices.IndexFunc(found, func(b breach) bool { return b.promise == m.breaks }); i >= 0 {
				t.Logf("caught: %s: %s", found[i].promise, found[i].detail)
			} else {
				t.Errorf("without its %s, the binary showed no %s: %v", name, m.breaks, found)
			}
		})
	}
}
