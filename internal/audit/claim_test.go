package audit

import (
	"errors"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
)

func TestOneRunHoldsADossier(t *testing.T) {
	f := newFixture(t)
	first := f.claim(f.start("alice"), "k")
	second := f.claim(f.start("bob"), "k")
	if first.Number == 0 || second.Number != 0 {
		t.Errorf("the attempts have the numbers %d and %d", first.Number, second.Number)
	}
	if holder := f.history("k").HeldBy; holder != "run 1 of alice" {
		t.Errorf("it is held by %q", holder)
	}
	message, err := f.Original(t.Context(), first.Intent.Sent.Hash)
	if string(message) != "message of k" {
		t.Errorf("the archive holds %q, %v", message, err)
	}
	f.mustVerify()
}

func TestNoSendIsMarkedDuringAHalt(t *testing.T) {
	f := newFixture(t)
	run := f.start("alice")
	attempt := f.claim(run, "k")
	f.check(f.start("bob").SetHalt(t.Context(), true))
	if err := run.MarkSent(t.Context(), attempt); !errors.Is(err, ErrHalted) {
		t.Errorf("during the halt: %v", err)
	}
	if !f.history("k").LastSend.IsZero() {
		t.Error("the refused send was marked")
	}
	f.check(f.start("bob").SetHalt(t.Context(), false))
	f.check(run.MarkSent(t.Context(), attempt))
	f.mustVerify()
}

func TestOnlyTheAttemptsOfADeadRunAreAdopted(t *testing.T) {
	f := newFixture(t)
	flows := []string{"payments"}
	first := f.start("alice")
	attempt := f.claim(first, "k")
	second := f.start("bob")
	adopted, err := second.Adopt(t.Context(), flows)
	if err != nil || len(adopted) != 0 {
		t.Fatalf("from a live run: %d attempts, %v", len(adopted), err)
	}

	first.Close()
	adopted, err = second.Adopt(t.Context(), flows)
	if err != nil || len(adopted) != 1 {
		t.Fatalf("from a dead run: %d attempts, %v", len(adopted), err)
	}
	if err := first.MarkSent(t.Context(), attempt); !errors.Is(err, ErrTakenOver) {
		t.Errorf("the first holder's send: %v", err)
	}
	attempt.Outcome = dossier.OutcomeSkipped
	f.check(first.Settle(t.Context(), []*Attempt{attempt}))
	if last := f.entries(Filter{Last: 1})[0]; last.Event != Late || f.history("k").HeldBy == "" {
		t.Errorf("the first holder's result was recorded as %s", last.Event)
	}
	f.mustVerify()
}

func TestSettlingTwiceRecordsOnce(t *testing.T) {
	f := newFixture(t)
	run := f.start("alice")
	attempt := f.send(run, "k", dossier.OutcomeUnknown, "no effect has been seen yet")
	f.check(run.Settle(t.Context(), []*Attempt{attempt}))
	if entries := f.entries(Filter{Keys: []string{"k"}}); len(entries) != 2 {
		t.Errorf("there are %d entries", len(entries))
	}
	if h := f.history("k"); h.Replays != 1 || !h.Unfinished || !h.EndedUnknown {
		t.Errorf("after one try: %+v", h)
	}

	f.send(run, "k", dossier.OutcomeSucceeded, "")
	unfinished, err := f.Unfinished(t.Context(), "payments")
	if err != nil || len(unfinished) != 0 || f.history("k").Replays != 2 {
		t.Errorf("after a success: %v, %v", unfinished, err)
	}
	f.mustVerify()
}
