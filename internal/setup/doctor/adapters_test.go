package doctor_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/queues/jsondoc"
	"github.com/reprise/reprise/internal/setup/doctor"
	"github.com/reprise/reprise/internal/setup/draft"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/wire"
)

// toyProvider knows one payment, for the reference "order-1".
var toyProvider = providers.Type{
	Name:      "toypay",
	Recognise: func(site providers.Site) bool { return site.AllIDsStartWith("toy_") },
	Draft: func(page *form.Page, _ providers.Site) {
		page.Answer("till", form.Question{Title: "Which till?"})
	},
	New: func(block config.Block, _ providers.Env) (providers.Provider, error) {
		var till toyTill
		err := block.Decode(&till)
		return till, err
	},
}

type toyTill struct {
	Name string `yaml:"till"`
}

func (t toyTill) Info() providers.Info       { return providers.Info{Title: "Toy till " + t.Name} }
func (t toyTill) Session() providers.Session { return t }
func (toyTill) Requests() int                { return 0 }

func (toyTill) LookUp(_ context.Context, questions providers.Questions) providers.Answers {
	now := time.Now()
	return func(i int) dossier.Answer {
		answer := dossier.Answer{Coverage: &dossier.Coverage{At: now, Period: dossier.Period{To: now}}}
		if questions.At(i).Reference == "order-1" {
			answer.Effects = []dossier.Effect{{ID: "toy_1", Reference: "order-1", Evidence: dossier.Produced}}
		}
		return answer
	}
}

// toyQueue claims no capability. It holds one failed message, and is recognised by the table toy_bin.
var toyQueue = queues.Type{
	Name: "toybin",
	Open: func(config.Block, queues.Env) (queues.Queue, error) { return queues.Queue{Reader: toyBin{}}, nil },
	Detect: func(_ context.Context, _ sqldb.Querier, tables []*catalog.Table) []queues.Proposal {
		if slices.ContainsFunc(tables, func(table *catalog.Table) bool { return table.Name == "toy_bin" }) {
			return []queues.Proposal{{Table: "toy_bin"}}
		}
		return nil
	},
}

// toyBin has only the methods that init and doctor call.
type toyBin struct{ queues.Reader }

var toyMessage = queues.Ref{ID: "1", Place: dossier.InFailureQueue}

func (toyBin) Name() string { return "toy_bin" }

func (toyBin) List(_ context.Context, visit func(queues.Ref)) error {
	visit(toyMessage)
	return nil
}

func (toyBin) Load(_ context.Context, _ []string, visit func(*queues.Row, queues.Original) error) error {
	root, err := jsondoc.Parse([]byte(`{"ticket": "key-2"}`))
	if err != nil {
		return err
	}
	return visit(&queues.Row{Ref: toyMessage, Type: "Charge", Payload: jsondoc.Payload{Root: root}}, nil)
}

const toyTables = `
	CREATE TABLE toy_bin (id int);
	CREATE TABLE payments (
		idempotency_key text PRIMARY KEY, status text, order_ref text, external_id text,
		created_at timestamptz DEFAULT now());
	INSERT INTO payments VALUES ('key-1', 'succeeded', 'order-1', 'toy_1'), ('key-2', 'unknown', 'order-2', NULL)`

func TestInitAndDoctorHandleAdaptersThatTheyHaveNeverHeardOf(t *testing.T) {
	adapters := wire.BuiltIn()
	adapters.Providers = append(adapters.Providers, toyProvider)
	adapters.Queues = append(adapters.Queues, toyQueue)
	url := dbtest.Postgres(t)
	dbtest.Script(t, url, toyTables)
	db := dbtest.Open(t, url)
	t.Setenv("DATABASE_URL", url)

	survey, err := draft.Inspect(t.Context(), db.ReadOnly(), adapters, draft.Choices{})
	if err != nil {
		t.Fatal(err)
	}
	drafted, err := survey.Write(t.Context(), url, func(q form.Question) string {
		if q.Name == "till" {
			return "north"
		}
		return q.Suggested
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"type: toypay", "till: north", "- type: toybin", "key: ticket"} {
		if !strings.Contains(drafted.Text, want) {
			t.Errorf("the draft lacks %q:\n%s", want, drafted.Text)
		}
	}
	if strings.Contains(drafted.Text, "via: queue") {
		t.Errorf("the draft offers to hand back to a queue that did not say that it can:\n%s", drafted.Text)
	}

	findings := examine(t, drafted.Text, adapters)
	for _, want := range []doctor.Finding{
		{Check: "account", Level: doctor.OK, Message: "Toy till north answers"},
		{Check: "known-success", Level: doctor.OK, Message: "order-1 is found by its reference, as toy_1"},
		{Check: "fields", Level: doctor.OK, Message: "key found in 1 message"},
		{Check: "live-queue", Level: doctor.Warning, Message: "the live queue of toy_bin cannot be seen"},
	} {
		found := slices.ContainsFunc(findings, func(got doctor.Finding) bool {
			return got.Check == want.Check && got.Level == want.Level && strings.Contains(got.Message, want.Message)
		})
		if !found {
			t.Errorf("no finding like %+v among %+v", want, findings)
		}
	}
}

func examine(t *testing.T, text string, adapters wire.Adapters) []doctor.Finding {
	t.Helper()
	cfg, err := config.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	app, err := wire.Open(cfg, wire.Options{Adapters: &adapters})
	if err != nil {
		t.Fatal(err)
	}
	defer app.Close()
	var findings []doctor.Finding
	err = doctor.Run(t.Context(), app, func(finding doctor.Finding) {
		findings = append(findings, finding)
		if finding.Level == doctor.Failure {
			t.Errorf("doctor fails the draft: %+v", finding)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return findings
}
