package preview_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

// waves is a view as a run has it, after its first look.
type waves struct {
	reprise
	view  *preview.View
	cases []*preview.Case
}

func (p reprise) inWaves() waves {
	view := p.Sources().View(preview.InWaves())
	first, err := view.Judge(p.Context(), preview.Selection{})
	p.check(err)
	return waves{p, view, first.Cases}
}

func (w waves) look(key string) *preview.Case {
	w.Helper()
	i := slices.IndexFunc(w.cases, func(c *preview.Case) bool { return c.Key == key })
	fresh, err := w.view.Refresh(w.Context(), w.cases[i:i+1], nil)
	w.check(err)
	return fresh[0]
}

func (w waves) expectMessages(key string, failed, live int) {
	w.Helper()
	if c := w.look(key); len(c.Failed) != failed || len(c.Live) != live {
		w.Errorf("%s has %d failed and %d live messages, want %d and %d", key, len(c.Failed), len(c.Live), failed, live)
	}
}

// countingReader counts the ids that a queue lists.
type countingReader struct {
	queues.Reader
	queues.TailLister
	listed int
}

func (r *countingReader) counting(visit func(queues.Ref)) func(queues.Ref) {
	return func(ref queues.Ref) {
		r.listed++
		visit(ref)
	}
}

func (r *countingReader) List(ctx context.Context, visit func(queues.Ref)) error {
	return r.Reader.List(ctx, r.counting(visit))
}

func (r *countingReader) ListTail(ctx context.Context, from int64, also []string, visit func(queues.Ref)) error {
	return r.TailLister.ListTail(ctx, from, also, r.counting(visit))
}

// symfonyRow is the SQL of a message in Symfony's table. An id of 0 takes the next one.
func (r *rig) symfonyRow(id int, queue, key string, at time.Time) string {
	idValue := "DEFAULT"
	if id != 0 {
		idValue = fmt.Sprint(id)
	}
	return fmt.Sprintf(`(%s, '{"key":%q}', '{"type":"Charge"}', '%s', '%[4]s', '%[4]s')`,
		idValue, key, queue, r.date(at.Truncate(time.Second)))
}

func (r *rig) addSymfonyRows(rows ...string) {
	r.exec("INSERT INTO messenger_messages (id, body, headers, queue_name, created_at, available_at) VALUES " +
		strings.Join(rows, ", "))
}

// symfonyBacklog leaves so many failed messages, with the keys k1 and so on.
func (r *rig) symfonyBacklog(size int, at time.Time) (waves, *countingReader) {
	r.exec(`CREATE TABLE messenger_messages (id serial PRIMARY KEY, body text, headers text, queue_name varchar(190),
		created_at timestamp NULL, available_at timestamp NULL, delivered_at timestamp NULL)`)
	var rows []string
	for n := 1; n <= size; n++ {
		rows = append(rows, r.symfonyRow(0, "failed", fmt.Sprint("k", n), at))
	}
	r.addSymfonyRows(rows...)
	p := r.open(`payments: {provider: stripe, queues: [{type: symfony, messages: [Charge], fields: {key: key}}]}`)
	binding := p.Sources().Flows[0].Bindings[0]
	reader := &countingReader{Reader: binding.Reader, TailLister: binding.Reader.(queues.TailLister)}
	binding.Reader = reader
	return p.inWaves(), reader
}

func TestAWaveSeesEveryChangeToItsMessagesWithoutListingTheBacklog(t *testing.T) {
	onEachServer(t, func(r *rig) {
		w, reader := r.symfonyBacklog(1000, r.tried)
		w.expectMessages("k1", 1, 0)
		if reader.listed > 210 {
			r.Errorf("one look listed %d of 1,000 rows", reader.listed)
		}

		r.addSymfonyRows(r.symfonyRow(0, "failed", "k1", r.tried), r.symfonyRow(0, "default", "k2", r.tried))
		w.expectMessages("k1", 2, 0)
		w.expectMessages("k2", 1, 1)

		r.exec("DELETE FROM messenger_messages WHERE id = 3")
		w.expectMessages("k3", 0, 0)
		r.addSymfonyRows(r.symfonyRow(3, "failed", "k3", r.tried))
		w.expectMessages("k3", 1, 0)

		r.exec("UPDATE messenger_messages SET queue_name = 'default' WHERE id = 4")
		w.expectMessages("k4", 0, 1)
		r.exec("UPDATE messenger_messages SET queue_name = 'failed' WHERE id = 4")
		w.expectMessages("k5", 1, 0)
		w.expectMessages("k4", 1, 0)

		r.exec("DELETE FROM messenger_messages WHERE id = 9")
		w.expectMessages("k9", 0, 0)
		r.exec("DELETE FROM messenger_messages")
		r.addSymfonyRows(r.symfonyRow(9, "failed", "k6", r.tried)) // as after a counter is set back
		w.expectMessages("k6", 1, 0)
	})
}

func TestRowsOfTheLastMinutesAreAlwaysListed(t *testing.T) {
	r := newRig(t)
	w, _ := r.symfonyBacklog(400, time.Now().Add(-time.Minute))
	w.expectMessages("k1", 1, 0)
	// This one got its number first, and was committed last.
	r.addSymfonyRows(r.symfonyRow(-1, "failed", "k1", time.Now()))
	w.expectMessages("k1", 2, 0)
}

func TestAWaveSeesWhatChangesAroundItInItsAggregate(t *testing.T) {
	byDate := []string{"key: k,", "key: k, aggregate: agg,", "key: key,", "key: key, aggregate: agg,"}
	for name, order := range map[string][]string{"by sequence": ordered, "by date": byDate} {
		t.Run(name, func(t *testing.T) {
			onEachServer(t, func(r *rig) {
				event := func(n int) try {
					at := r.tried.Add(time.Duration(n) * time.Minute)
					return try{key: fmt.Sprint("e", n), aggregate: "cart", sequence: n, at: at}
				}
				r.failed(event(3), event(5), event(7))
				w := r.open(r.flow("payments", slices.Concat(local, order)...)).inWaves()
				waitsOn := func(key string) string {
					var names []string
					for _, earlier := range w.look(key).WaitsOn() {
						names = append(names, earlier.Name())
					}
					return strings.Join(names, " ")
				}
				r.equal("e5 waits on", waitsOn("e5"), "e3")
				r.equal("e3 waits on", waitsOn("e3"), "")
				if later := w.look("e3").Waiters(5); len(later) > 0 {
					r.Errorf("a look at e3 also read %s", later[0].Name())
				}

				r.row(event(2))
				r.equal("after a new intention, e3 waits on", waitsOn("e3"), "e2")
				r.exec("DELETE FROM tries WHERE k = 'e2'")
				r.equal("once that is purged, e3 waits on", waitsOn("e3"), "")
				if name == "by sequence" {
					r.message(event(6))
					r.equal("a later message leaves e3 waiting on", waitsOn("e3"), "")
					r.equal("after a new message, e7 waits on", waitsOn("e7"), "e6")
				}

				before := w.look("e5").Verdict.Code
				overtaking := event(9)
				overtaking.state = dossier.Succeeded
				r.row(overtaking)
				want := w.judge(preview.Selection{Keys: []string{"e5"}})[0].Verdict.Code
				if got := w.look("e5").Verdict.Code; got != want || got == before {
					r.Errorf("e5 was %s; once overtaken it is %s, want %s", before, got, want)
				}
			})
		})
	}
}
