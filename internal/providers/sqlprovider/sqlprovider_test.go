package sqlprovider

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

const (
	schema = `CREATE TABLE ledger (id varchar(20), order_ref varchar(100), state varchar(20), total decimal(10, 2),
  site varchar(100), made_at bigint);
CREATE INDEX by_order ON ledger (order_ref);
INSERT INTO ledger VALUES ('C', 'CANARY', 'paid', 1, '` + providertest.OurSite + `', 1500000000)`
	selection = `SELECT id, order_ref AS reference, state AS status, total AS amount_decimal, 'EUR' AS currency, site,
  made_at AS created_at FROM ledger`
	settings = `{query: "` + selection + ` WHERE order_ref = @reference", id_query: "` + selection + ` WHERE id = @id",
  statuses: {produced: paid, pending: open, refused: failed, reversed: refunded, ignored: note},
  absence: {lag: 0s, canary: CANARY}}`
)

func build(t *testing.T, database, keys string) (providers.Provider, error) {
	env := providers.Env{Database: func(url string, _ config.Block) (sqldb.DB, error) { return dbtest.Open(t, url), nil }}
	own := providertest.Block(t, "database: %q\n%s", database, keys)
	return New(own.Over(providertest.Block(t, "%s", settings)), env)
}

func open(t *testing.T, database, keys string) providers.Provider {
	t.Helper()
	provider, err := build(t, database, keys)
	if err != nil {
		t.Fatal(err)
	}
	return provider
}

// batching writes the rows that were added just before they are asked about, in one statement.
type batching struct {
	providers.Provider
	flush func()
}

func (b batching) Session() providers.Session { return flushing{b.Provider.Session(), b.flush} }

type flushing struct {
	providers.Session
	flush func()
}

func (f flushing) LookUp(ctx context.Context, questions providers.Questions) providers.Answers {
	f.flush()
	return f.Session.LookUp(ctx, questions)
}

func newWorld(t *testing.T, database, keys string) providertest.World {
	dbtest.Script(t, database, schema)
	dialect := sqldb.DialectOf(database)
	states := map[dossier.Evidence]string{
		dossier.Produced: "paid", dossier.Pending: "open", dossier.Refused: "failed", dossier.Reversed: "refunded",
	}
	var mu sync.Mutex
	var rows []string
	count := 0
	flush := func() {
		mu.Lock()
		defer mu.Unlock()
		if len(rows) > 0 {
			dbtest.Script(t, database, "INSERT INTO ledger VALUES "+strings.Join(rows, ","))
			rows = nil
		}
	}
	return providertest.World{
		Provider: batching{open(t, database, keys), flush},
		Add: func(p providertest.Payment) string {
			count++
			id := fmt.Sprint("P", 1000+count)
			rows = append(rows, fmt.Sprintf("('%s', %s, '%s', %d / 100.0, '%s', %d)",
				id, dialect.Literal(p.Reference), states[p.Evidence], p.Cents(), p.Site, p.Created.Unix()))
			return id
		},
		Succeed: func(id string) { dbtest.Script(t, database, "UPDATE ledger SET state = 'paid' WHERE id = '"+id+"'") },
		Break: func() func() {
			dbtest.Script(t, database, "ALTER TABLE ledger RENAME TO gone")
			return func() { dbtest.Script(t, database, "ALTER TABLE gone RENAME TO ledger") }
		},
	}
}

func TestConformance(t *testing.T) {
	for name, server := range map[string]func(testing.TB) string{"postgres": dbtest.Postgres, "mariadb": dbtest.MariaDB} {
		t.Run(name, func(t *testing.T) {
			providertest.Run(t, func(t *testing.T) providertest.World { return newWorld(t, server(t), "") })
			providertest.RunShared(t, func(t *testing.T) providertest.World {
				return newWorld(t, server(t), "only: {site: "+providertest.OurSite+"}")
			})
		})
	}
}

func expectWhy(t *testing.T, p providers.Provider, want dossier.Code, why string) {
	t.Helper()
	coverage := providertest.Expect(t, p.Session(), providertest.Tried("A", time.Hour), want).Coverage
	if cause := coverage.Failure + coverage.Gap; !strings.Contains(cause, why) {
		t.Errorf("the cause is %q, want %q", cause, why)
	}
}

func TestWhatProvesNoAbsence(t *testing.T) {
	database := dbtest.Postgres(t)
	dbtest.Script(t, database, schema)
	expectWhy(t, open(t, database, ""), dossier.EffectAbsent, "")
	expectWhy(t, open(t, database, "absence: null"), dossier.Unverifiable, `"absence"`)
	expectWhy(t, open(t, database, "absence: {lag: 0s, canary: OTHER}"), dossier.ProviderUnreachable, "canary")
	expectWhy(t, open(t, database, "except: {shop: x}"), dossier.ProviderUnreachable, "does not select")
	expectWhy(t, open(t, database, "query: SELECT id FROM ledger WHERE order_ref = @reference"),
		dossier.ProviderUnreachable, `"status"`)

	const writes = "absence: null\nquery: DELETE FROM ledger WHERE order_ref <> @reference RETURNING id, state AS status"
	expectWhy(t, open(t, database, writes), dossier.ProviderUnreachable, "read-only")

	address, _ := url.Parse(database)
	role := "reader_" + strings.TrimPrefix(address.Path, "/")
	dbtest.Script(t, database, fmt.Sprintf(`CREATE ROLE %s LOGIN PASSWORD 'reader'; GRANT SELECT ON ledger TO %[1]s;
		ALTER TABLE ledger ENABLE ROW LEVEL SECURITY; CREATE POLICY some_rows ON ledger USING (id = 'C')`, role))
	address.User = url.UserPassword(role, "reader")
	expectWhy(t, open(t, address.String(), ""), dossier.Unverifiable, "row-level security")
}

// The test's server is no standby, so the session is given a function that says that it is.
func TestAStandbyProvesNoAbsence(t *testing.T) {
	database := dbtest.Postgres(t)
	dbtest.Script(t, database, schema+`; CREATE FUNCTION public.pg_is_in_recovery() RETURNS boolean AS 'SELECT true'
		LANGUAGE sql; DO $$ BEGIN
		EXECUTE format('ALTER DATABASE %I SET search_path = public, pg_catalog', current_database()); END $$`)
	expectWhy(t, open(t, database, ""), dossier.Unverifiable, "standby")
}

// Stored webhooks have a row for each event of a payment.
func TestRowsOfOneIDAreOnePayment(t *testing.T) {
	database := dbtest.Postgres(t)
	dbtest.Script(t, database, schema)
	provider := open(t, database, "")
	for events, want := range map[string]dossier.Code{
		"open paid": dossier.EffectConfirmed, "paid open": dossier.EffectConfirmed, "failed paid": dossier.EffectConfirmed,
		"paid failed": dossier.EffectReversed, "refunded paid": dossier.EffectReversed, "note": dossier.EffectAbsent,
		"paid odd": dossier.ProviderUnreachable,
	} {
		q := providertest.Tried(events, time.Hour)
		for i, state := range strings.Fields(events) {
			dbtest.Script(t, database, fmt.Sprintf("INSERT INTO ledger VALUES ('P', '%s', '%s', 49.90, '', %d)",
				events, state, q.FirstTry.Unix()+int64(i)))
		}
		providertest.Expect(t, provider.Session(), q, want)
	}
}

func TestSettingsAreChecked(t *testing.T) {
	for keys, want := range map[string]string{
		"query: SELECT 1":                     "line 2: write one SELECT with @reference",
		"query: SELECT @reference, @key":      "not @key",
		"id_query: SELECT @reference":         "with @id",
		"absence: {lag: 1m}":                  `"canary"`,
		"statuses: {produced: a, ignored: A}": "both produced and ignored",
	} {
		if _, err := build(t, "postgres://127.0.0.1:1/ledger", keys); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", keys, err, want)
		}
	}
}
