package faults

import (
	"flag"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

var mutate = flag.String("mutate", "", "run the suite on a binary without one defence: claim-index, second-look, archive or stall-limit; "+
	"with the tag stacks, also copy-expiry or crash-limit")

// A mutation removes one defence.
type mutation struct {
	testkit.Mutation
	// play is a scenario that must then break the promise.
	play   func(*trial)
	breaks promise
	// on is the stack that it needs, if that is not viaQueue.
	on stack
}

var mutations = map[string]mutation{
	"claim-index": {
		Mutation: testkit.Mutation{
			File: "internal/audit/migrations/00001_journal.sql",
			Old:  "CREATE UNIQUE INDEX attempts_one_open_per_dossier",
			New:  "CREATE INDEX attempts_one_open_per_dossier",
		},
		play: claimsMeet, breaks: sharedClaim,
	},
	"second-look": {
		Mutation: testkit.Mutation{
			File: "internal/change/look.go",
			Old:  "r.view.refresh(ctx, attempts, needsNewAnswer)",
			New:  "r.view.refresh(ctx, nil, needsNewAnswer)",
		},
		play: paidMeanwhile, breaks: secondEffect,
	},
	"archive": {
		Mutation: testkit.Mutation{
			File: "internal/audit/archive.go",
			Old:  "if _, ok := originals[hash]; ok {",
			New:  "if _, ok := originals[hash]; ok && false {",
		},
		play: (*trial).seedUsual, breaks: lostMessage,
	},
	"stall-limit": {
		Mutation: testkit.Mutation{
			File: "internal/sqldb/postgres.go",
			Old:  "SET LOCAL idle_in_transaction_session_timeout = %[1]d; ",
			New:  "",
		},
		play: suspendedWithLocks, breaks: heldLock,
	},
}

func TestEachMutationFitsTheSource(t *testing.T) {
	for _, m := range mutations {
		m.Overlay(t)
	}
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
	flags = append(flags, m.Overlay(t))
	clitest.Binary(t, flags...)
	built.Store(name, flags)
	return flags
}
