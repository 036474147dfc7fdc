package intentions_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

// rig is a database in which a test makes its own table, called t, with the columns k, status and at.
type rig struct {
	*testing.T
	url string
	db  sqldb.DB
}

func onEachServer(t *testing.T, test func(r rig)) {
	dbtest.OnEachServer(t, func(t *testing.T, url string) { test(rig{t, url, dbtest.Open(t, url)}) })
}

func onPostgres(t *testing.T) rig {
	url := dbtest.Postgres(t)
	return rig{t, url, dbtest.Open(t, url)}
}

func (r rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r rig) exec(statements string) { dbtest.Script(r.T, r.url, statements) }

// either picks the text for the rig's server.
func (r rig) either(postgres, mariaDB string) string {
	if sqldb.DialectOf(r.url) == sqldb.MySQL {
		return mariaDB
	}
	return postgres
}

// plainTable maps table t, and leaves "columns" open for more.
const plainTable = "table: t, columns: {key: k, state: status, created_at: at"

// reader reads the intentions that this YAML describes.
func (r rig) reader(settings string) *intentions.Reader {
	r.Helper()
	cfg, err := config.Parse(fmt.Appendf(nil,
		"{version: 1, database: unused, timezone: UTC, flows: {f: {provider: none, intentions: {retention: forever, %s}}}}",
		settings))
	r.check(err)
	return intentions.NewReader(r.db.ReadOnly(), cfg.Flows[0], cfg.Timezone.Location)
}

// collect runs a read, and returns its rows by key.
func (r rig) collect(read func(intentions.Visit) error) map[string]*dossier.Intention {
	r.Helper()
	rows := map[string]*dossier.Intention{}
	r.check(read(func(in *dossier.Intention) { rows[in.Key] = in }))
	return rows
}

func (r rig) scan(reader *intentions.Reader, among intentions.Among) map[string]*dossier.Intention {
	r.Helper()
	return r.collect(func(visit intentions.Visit) error { return reader.Scan(r.Context(), among, visit) })
}

func (r rig) byKey(reader *intentions.Reader, keys ...string) map[string]*dossier.Intention {
	r.Helper()
	return r.collect(func(visit intentions.Visit) error {
		return reader.By(r.Context(), "key", keys, intentions.All, visit)
	})
}

func (r rig) expectKeys(rows map[string]*dossier.Intention, want ...string) {
	r.Helper()
	var got []string
	for key := range rows {
		got = append(got, key)
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		r.Errorf("read %q, want %q", got, want)
	}
}

// write applies an update to an intention as it was read, and commits unless that fails.
func (r rig) write(reader *intentions.Reader, in *dossier.Intention, update intentions.Update) error {
	r.Helper()
	tx, err := r.db.Begin(r.Context())
	r.check(err)
	defer tx.Rollback(r.Context())
	d := &dossier.Dossier{ID: dossier.ID{Scope: in.Scope, Key: in.Key}, Params: in.Params, Intention: in}
	if err := intentions.NewWriter(reader).Write(r.Context(), tx, d, update); err != nil {
		return err
	}
	return tx.Commit(r.Context())
}
