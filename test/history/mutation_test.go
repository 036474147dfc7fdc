package history

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/testkit"
)

var (
	mutate  = flag.String("mutate", "", `build reprise without one rule, or without each in turn ("all"), and play sequences on it`)
	shopFor = flag.String("shop-for", "", "play only the shop in which this mutation is tried")
)

// A mutation removes one rule. The sequences are as random as ever, but all are played in a shop that relies on the rule.
type mutation struct {
	testkit.Mutation
	shop shop
}

func shopOn(l *lane, traits ...trait) shop { return shop{lane: l, traits: traits} }

var mutations = map[string]mutation{
	"no-reference": {testkit.Mutation{
		File: "internal/providers/lookalike/rules.go",
		Old:  "case isBlank(o.Reference) && madeWithin(o, r.period(q)):",
		New:  "case false:",
	}, shopOn(stripeLane, tagsAfterSuccess)},
	"near-reference": {testkit.Mutation{
		File: "internal/providers/lookalike/rules.go",
		Old:  "case r.Near(q.Reference, o.text()):",
		New:  "case false:",
	}, shopOn(mollieLane, misspeltTags)},
	"failed-search": {testkit.Mutation{
		File: "internal/providers/scan/search.go",
		Old:  "reply.Status == http.StatusBadRequest || reply.Status == http.StatusNotFound",
		New:  "reply.Status >= http.StatusBadRequest",
	}, shopOn(stripeLane)},
	"left-out": {testkit.Mutation{
		File: "internal/classify/rows_identity.go",
		Old:  "because(f.Unseen == dossier.ExcludedByWhere,",
		New:  "because(false,",
	}, shopOn(stripeLane, cancellable)},
	"old-answer": {testkit.Mutation{
		File: "internal/change/look.go",
		Old:  "evidenceDate(a, lookEnded).Add(",
		New:  "lookEnded.Add(",
	}, shopOn(stripeLane)},
	"same-second": {testkit.Mutation{
		File: "internal/classify/rows_records.go",
		Old:  "mayHaveFailedAfter(m, f.Intention)",
		New:  "m.FailedAt.After(f.Intention.TouchedAt)",
	}, shopOn(stripeLane, coarseDates)},
	"early-absent": {testkit.Mutation{
		File: "internal/reconcile/decisions.go",
		Old:  "classify.MayStillLand(&c.Dossier, &c.Flow.Policy, c.At)",
		New:  `""`,
	}, shopOn(blindLane)},
	"watch-closed": {testkit.Mutation{
		File: "internal/preview/history.go",
		Old:  "if err == nil && !flow.Local() {",
		New:  "if false {",
	}, shopOn(stripeLane)},
	"former-flow": {testkit.Mutation{
		File: "internal/classify/rows_identity.go",
		Old:  "name := f.past.UnknownFlow",
		New:  `name := ""`,
	}, shopOn(stripeLane)},
	"same-row": {testkit.Mutation{
		File: "internal/preview/same_row.go",
		Old:  "if other != flow && flow.Records.SameSource(",
		New:  "if false && flow.Records.SameSource(",
	}, shopOn(stripeLane, twoFlows)},
	"chain": {testkit.Mutation{
		File: "internal/queues/laravel/decode.go",
		Old:  "case chained == 1:",
		New:  "case false:",
	}, shopOn(stripeLane, laravelJobs, viaQueue, chainedJobs)},
	"error-texts": {testkit.Mutation{
		File: "internal/audit/detail.go",
		Old:  `if a.Result.Detail == "" || a.Outcome == dossier.OutcomeSucceeded {`,
		New:  `if a.Outcome != dossier.OutcomeSkipped || a.Result.Detail == "" {`,
	}, shopOn(stripeLane, viaQueue, quickWorkers)},
}

func TestEachMutationFitsTheSource(t *testing.T) {
	for _, m := range mutations {
		m.Overlay(t)
	}
}

// playMutated fails the test, as a broken promise does, for each mutation that the sequences catch.
// It prints "NOT CAUGHT" for one that they miss.
func playMutated(t *testing.T) {
	names := []string{*mutate}
	if *mutate == "all" {
		names = slices.Sorted(maps.Keys(mutations))
	}
	caught := 0
	for _, name := range names {
		m, known := mutations[name]
		if !known {
			t.Fatalf("there is no mutation %q; there are %s", name, slices.Sorted(maps.Keys(mutations)))
		}
		output, err := exec.Command("go", "test", m.Overlay(t), "-vet=off", "-count=1", "-run=Histories", ".",
			"-sequences=2000", "-shop-for="+name).CombinedOutput()
		_, failed := errors.AsType[*exec.ExitError](err)
		switch text := string(output); {
		case err == nil:
			fmt.Printf("NOT CAUGHT: %s\n", name)
		case failed && strings.Contains(text, "the shortest sequence") && !strings.Contains(text, string(noErrors)+": "):
			caught++
			t.Errorf("without the rule %s:\n%s", name, text)
		default:
			t.Fatalf("the mutation %s could not be played: %v\n%s", name, err, text)
		}
	}
	t.Logf("%d of %d mutations were caught", caught, len(names))
}
