package kit_test

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
)

// race runs a query 32 times at once, with $1 counting from 0, and counts the answers.
func (a app) race(query string) map[string]int {
	var group sync.WaitGroup
	answers := make([]string, 32)
	for i := range answers {
		group.Go(func() { answers[i] = a.value(query+" WHERE $1::int >= 0", i) })
	}
	group.Wait()
	counts := map[string]int{}
	for _, answer := range answers {
		counts[answer]++
	}
	return counts
}

func (a app) oneAcquires(query string) {
	a.Helper()
	if got := a.race(query); !maps.Equal(got, map[string]int{"acquired": 1, "in_progress": 31}) {
		a.Errorf("%s: %v", query, got)
	}
}

func TestExactlyOneCallerAcquires(t *testing.T) {
	a := install(t)
	a.oneAcquires("SELECT outcome FROM reserve('s', 'k', 'f')")
	first := a.value("SELECT holder FROM intentions")
	a.want("failed_retryable", "SELECT finish('s', 'k', $1, 'failed_retryable')", first)
	a.oneAcquires("SELECT outcome FROM reserve('s', 'k', 'f')")
	a.want("(2,62,0)", "SELECT (tries, repeats, conflicts) FROM intentions")
	a.want("RK002", "SELECT finish('s', 'k', $1, 'succeeded')", first)
	a.want("RK002", "SELECT finish('s', 'k', NULL, 'succeeded')")
	a.want("acquired", "SELECT outcome FROM reserve('another scope', 'k', 'f')")
}

func TestRepeatGetsTheStoredResultAndIsNoNewTry(t *testing.T) {
	a := install(t)
	holder := a.value("SELECT holder FROM reserve('s', 'k', 'f', amount_minor => 4990, currency => 'eur')")
	a.exec(`SELECT finish('s', 'k', $1, 'succeeded', result => '7', object_ref => 'order-1', external_id => 'pi_1')`, holder)
	touched := a.value("SELECT updated_at FROM intentions")
	a.want("(succeeded,,7,order-1,pi_1,)", "SELECT reserve('s', 'k', 'f')")
	a.want("(succeeded,,7,order-1,pi_1,)", "SELECT reserve('s', 'k', 'f', currency => 'EUR')")
	for _, other := range []string{"'g'", "'f', amount_minor => 5000", "'f', currency => 'USD'", "'f', reference => 'r'"} {
		a.want("(conflict,,,,,)", "SELECT reserve('s', 'k', "+other+")")
	}
	a.want("(2,4)", "SELECT (repeats, conflicts) FROM intentions")
	a.want(touched, "SELECT updated_at FROM intentions")
}

func TestUnknownAndStaleKeysAreNeverAcquired(t *testing.T) {
	a := install(t)
	a.exec("SELECT reserve('s', 'stale', 'f'), finish('s', 'k', holder, 'unknown') FROM reserve('s', 'k', 'f')")
	a.exec("UPDATE intentions SET created_at = '2001-01-01', updated_at = '2001-01-01'")
	a.want("(unknown,,,,,)", "SELECT reserve('s', 'k', 'f')")
	a.want("(in_progress,,,,,)", "SELECT reserve('s', 'stale', 'f')")
}

// The states are written directly, as reconcile and rollback write them, while the holder is still at work.
func TestFinishAfterEveryState(t *testing.T) {
	a := install(t)
	for from, allowed := range map[string]string{
		"in_progress":      "succeeded failed_retryable failed_final unknown",
		"failed_retryable": "succeeded failed_retryable failed_final unknown",
		"unknown":          "succeeded failed_final unknown",
		"succeeded":        "succeeded",
		"failed_final":     "failed_final",
	} {
		for _, to := range []string{"succeeded", "failed_retryable", "failed_final", "unknown"} {
			key := from + ">" + to
			holder := a.value("SELECT holder FROM reserve('s', $1, 'f')", key)
			a.exec("UPDATE intentions SET state = $1 WHERE key = $2", from, key)
			answer := "RK003"
			state := from
			if strings.Contains(allowed, to) {
				answer = to
				state = to
			}
			a.want(answer, "SELECT finish('s', $1, $2, $3)", key, holder, to)
			a.want(state, "SELECT state FROM intentions WHERE key = $1", key)
		}
	}
}

func TestLateFinishCompletesWhatReconcileWrote(t *testing.T) {
	a := install(t)
	holder := a.value("SELECT holder FROM reserve('s', 'k', 'f')")
	a.exec("UPDATE intentions SET state = 'succeeded', external_id = 'pi_1'")
	a.want("RK004", "SELECT finish('s', 'k', $1, 'succeeded', '1', external_id => 'pi_2')", holder)
	a.want("succeeded", "SELECT finish('s', 'k', $1, 'succeeded', '2', external_id => 'pi_1')", holder)
	a.want("succeeded", "SELECT finish('s', 'k', $1, 'succeeded', '3')", holder)
	a.want("(succeeded,,2,,pi_1,)", "SELECT reserve('s', 'k', 'f')")
}

func TestUnresolvedIntentionBlocksItsAggregate(t *testing.T) {
	a := install(t)
	a.oneAcquires("SELECT outcome FROM reserve('s', 'k' || $1::int, 'f', aggregate => 'order-1')")
	a.want("(1,31)", "SELECT (count(*), sum(held_back)) FROM intentions")
	key := a.value("SELECT key FROM intentions")
	for _, state := range []string{"unknown", "failed_retryable"} {
		a.exec("UPDATE intentions SET state = $1", state)
		a.want(fmt.Sprintf("(in_progress,,,,,%s)", key), "SELECT reserve('refunds', 'later', 'f', aggregate => 'order-1')")
	}
	a.want("acquired", "SELECT outcome FROM reserve('s', 'elsewhere', 'f', aggregate => 'order-2')")
	a.want("succeeded", "SELECT finish('s', $1, holder, 'succeeded') FROM reserve('s', $1, 'f', aggregate => 'order-1')", key)
	a.want("acquired", "SELECT outcome FROM reserve('refunds', 'later', 'f', aggregate => 'order-1')")
}

func TestBadArgumentsStoreNothing(t *testing.T) {
	a := install(t)
	for _, call := range []string{
		"reserve('s', '', 'f')", "reserve('s', NULL, 'f')", "reserve(NULL, 'k', 'f')", "reserve('s', 'k', NULL)",
		"reserve('s', repeat('é', 501), 'f')", "reserve('s', 'k', 'f', aggregate => repeat('a', 1001))",
		"finish('s', 'k', 'h', 'in_progress')", "finish('s', 'k', 'h', NULL)",
		"inbox('c', '')", "inbox(NULL, 'm')", "advance('a', NULL)", "advance('', 1)",
		"publish('', '{}')", "publish('t', NULL)", "publish(E't\\n', '{}')", "publish('t', '{}', id => 'é')",
	} {
		a.want("22023", "SELECT "+call)
	}
	a.want("RK001", "SELECT finish('s', 'k', 'h', 'succeeded')")
	a.want("0", "SELECT count(*) FROM intentions")
}

func TestForeignUniqueIndexIsReported(t *testing.T) {
	a := install(t)
	a.exec("CREATE UNIQUE INDEX ON intentions (reference); SELECT reserve('s', 'k', 'f', reference => 'r')")
	a.want("23505", "SELECT reserve('s', 'other', 'f', reference => 'r')")
}
