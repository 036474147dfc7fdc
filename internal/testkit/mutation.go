package testkit

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A Mutation takes one rule out of the product at build time, to show that a test notices. The product needs no switch.
type Mutation struct {
	// File is a path from the root of the repository. It must hold Old exactly once.
	File, Old, New string
}

// Overlay writes the changed file into the test's folder, and returns the flag that makes "go build" use it.
func (m Mutation) Overlay(t testing.TB) string {
	t.Helper()
	original := Path(t, m.File)
	source, err := os.ReadFile(original)
	if err != nil {
		t.Fatal(err)
	}
	if count := strings.Count(string(source), m.Old); count != 1 {
		t.Fatalf("%s holds %q %d times; make the mutation fit the source again", m.File, m.Old, count)
	}
	dir := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	mutated := write("mutated", strings.Replace(string(source), m.Old, m.New, 1))
	mapping, err := json.Marshal(map[string]map[string]string{"Replace": {original: mutated}})
	if err != nil {
		t.Fatal(err)
	}
	return "-overlay=" + write("overlay.json", string(mapping))
}
