package faults

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func decide(o shop.Order, decision string, more ...string) []string {
	return append([]string{"arbitrate", "--flow", "payments", "--key", o.Key, "--decision", decision}, more...)
}

func purge(o shop.Order) []string { return []string{"purge", "--flow", "payments", "--key", o.Key} }

// truthfulDecision is one that a person could make on an order, from what the outage left of it.
func (tr *trial) truthfulDecision(d dice, o shop.Order) []string {
	switch tr.pasts[o.Key] {
	case absent, absentTwice, declined:
		return decide(o, pick(d, "abandon", "abandon", "note"))
	case pending:
		return decide(o, "note")
	}
	return decide(o, "produced", "--external-id", tr.idAtProvider(o))
}

// abandoned lists the keys that a person has closed, by the journal's entries.
func (tr *trial) abandoned() (keys []string) {
	for _, c := range tr.claims() {
		if c.abandons && c.outcome == "succeeded" {
			keys = append(keys, c.key)
		}
	}
	return keys
}

// wasPurged reports whether a purge of the key was asked for, and not refused.
func (tr *trial) wasPurged(key string) bool {
	return slices.ContainsFunc(tr.operators, func(p *clitest.Process) bool {
		result := p.Wait()
		return result.Args[0] == "purge" && slices.Contains(result.Args, key) && result.Code != 2
	})
}

// purgeAbandonedRows is the application's own retention, which reprise does not see coming.
func (tr *trial) purgeAbandonedRows() {
	for _, key := range tr.abandoned() {
		dbtest.Script(tr.T, tr.URL, fmt.Sprintf(
			"DELETE FROM idempotency_keys WHERE idempotency_key = '%s' AND status = 'failed_final'", key))
	}
}

// addSecondFlow adds a flow that reads the same rows, and takes another class of message.
// It needs a queue whose messages have classes.
func (tr *trial) addSecondFlow() {
	_, flow, _ := strings.Cut(tr.config, "\n  payments:\n")
	tr.edit(flow, flow+"  renewals:\n"+strings.ReplaceAll(flow, shop.Class, `App\Message\RenewOrder`))
}

func (s stack) hasMessageClasses() bool {
	return slices.Contains([]string{"symfony", "laravel"}, s.queue)
}

func TestDecisions(t *testing.T) { onQuickStacks(t, decisionsAndPurges) }

func decisionsAndPurges(s *suite) {
	for _, point := range []string{"after-claim", "before-commit", "after-commit", "before-settle"} {
		s.run("abandon/"+point, viaQueue, func(tr *trial) {
			tr.seed(absentTwice, absent)
			tr.crash(decide(order(1), "abandon"), point)
		})
	}
	for _, on := range bothWays {
		s.run("abandon overtakes a replay", on, func(tr *trial) {
			tr.seed(absent, absent)
			tr.Shop.StartWorker()
			late := tr.pause(replay(), "before-claim")
			tr.run(decide(order(1), "abandon")).Expect(0)
			tr.resume(late).Expect(0)
		})
		s.run("abandoned after a replay, then purged", on, func(tr *trial) {
			tr.seed(absent)
			tr.Shop.Script("pay-1", shop.Throw)
			tr.Shop.StartWorker()
			tr.run(impatient()).Expect(3)
			tr.AwaitIdle()
			tr.run(decide(order(1), "abandon")).Expect(0)
			tr.purgeAbandonedRows()
		})
		s.run("an untagged payment", on, func(tr *trial) { tr.seed(chargedUntagged, absent) })
		s.run("an untagged payment is claimed", on, func(tr *trial) {
			tr.seed(chargedUntagged, absent)
			tr.run(decide(order(1), "produced", "--external-id", tr.idAtProvider(order(1)))).Expect(0)
			tr.crash(reconcile(), "after-commit")
		})
		s.run("two flows at once", on, func(tr *trial) {
			tr.addSecondFlow()
			allAtOnce(tr, 2)
		})
	}
	s.run("the archive is purged", viaQueue, func(tr *trial) {
		tr.seed(chargedTwoMessages, absent)
		tr.run(reconcile()).Expect(0)
		tr.run(purge(order(1))).Expect(0)
	})
}
