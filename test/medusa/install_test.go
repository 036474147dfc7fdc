//go:build medusa

package medusa

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

const (
	adminEmail    = "admin@shop.test"
	adminPassword = "test-only"
	recipeTables  = "payment capture refund order order_payment_collection order_transaction currency"
)

// project is a Medusa project with the recipe's route, and a migrated database that each shop copies.
type project struct {
	folder   string
	database string
}

func newProject(t *testing.T) project {
	t.Helper()
	p := project{folder: t.TempDir(), database: dbtest.Postgres(t)}
	check(t, os.CopyFS(p.folder, os.DirFS(testkit.Path(t, "testdata", "apps", "medusa"))))
	check(t, os.Symlink(installPackages(t), filepath.Join(p.folder, "node_modules")))

	route := filepath.Join(p.folder, "src", "api", "admin", "reprise", "[step]", "route.ts")
	source := clitest.New(t, "").Must("init", "--recipe-file", "medusa/route.ts").Stdout
	check(t, os.MkdirAll(filepath.Dir(route), 0o700))
	check(t, os.WriteFile(route, []byte(source), 0o600))
	// The options are those of a new Medusa project, so that a type error would show here as it does there.
	run(t, p.node("node_modules/typescript/bin/tsc", route, "--module", "node16", "--target", "es2021",
		"--strictNullChecks", "--esModuleInterop", "--skipLibCheck"))
	check(t, os.Remove(route))

	stripe := startStripe(t)
	run(t, p.medusa(t, p.database, stripe.URL, "db:migrate"))
	run(t, p.medusa(t, p.database, stripe.URL, "user", "--email", adminEmail, "--password", adminPassword))
	expectRealColumns(t, p.database)
	return p
}

// expectRealColumns holds the tables of the test that needs no Medusa against those that Medusa has made.
func expectRealColumns(t *testing.T, database string) {
	t.Helper()
	copied := stagedTables(t)
	for table := range strings.FieldsSeq(recipeTables) {
		columns := `SELECT string_agg(column_name || ' ' || udt_name, ', ' ORDER BY column_name)
			FROM information_schema.columns WHERE table_schema = 'public' AND table_name = '` + table + `'`
		read := func(url string) string {
			db := dbtest.Open(t, url)
			defer db.Close()
			return dbtest.Value(t, db, columns)
		}
		if want := read(database); read(copied) != want {
			t.Errorf("in tables.sql, %s should have: %s", table, want)
		}
	}
}

// installPackages installs Medusa into the user's cache folder, once, and returns its node_modules.
func installPackages(t *testing.T) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	check(t, err)
	folder := filepath.Join(cache, "reprise-medusa")
	wanted, err := os.ReadFile(testkit.Path(t, "testdata", "apps", "medusa", "package.json"))
	check(t, err)
	marker := filepath.Join(folder, "installed.json")
	if installed, _ := os.ReadFile(marker); !bytes.Equal(installed, wanted) {
		t.Logf("installing Medusa in %s, which takes some minutes", folder)
		check(t, os.MkdirAll(folder, 0o700))
		check(t, os.WriteFile(filepath.Join(folder, "package.json"), wanted, 0o600))
		run(t, exec.Command("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"))
		check(t, os.WriteFile(marker, wanted, 0o600))
	}
	return filepath.Join(folder, "node_modules")
}

// node prepares a script that can reach nothing but loopback.
func (p project) node(args ...string) *exec.Cmd {
	command := exec.Command("node", args...)
	command.Dir = p.folder
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + p.folder, "NODE_ENV=production", "MEDUSA_DISABLE_TELEMETRY=true",
		`NODE_OPTIONS=--require "` + filepath.Join(p.folder, "preload.js") + `"`,
	}
	return command
}

func (p project) medusa(t *testing.T, database, stripeURL string, args ...string) *exec.Cmd {
	command := p.node(append([]string{"node_modules/@medusajs/cli/cli.js"}, args...)...)
	// Medusa cannot read the URL of a Unix socket.
	command.Env = append(command.Env, "DATABASE_URL="+dbtest.NewLink(t, database).URL, "STRIPE_URL="+stripeURL)
	return command
}

func run(t *testing.T, command *exec.Cmd) {
	t.Helper()
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, ending(out))
	}
}

func ending(output []byte) []byte {
	const shownBytes = 6000
	return output[max(len(output)-shownBytes, 0):]
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
