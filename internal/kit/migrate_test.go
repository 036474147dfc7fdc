package kit_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func TestVersionCountsTheMigrations(t *testing.T) {
	if files, _ := filepath.Glob("migrations/*.sql"); len(files) != kit.Version {
		t.Fatalf("Version is %d for %d files", kit.Version, len(files))
	}
}

func TestPrintedScriptRunsInPsqlAndMigrateAcceptsIt(t *testing.T) {
	if _, err := exec.LookPath("psql"); err != nil {
		t.Skip("needs the package postgresql-client")
	}
	url := dbtest.Postgres(t)
	db := dbtest.Open(t, url).ReadOnly()
	if err := kit.Check(t.Context(), db); !errors.Is(err, kit.ErrNotInstalled) {
		t.Fatalf("before: %v", err)
	}
	for range 2 {
		psql := exec.Command("psql", "-X", "-v", "ON_ERROR_STOP=1", url)
		psql.Stdin = strings.NewReader(kit.Script())
		if out, err := psql.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	if from, err := kit.Migrate(t.Context(), url); err != nil || from != kit.Version {
		t.Fatalf("found version %d: %v", from, err)
	}
	if err := kit.Check(t.Context(), db); err != nil {
		t.Fatal(err)
	}
}

func TestBothWaysUpgradeAnOlderSchemaAndKeepItsRows(t *testing.T) {
	for name, upgrade := range map[string]func(a app){
		"migrate": func(a app) { _, _ = kit.Migrate(a.Context(), a.url) },
		"script":  func(a app) { a.exec(kit.Script()) },
	} {
		t.Run(name, func(t *testing.T) {
			a := install(t)
			a.want("acquired", "SELECT outcome FROM reserve('s', 'k', 'f')")
			a.exec(`DROP TABLE outbox, outbox_sequences, webhooks; DROP FUNCTION publish, next_sequence;
				DELETE FROM migrations WHERE version_id = 3`)
			upgrade(a)
			a.want("e", "SELECT publish('t', '{}', id => 'e')")
			a.want("in_progress", "SELECT outcome FROM reserve('s', 'k', 'f')")
		})
	}
}

func TestSimultaneousMigrations(t *testing.T) {
	url := dbtest.Postgres(t)
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { _, err := kit.Migrate(t.Context(), url); return err })
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
}

func TestNewerSchemaIsRefused(t *testing.T) {
	a := install(t)
	a.exec("INSERT INTO migrations (version_id, is_applied) VALUES (99, true)")
	_, migrate := kit.Migrate(t.Context(), a.url)
	for _, err := range []error{migrate, kit.Check(t.Context(), dbtest.Open(t, a.url).ReadOnly())} {
		if err == nil || !strings.Contains(err.Error(), "version 99") || !strings.Contains(err.Error(), "upgrade reprise") {
			t.Errorf("got %v", err)
		}
	}
}
