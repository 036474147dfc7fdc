package preview_test

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/wire"
)

// rig is an application whose tables a test may alter, with a provider and an endpoint that takes replays.
type rig struct {
	*testing.T
	url, journal string
	db           sqldb.DB
	sim          *simulator.Simulator
	endpoint     string
	// tried is the date of every row, unless a test says otherwise.
	tried time.Time

	mu sync.Mutex
	// bodies are what the endpoint has received. It does nothing with them, and answers 504 unless told otherwise.
	bodies  []string
	answers int
}

const tables = `
	CREATE TABLE tries (k varchar(60), tenant varchar(20), status varchar(20), ref varchar(40), cents int, psp varchar(60),
		body text, agg varchar(20), seq int, created timestamp(6) NULL, updated timestamp(6) NULL);
	CREATE TABLE failed (id serial PRIMARY KEY, type varchar(20), payload text, error text, failed_at timestamp(6) NULL);
	CREATE TABLE live (id serial PRIMARY KEY, type varchar(20), payload text);
	CREATE TABLE receipts (ref varchar(40))`

func newRig(t *testing.T) *rig { return rigOn(t, dbtest.Postgres(t)) }

func onEachServer(t *testing.T, test func(r *rig)) {
	dbtest.OnEachServer(t, func(t *testing.T, url string) { test(rigOn(t, url)) })
}

func rigOn(t *testing.T, url string) *rig {
	r := &rig{T: t, url: url, journal: url, db: dbtest.Open(t, url)}
	r.tried = time.Now().UTC().Add(-30 * time.Hour).Truncate(time.Second).Add(123456 * time.Microsecond)
	if sqldb.DialectOf(url) == sqldb.MySQL {
		r.journal = dbtest.Postgres(t)
	}
	r.exec(tables)
	var err error
	r.sim, err = simulator.Start(simulator.Options{})
	r.check(err)
	t.Cleanup(r.sim.Close)
	r.sim.Seed(simulator.Object{Reference: "an older order", Amount: 1, Created: time.Now().AddDate(0, -3, 0)})
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.bodies = append(r.bodies, string(body))
		w.WriteHeader(cmp.Or(r.answers, http.StatusGatewayTimeout))
	}))
	t.Cleanup(endpoint.Close)
	r.endpoint = endpoint.URL
	return r
}

func (r *rig) sent() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.bodies, " ")
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) exec(statements string) { dbtest.Script(r.T, r.url, statements) }

func (r *rig) value(query string) string { return dbtest.Value(r.T, r.db, query) }

// either picks the text for the rig's server.
func (r *rig) either(postgres, mariaDB string) string {
	if sqldb.DialectOf(r.url) == sqldb.MySQL {
		return mariaDB
	}
	return postgres
}

// try is what a try left behind. The zero value of each field is the common case.
type try struct {
	key, scope, reference, externalID, aggregate string
	sequence                                     int
	state                                        dossier.State
	// kind and failure are the type and the error of a message.
	kind, failure string
	at            time.Time
}

func (t try) ref() string { return cmp.Or(t.reference, "order-"+t.key) }

func (t try) payload() string {
	return fmt.Sprintf(`{"key":%q,"tenant":%q,"order":%q,"agg":%q,"seq":%d}`, t.key, t.scope, t.ref(), t.aggregate, t.sequence)
}

func (r *rig) date(at time.Time) string {
	return cmp.Or(at, r.tried).UTC().Format("2006-01-02 15:04:05.999999")
}

func (r *rig) row(t try) {
	r.exec(fmt.Sprintf("INSERT INTO tries VALUES ('%s', '%s', '%s', '%s', 1000, '%s', '%s', '%s', %d, '%[9]s', '%[9]s')",
		t.key, t.scope, cmp.Or(t.state, dossier.Unknown), t.ref(), t.externalID, t.payload(), t.aggregate, t.sequence, r.date(t.at)))
}

func (r *rig) message(t try) {
	r.exec(fmt.Sprintf("INSERT INTO failed (type, payload, error, failed_at) VALUES ('%s', '%s', '%s', '%s')",
		cmp.Or(t.kind, "Charge"), t.payload(), cmp.Or(t.failure, "timeout"), r.date(t.at)))
}

func (r *rig) liveMessage(t try) {
	r.exec(fmt.Sprintf("INSERT INTO live (type, payload) VALUES ('%s', '%s')", cmp.Or(t.kind, "Charge"), t.payload()))
}

// failed writes both the row and the message of each try.
func (r *rig) failed(tries ...try) {
	for _, t := range tries {
		r.row(t)
		r.message(t)
	}
}

// paid gives the provider a payment made during the try, and returns its id.
func (r *rig) paid(t try) string {
	return r.sim.Seed(simulator.Object{Reference: t.ref(), Amount: 1000, Created: cmp.Or(t.at, r.tried)})
}

// flow is a flow's configuration. Each pair of edits replaces a passage of the usual one.
func (r *rig) flow(name string, edits ...string) string {
	text := name + `: {provider: stripe, replay: {via: http, url: "` + r.endpoint + `"},
		intentions: {table: tries, retention: forever,
			columns: {key: k, state: status, reference: ref, amount_minor: cents, external_id: psp, command: body,
				created_at: created, updated_at: updated},
			writes: {succeeded: ["INSERT INTO receipts VALUES (@reference)"], failed_retryable: []}},
		queues: [{type: table, table: failed, live: "SELECT id, type, payload FROM live", messages: [Charge],
			fields: {key: key, reference: order}}]}`
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			r.Fatalf("the configuration has no %q", edits[i])
		}
		text = strings.Replace(text, edits[i], edits[i+1], 1)
	}
	return text
}

// Edits that several tests make.
var (
	local   = []string{"provider: stripe", "provider: none"}
	scoped  = []string{"key: k,", "key: k, scope: tenant,", "key: key,", "key: key, scope: tenant,"}
	ordered = []string{"key: k,", "key: k, aggregate: agg, sequence: seq,", "key: key,", "key: key, aggregate: agg, sequence: seq,"}
)

// with is the edit that adds settings to a flow.
func with(settings string) []string { return []string{"replay:", settings + ", replay:"} }

// reprise is the product under one configuration.
type reprise struct {
	*rig
	*ops.Ops
}

func (r *rig) open(flows ...string) reprise { return r.openWith(r.url, "", flows...) }

// openWith connects to the application at url, and takes settings for the top of the file.
func (r *rig) openWith(url, settings string, flows ...string) reprise {
	r.Helper()
	provider := fmt.Sprintf("{type: stripe, base_url: %q, api_key: %s, account: %s, mode: test, reference: metadata.order, rate: 10000}",
		r.sim.URL, simulator.APIKey, simulator.Account)
	text := fmt.Sprintf("{version: 1, %s database: %q, journal: %q, timezone: UTC, providers: {stripe: %s}, flows: {%s}}",
		settings, url, r.journal, provider, strings.Join(flows, ", "))
	cfg, err := config.Parse([]byte(strings.Join(strings.Fields(text), " ")))
	r.check(err)
	o, err := ops.Open(cfg, wire.Options{})
	r.check(err)
	r.Cleanup(o.Close)
	_, err = o.Migrate(r.Context())
	r.check(err)
	return reprise{r, o}
}

type codes map[string]dossier.Code

// label names a case by its key, after its scope if it has one, and its flow unless that is called payments.
func label(c *preview.Case) string {
	name := c.Name()
	if c.Scope != "" {
		name = c.Scope + "/" + name
	}
	if c.Flow.Name != "payments" {
		name = c.Flow.Name + ":" + name
	}
	return name
}

func (p reprise) judge(s preview.Selection) []*preview.Case {
	p.Helper()
	result, err := p.Preview(p.Context(), ops.PreviewRequest{Selection: s})
	p.check(err)
	return result.Cases
}

// expect checks the codes of all the open dossiers. Each must get the same verdict however it is looked at.
func (p reprise) expect(want codes) {
	p.Helper()
	cases := p.judge(preview.Selection{})
	got := codes{}
	for _, c := range cases {
		got[label(c)] = c.Verdict.Code
	}
	if !maps.Equal(got, want) || len(cases) != len(want) {
		p.Errorf("got %v, want %v", got, want)
		for _, c := range cases {
			p.Log(label(c), c.Verdict.Why)
		}
	}
	p.expectSameHoweverSeen(cases)
}

var caller = ops.Caller{Author: "ana", Reason: "a test"}

func (p reprise) run(prepared *ops.Prepared, err error) change.Report {
	p.Helper()
	p.check(err)
	report, err := prepared.Run(p.Context(), nil)
	p.check(err)
	return report
}

func (p reprise) reconcile() change.Report {
	return p.run(p.PrepareReconcile(p.Context(), ops.ReconcileRequest{Caller: caller}))
}

func (p reprise) replay(flows ...string) {
	request := ops.ReplayRequest{Caller: caller, Selection: preview.Selection{Flows: flows}, Pace: ops.DefaultPace()}
	request.Pace.Wait = time.Nanosecond
	request.Pace.MaxFailures = 100
	p.run(p.PrepareReplay(p.Context(), request))
}

func (p reprise) decide(key string, ruling dossier.Ruling) {
	request := ops.ArbitrateRequest{Caller: caller, ID: key, Decision: dossier.Decision{Ruling: ruling}}
	p.run(p.PrepareArbitrate(p.Context(), request))
}

func (r *rig) equal(what, got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("%s: got %q, want %q", what, got, want)
	}
}
