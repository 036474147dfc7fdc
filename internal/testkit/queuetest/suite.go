package queuetest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/redistest"
)

// Lua starts a script of a Subject that is for Redis. The others are SQL.
const Lua = "-- Lua\n"

// Subject describes an adapter to the suite.
type Subject struct {
	Type queues.Type
	// Options are the queue's keys. Where they say REDIS, the suite starts a Redis and puts its URL.
	Options string
	// Stage returns a database with at least two failed messages that can be handed back, and a live one.
	Stage func(testing.TB) string
	// StageRedis, if set, then fills that Redis. It may move rows there from the database.
	StageRedis func(t testing.TB, server *redistest.Server, databaseURL string)
	// Key is the path of a field that those messages have.
	Key string
	// Edit changes the letter case of a word in every failed payload, which a MySQL comparison would not see.
	Edit string
	// Damage makes the payload of the failed message whose id is %s undecodable.
	Damage string
	// Deliver does to every live message what a worker does when it takes one.
	Deliver string
	// Hold does to every failed message what a worker of the failure queue does when it takes one.
	// Each run of it leaves another hold. It is empty when no worker reads that queue.
	Hold string
	// NewIDs says that a restored message gets a new id, and keeps only its cell "message".
	NewIDs bool
	// Unguarded says that only the journal's claim keeps two hand-backs of one message apart.
	Unguarded bool
}

// Run runs the suite.
func Run(t *testing.T, s Subject) {
	tests := map[string]func(*testing.T, *run){
		"readers agree":                      readersAgree,
		"a bad row hides no other":           badRow,
		"a missing table is named":           missingTable,
		"close, then restore":                closeAndRestore,
		"requeue, then take back":            requeueAndTakeBack,
		"a worker's message is left to it":   workerKeepsIt,
		"a changed row is left alone":        changedRow,
		"rivals hand a message back once":    rivals,
		"a rolled back change leaves no row": rolledBack,
	}
	if s.Hold != "" {
		tests["a dead worker's hold can be ended"] = deadHold
	}
	if s.Unguarded {
		delete(tests, "rivals hand a message back once")
	}
	if s.StageRedis != nil {
		tests["looking at Redis changes nothing"] = lookingIsHarmless
		tests["a user that may only read writes nothing"] = readOnlyUser
		tests["a lost reply is not sent again"] = lostReply
		tests["a Redis that is away is no empty queue"] = redisAway
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			r := start(t, s)
			r.before = r.Messages()
			for _, m := range r.before {
				if m.Place == dossier.InFailureQueue && m.CannotRequeue == "" && m.Fields[s.Key] != "" {
					r.failed = append(r.failed, m)
				}
			}
			slices.SortFunc(r.failed, func(a, b Message) int { return strings.Compare(a.ID, b.ID) })
			if len(r.failed) < 2 || len(r.before) == len(r.failed) {
				t.Fatalf("staged %d messages, %d of them fit to hand back", len(r.before), len(r.failed))
			}
			test(t, r)
		})
	}
}

type run struct {
	Subject
	*Queue
	redis  *redistest.Server // nil for a queue that is all in SQL
	before map[string]Message
	failed []Message
}

func start(t *testing.T, s Subject) *run {
	r := &run{Subject: s}
	url := s.Stage(t)
	if s.StageRedis == nil {
		r.Queue = Open(t, s.Type, url, s.Options)
		return r
	}
	r.redis = redistest.Start(t)
	s.StageRedis(t, r.redis, url)
	r.Queue = Open(t, s.Type, url, r.optionsFor(r.redis.User("operator", password, redistest.ReadWrite)))
	return r
}

func (r *run) optionsFor(redisURL string) string {
	return strings.ReplaceAll(r.Options, "REDIS", redisURL)
}

// script runs one of the subject's scripts.
func (r *run) script(text string) {
	r.T.Helper()
	if strings.HasPrefix(text, Lua) {
		r.redis.Lua(text)
	} else {
		r.SQL(text)
	}
}

// differences gives the messages that are new or changed since the start, and the number gone or changed.
func (r *run) differences() (added []Message, removed int) {
	now := r.Messages()
	for id, m := range now {
		if !m.Original.Equal(r.before[id].Original) {
			added = append(added, m)
		}
	}
	return added, len(r.before) - (len(now) - len(added))
}

// expectRestored is expectUnchanged after a message has come back to the failure queue.
func (r *run) expectRestored(m Message) {
	r.T.Helper()
	if !r.NewIDs {
		r.expectUnchanged()
		return
	}
	added, removed := r.differences()
	if len(added) != 1 || removed != 1 {
		r.T.Fatalf("a restoration added %d rows and removed %d", len(added), removed)
	}
	back := added[0]
	if back.Place != dossier.InFailureQueue || !back.FailedAt.Equal(m.FailedAt) ||
		!slices.Equal(back.Original.Get("message"), m.Original.Get("message")) {
		r.T.Fatalf("restored %+v as %+v", m.Row, back.Row)
	}
	r.before = r.Messages()
}

func (r *run) expectUnchanged() {
	r.T.Helper()
	if added, removed := r.differences(); len(added) > 0 || removed > 0 {
		r.T.Fatalf("%d rows were added or changed, and %d removed or changed", len(added), removed)
	}
}

// handedBack checks that m, and nothing else, has become a live message.
func (r *run) handedBack(m Message) Message {
	r.T.Helper()
	added, removed := r.differences()
	if len(added) != 1 || removed != 1 {
		r.T.Fatalf("a hand-back added %d rows and removed %d", len(added), removed)
	}
	live := added[0]
	if live.Place != dossier.InLiveQueue || live.Type != m.Type || live.Fields[r.Key] != m.Fields[r.Key] || live.Command != m.Command {
		r.T.Fatalf("handed back as %+v", live.Row)
	}
	return live
}

func readersAgree(t *testing.T, r *run) {
	ctx := t.Context()
	scanned := 0
	r.must(r.Scan(ctx, func(row *queues.Row) error {
		loaded := r.before[row.ID]
		scanned++
		if !reflect.DeepEqual(r.Keep(row, loaded.Original), loaded) {
			t.Errorf("Scan gave %+v, and Load %+v", row, loaded.Row)
		}
		if row.FailedAt.IsZero() == row.Failed() || row.Invalid != "" {
			t.Errorf("row %s, in place %d, failed at %v: %s", row.ID, row.Place, row.FailedAt, row.Invalid)
		}
		return nil
	}))
	r.must(r.List(ctx, func(ref queues.Ref) {
		if ref != r.before[ref.ID].Ref {
			t.Errorf("List gave %v, and Load %v", ref, r.before[ref.ID].Ref)
		}
	}))
	live := map[string]bool{}
	r.must(r.ListLive(ctx, func(ref queues.Ref) { live[ref.ID] = ref == r.before[ref.ID].Ref }))
	for id, m := range r.before {
		if live[id] == (m.Place == dossier.InFailureQueue) {
			t.Errorf("ListLive is wrong about row %s, in place %d", id, m.Place)
		}
	}
	if scanned != len(r.before) {
		t.Errorf("scanned %d of %d", scanned, len(r.before))
	}
	m := r.failed[0]
	archived, err := queues.DecodeOriginal(m.Original.Encode())
	r.must(err)
	row, err := r.Decode(archived)
	r.must(err)
	if !reflect.DeepEqual(r.Keep(row, archived), m) || len(m.Errors) == 0 {
		t.Errorf("the archive gave %+v, and Load %+v", row, m.Row)
	}
	loaded := 0
	r.must(r.Load(ctx, []string{m.ID, m.ID, "987654", "x' OR 'x' = 'x"}, func(*queues.Row, queues.Original) error { loaded++; return nil }))
	if loaded != 1 {
		t.Errorf("one id among unknown ones loaded %d rows", loaded)
	}
	stop := errors.New("stop")
	if err := r.Scan(ctx, func(*queues.Row) error { return stop }); !errors.Is(err, stop) {
		t.Errorf("a visit's error came back as %v", err)
	}
	r.expectUnchanged()
}

func badRow(t *testing.T, r *run) {
	m := r.failed[0]
	r.script(fmt.Sprintf(r.Damage, m.ID))
	added, removed := r.differences()
	if len(added) != 1 || removed != 1 {
		t.Fatalf("one damaged row changed %d and hid %d", len(added), removed)
	}
	if bad := added[0]; bad.Undecodable == "" || bad.Fields != nil || bad.Type != m.Type || strings.Contains(bad.Undecodable, m.Fields[r.Key]) {
		t.Errorf("the damaged row is %+v", bad.Row)
	}
	r.must(r.Discard(added[0].Original))
}

func missingTable(t *testing.T, r *run) {
	create := dbtest.Postgres
	if sqldb.DialectOf(r.URL) == sqldb.MySQL {
		create = dbtest.MariaDB
	}
	options := r.Options
	if r.redis != nil {
		options = r.optionsFor(redistest.Start(t).URL)
	}
	empty := Open(t, r.Type, create(t), options)
	for _, err := range []error{empty.Scan(t.Context(), nil), empty.List(t.Context(), nil), empty.Load(t.Context(), nil, nil)} {
		if _, ok := errors.AsType[*config.Error](err); !ok {
			t.Errorf("got %v, not a fault in the configuration", err)
		}
	}
}

func closeAndRestore(t *testing.T, r *run) {
	m := r.failed[0]
	if _, err := r.PutBack(m.Original); !errors.Is(err, queues.ErrChanged) {
		t.Fatalf("restoring a message that is still there: %v", err)
	}
	r.must(r.Discard(m.Original))
	if added, removed := r.differences(); len(added) != 0 || removed != 1 {
		t.Fatalf("closing added %d rows and removed %d", len(added), removed)
	}
	if err := r.Discard(m.Original); !errors.Is(err, queues.ErrChanged) {
		t.Fatalf("closing twice: %v", err)
	}
	restored, err := r.PutBack(m.Original)
	r.must(err)
	r.expectRestored(m)
	row, err := r.Decode(restored)
	if err != nil || !restored.Equal(r.before[row.ID].Original) {
		t.Fatalf("Restore returned other bytes than the queue holds: %v", err)
	}
}

func requeueAndTakeBack(t *testing.T, r *run) {
	m := r.failed[0]
	r.must(r.HandBack(m.Original))
	live := r.handedBack(m)
	if r.Undo(r.failed[1].Original, live.Original) {
		t.Fatal("took back another message's hand-back")
	}
	if !r.Undo(m.Original, live.Original) {
		t.Fatal("did not take back a message that no worker had")
	}
	if r.Undo(m.Original, live.Original) {
		t.Fatal("took a message back twice")
	}
	r.expectRestored(m)
}

func workerKeepsIt(t *testing.T, r *run) {
	m := r.failed[0]
	r.must(r.HandBack(m.Original))
	live := r.handedBack(m)
	r.script(r.Deliver)
	r.before = r.Messages()
	held := r.before[live.ID]
	// In Redis, a job's id can come from its bytes, which a worker changes.
	for _, other := range r.before {
		if held.Original == nil && other.Place == dossier.WithWorker && other.Fields[r.Key] == m.Fields[r.Key] {
			held = other
		}
	}
	if held.Original == nil || held.Place == dossier.InFailureQueue {
		t.Fatalf("a worker's message shows as %+v", held.Row)
	}
	if r.Undo(m.Original, live.Original) || r.Undo(m.Original, held.Original) {
		t.Fatal("took a message from a worker")
	}
	r.expectUnchanged()
}

func deadHold(t *testing.T, r *run) {
	r.script(r.Hold)
	outdated := r.Messages()[r.failed[0].ID]
	r.script(r.Hold)
	r.before = r.Messages()
	if err := r.HandBack(outdated.Original); !errors.Is(err, queues.ErrChanged) {
		t.Fatalf("handing back a message that a worker has taken since: %v", err)
	}
	held := r.before[r.failed[0].ID]
	if held.Place != dossier.WithWorker || held.HeldSince.IsZero() || held.CannotRequeue != "" ||
		!held.FailedAt.Equal(r.failed[0].FailedAt) || !slices.Equal(held.Errors, r.failed[0].Errors) {
		t.Fatalf("a held message shows as %+v", held.Row)
	}
	r.must(r.HandBack(held.Original))
	if !r.Undo(held.Original, r.handedBack(held).Original) {
		t.Fatal("did not take back a message that no worker had")
	}
	r.expectRestored(held)
	r.must(r.Discard(r.before[r.failed[1].ID].Original))
	if added, removed := r.differences(); len(added) != 0 || removed != 1 {
		t.Fatalf("closing added %d rows and removed %d", len(added), removed)
	}
}

func changedRow(t *testing.T, r *run) {
	r.script(r.Edit)
	r.before = r.Messages()
	for _, err := range []error{r.Discard(r.failed[0].Original), r.HandBack(r.failed[0].Original)} {
		if !errors.Is(err, queues.ErrChanged) {
			t.Errorf("changing a row that has changed: %v", err)
		}
	}
	r.expectUnchanged()
}

func rivals(t *testing.T, r *run) {
	errs := make([]error, 6)
	var begun, done sync.WaitGroup
	begun.Add(len(errs))
	for i := range errs {
		done.Go(func() {
			err := r.Change(func(ctx context.Context, tx sqldb.Tx, failed queues.Original) error {
				begun.Done()
				begun.Wait()
				return r.Requeue(ctx, tx, failed)
			}, r.failed[0].Original)
			errs[i] = r.finishHandBack(err, r.failed[0].Original)
		})
	}
	done.Wait()
	if won := slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, queues.ErrChanged) }); len(won) != 1 || won[0] != nil {
		t.Fatalf("besides ErrChanged, the rivals got %v", won)
	}
	r.handedBack(r.failed[0])
}

func rolledBack(t *testing.T, r *run) {
	tx, err := r.DB.Begin(t.Context())
	r.must(err)
	err = errors.Join(r.Requeue(t.Context(), tx, r.failed[0].Original), r.Close(t.Context(), tx, r.failed[1].Original))
	tx.Rollback(t.Context())
	r.must(err)
	r.expectUnchanged()
}

// NeedsZone checks that an adapter with no zone refuses a database whose dates carry none.
func NeedsZone(t *testing.T, kind queues.Type, url, options string) {
	t.Helper()
	opened, err := kind.Open(Options(t, options), queues.Env{DB: dbtest.Open(t, url).ReadOnly()})
	if err == nil {
		err = opened.Reader.Scan(t.Context(), func(*queues.Row) error { return nil })
	}
	if _, ok := errors.AsType[*config.Error](err); !ok || !strings.Contains(err.Error(), `"timezone"`) {
		t.Errorf("with no zone: %v", err)
	}
}
