package audit

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// Each operator's link falls silent at one point of a claim. The halt is given less time than the server needs
// to end a stalled transaction, so it passes only by not waiting for it.
func TestAHaltDoesNotWaitForAStalledRun(t *testing.T) {
	t.Parallel()
	for name, marker := range map[string]string{"archiving": "message of k", "staging": `"event":"claimed"`, "committing": "sha256("} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			link := dbtest.NewLink(t, f.url)
			stalled := connect(t, link.URL).start("alice")
			link.CutAt(marker)
			claimed := make(chan error)
			go func() { claimed <- claimOne(stalled, "k") }()
			for link.Cuts() == 0 {
				time.Sleep(time.Millisecond)
			}

			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
			defer cancel()
			halt, err := f.Start(ctx, Actor{Command: "halt"})
			f.check(err)
			defer halt.Close()
			f.check(halt.SetHalt(ctx, true))
			f.check(halt.Finish(ctx, Report{}))

			link.Reset()
			if err := <-claimed; err == nil {
				t.Error("the stalled claim went through")
			}
			f.mustVerify()
		})
	}
}

func claimOne(run *Run, key string) error {
	message := []byte("message of " + key)
	attempt := &Attempt{ID: payment(key), Intent: Intent{Action: Send, Messages: []Kept{{Hash: Hash(message)}}}}
	return run.Claim(context.Background(), []*Attempt{attempt}, Originals{Hash(message): message})
}

func TestOthersGoOnSoonAfterAStall(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	link := dbtest.NewLink(t, f.url)
	stalled := connect(t, link.URL).start("alice")
	f.check(claimOne(stalled, "orphan"))
	link.CutAt("message of k")
	if err := claimOne(stalled, "k"); !errors.Is(err, sqldb.ErrSilent) {
		t.Errorf("the stalled claim: %v", err)
	}
	next := f.start("bob")
	if f.send(next, "k", dossier.OutcomeSucceeded, "").Number == 0 {
		t.Error("the stalled claim still holds its dossier")
	}

	// The link never tells the server that the run's session is gone. The run itself does.
	stalled.Close()
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		adopted, err := next.Adopt(t.Context(), []string{"payments"})
		f.check(err)
		if len(adopted) == 1 {
			break
		}
		if time.Since(start) > time.Minute {
			t.Fatal("the stalled run still holds its attempt")
		}
	}
	f.mustVerify()
}

func TestRunsAtOnceKeepOneChain(t *testing.T) {
	f := newFixture(t)
	var group sync.WaitGroup
	for i := range 4 {
		run := f.start("alice")
		group.Go(func() {
			for j := range 10 {
				if err := errors.Join(claimOne(run, fmt.Sprint(i, j)), run.AnnouncePurge(t.Context(), payment(""), "")); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if entries := f.entries(Filter{}); len(entries) != 4+4*20 {
		t.Errorf("there are %d entries", len(entries))
	}
	f.mustVerify()
}

func TestEntriesAreReadAcrossPages(t *testing.T) {
	f := newFixture(t)
	attempts := make([]*Attempt, entryPage+10)
	for i := range attempts {
		attempts[i] = &Attempt{ID: payment(fmt.Sprint(i)), Intent: Intent{Action: Converge}}
	}
	f.check(f.start("alice").Claim(t.Context(), attempts, nil))
	entries := f.entries(Filter{Flows: []string{"payments"}, Last: entryPage + 5})
	if len(entries) != entryPage+5 {
		t.Fatalf("read %d entries", len(entries))
	}
	for i, e := range entries {
		if e.Key != fmt.Sprint(i+5) || e.Attempt != attempts[i+5].Number {
			t.Fatalf("entry %d is about %s, in attempt %d", e.Seq, e.Key, e.Attempt)
		}
	}
}
