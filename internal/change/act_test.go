package change

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

func TestAHandBackIsATryUnlessItCertainlyFailed(t *testing.T) {
	for _, c := range []struct {
		err     error
		phase   phase
		outcome dossier.Outcome
		try     bool
	}{
		{nil, sent, "", true},
		{fmt.Errorf("%w: connection reset", errInDoubt), sent, "", true},
		{queues.ErrChanged, ended, dossier.OutcomeSkipped, false},
		{audit.ErrHalted, ended, dossier.OutcomeSkipped, false},
		{errLate, ended, dossier.OutcomeSkipped, false},
		{errors.New("permission denied"), ended, dossier.OutcomeFailed, false},
	} {
		a := &attempt{route: routes[config.ViaQueue], phase: checked}
		new(acting).conclude(a, c.err)
		if a.phase != c.phase || a.Outcome != c.outcome || a.delivery.countsAsTry() != c.try {
			t.Errorf("%v: phase %d, outcome %q, delivery %d", c.err, a.phase, a.Outcome, a.delivery)
		}
	}
}

func TestARequestWhoseCommitIsInDoubtIsNoTry(t *testing.T) {
	a := &attempt{route: routes[config.ViaHTTP], phase: checked}
	new(acting).conclude(a, notSentBecause(errInDoubt))
	if a.Outcome != dossier.OutcomeFailed || a.delivery.countsAsTry() {
		t.Errorf("outcome %q, delivery %d", a.Outcome, a.delivery)
	}
}

func TestOneOldAnswerStopsItsGroup(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	run := &Run{Run: &audit.Run{}, engine: &Engine{Sources: &preview.Sources{Clock: func() time.Time { return now }}}}
	fresh := &attempt{actBy: now.Add(time.Second)}
	old := &attempt{actBy: now.Add(-time.Second)}
	if err := run.stillAllowed(context.Background(), wave{fresh}); err != nil {
		t.Errorf("fresh evidence: %v", err)
	}
	if err := run.stillAllowed(context.Background(), wave{fresh, old}); !errors.Is(err, errLate) {
		t.Errorf("old evidence: %v", err)
	}
}

func TestAGroupGoesAloneOnlyIfNothingWasCommitted(t *testing.T) {
	for _, c := range []struct {
		together error
		calls    int
	}{{nil, 1}, {errInDoubt, 1}, {queues.ErrChanged, 3}} {
		calls, concluded := 0, 0
		togetherElseAlone(wave{{}, {}}, func(group wave) error {
			calls++
			if len(group) > 1 {
				return c.together
			}
			return nil
		}, func(*attempt, error) { concluded++ })
		if calls != c.calls || concluded != 2 {
			t.Errorf("after %v: performed %d times, concluded %d", c.together, calls, concluded)
		}
	}
}
