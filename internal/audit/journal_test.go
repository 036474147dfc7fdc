package audit

import (
	"context"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// fixture is a migrated journal on a real server.
type fixture struct {
	*Journal
	t   *testing.T
	url string
}

func newFixture(t *testing.T) *fixture {
	return migrated(t, dbtest.Postgres(t))
}

func migrated(t *testing.T, url string) *fixture {
	f := connect(t, url)
	_, err := f.Migrate(t.Context())
	f.check(err)
	return f
}

func connect(t *testing.T, url string) *fixture {
	pool, err := sqldb.OpenPool(url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { sqldb.ClosePool(pool) })
	return &fixture{Journal: NewJournal(NewReader(pool)), t: t, url: url}
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) start(author string) *Run {
	f.t.Helper()
	run, err := f.Start(context.Background(), Actor{Command: "replay", Author: author, Reason: "a test"})
	f.check(err)
	f.t.Cleanup(run.Close)
	return run
}

func payment(key string) dossier.ID { return dossier.ID{Flow: "payments", Key: key} }

// claim opens an attempt to send a dossier's one message, whose bytes are "message of KEY".
func (f *fixture) claim(run *Run, key string) *Attempt {
	f.t.Helper()
	message := []byte("message of " + key)
	kept := Kept{Queue: "failed", ID: "1", Hash: Hash(message)}
	attempt := &Attempt{ID: payment(key), Intent: Intent{Action: Send, Via: "queue", Messages: []Kept{kept}, Sent: &kept}}
	f.check(run.Claim(f.t.Context(), []*Attempt{attempt}, Originals{kept.Hash: message}))
	return attempt
}

// send takes a dossier through a whole attempt.
func (f *fixture) send(run *Run, key string, outcome dossier.Outcome, detail string) *Attempt {
	f.t.Helper()
	attempt := f.claim(run, key)
	f.check(run.MarkSent(f.t.Context(), attempt))
	attempt.Outcome = outcome
	attempt.Result = Result{Tried: true, Detail: detail, After: &Snapshot{}}
	f.check(run.Settle(f.t.Context(), []*Attempt{attempt}))
	return attempt
}

func (f *fixture) history(key string) *dossier.History {
	f.t.Helper()
	query := HistoryQuery{Flow: "payments", Keys: []string{key}, Relate: func(*Attempt) Relation { return SameFlow }}
	histories, err := f.RelatedHistories(f.t.Context(), query)
	f.check(err)
	if histories[payment(key)] == nil {
		f.t.Fatalf("%q has no history", key)
	}
	return histories[payment(key)]
}

func (f *fixture) entries(filter Filter) []Entry {
	f.t.Helper()
	var entries []Entry
	f.check(f.Entries(f.t.Context(), filter, func(e Entry) error {
		entries = append(entries, e)
		return nil
	}))
	return entries
}

// fault is what Verify finds wrong, or "".
func (f *fixture) fault() string {
	f.t.Helper()
	found, err := f.Verify(f.t.Context(), "")
	f.check(err)
	return found.Fault
}

func (f *fixture) mustVerify() {
	f.t.Helper()
	if fault := f.fault(); fault != "" {
		f.t.Error(fault)
	}
}
