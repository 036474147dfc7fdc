// Package testkit and the packages below it hold what only tests use. The product imports none of them.
package testkit

import (
	"os"
	"path/filepath"
	"testing"
)

// Path gives the absolute path of a file of the repository, whichever package's test is running.
func Path(t testing.TB, elements ...string) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, filepath.Join(elements...))
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			t.Fatal("no go.mod above the working folder; run the test from the repository")
		}
		dir = parent
	}
}

// NeedsServer skips a test that starts a server or builds the binary, under "go test -short".
func NeedsServer(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a server or the built binary")
	}
}
