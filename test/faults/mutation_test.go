package faults

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/testkit/clitest"
)

var mutate = flag.String("mutate", "", "run the suite on a binary without one defence: claim-index, second-look or archive")

// A mutation removes one defence at build time, through an overlay, so that the product needs no switch.
type mutation struct {
	file, old, replacement string
	// play is a scenario that must then break the promise.
	play   func(*trial)
	breaks promise
}

var mutations = map[string]mutation{
	"claim-index": {"internal/audit/migrations/00001_journal.sql", "CREATE UNIQUE INDEX attempts_one_open_per_dossier",
		"CREATE INDEX attempts_one_open_per_dossier", claimsMeet, sharedClaim},
	"second-look": {"internal/change/look.go", "r.view.refresh(ctx, attempts, needsNewAnswer)",
		"r.view.refresh(ctx, nil, needsNewAnswer)", paidMeanwhile, secondEffect},
	"archive": {"internal/audit/archive.go", "if _, ok := originals[hash]; ok {", "if _, ok := originals[hash]; ok && false {",
		func(tr *trial) { tr.seedUsual() }, lostMessage},
}

var built sync.Map // a mutation's name to its build flags

// buildFlags builds the binary for a mutation, or for none, and returns the flags under which clitest keeps it.
func buildFlags(t *testing.T, name string) []string {
	flags := []string{"-tags=crashpoints"}
	if name == "" {
		return flags
	}
	if known, ok := built.Load(name); ok {
		return known.([]string)
	}
	m, known := mutations[name]
	if !known {
		t.Fatalf("there is no mutation %q", name)
	}
	path, _ := filepath.Abs(filepath.Join("..", "..", m.file))
	source, err := os.ReadFile(path)
	if err != nil || strings.Count(string(source), m.old) != 1 {
		t.Fatalf("the mutation %s no longer fits %s (%v)", name, m.file, err)
	}
	dir := t.TempDir()
	mutated := filepath.Join(dir, "mutated")
	overlay := filepath.Join(dir, "overlay.json")
	mapping, _ := json.Marshal(map[string]map[string]string{"Replace": {path: mutated}})
	for file, content := range map[string]string{mutated: strings.Replace(string(source), m.old, m.replacement, 1), overlay: string(mapping)} {
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	flags = append(flags, "-overlay="+overlay)
	clitest.Binary(t, flags...)
	built.Store(name, flags)
	return flags
}
