package kit_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func TestInboxKnowsTheFirstDelivery(t *testing.T) {
	a := install(t)
	a.exec("BEGIN; SELECT inbox('stock', 'm', '0'); ROLLBACK")
	if got := a.race("SELECT inbox('stock', 'm', '1')"); !maps.Equal(got, map[string]int{"(t,1)": 1, "(f,1)": 31}) {
		t.Error(got)
	}
	a.want("(t,)", "SELECT inbox('mail', 'm')")
	a.want("2", "SELECT inbox_result('mail', 'm', '2')")
	a.want("2", "SELECT inbox_result('mail', 'm', '3')")
	a.want("(f,2)", "SELECT inbox('mail', 'm', '4')")
	a.want("RK001", "SELECT inbox_result('mail', 'never seen', '1')")
}

func TestAdvanceOnlyGoesForward(t *testing.T) {
	a := install(t)
	a.want("(t,3,delivered)", "SELECT advance('order-1', 3, 'delivered')")
	a.want("(f,3,delivered)", "SELECT advance('order-1', 2, 'shipped')")
	a.want("(f,3,delivered)", "SELECT advance('order-1', 3, 'delivered')")
	a.want("(f,3,delivered)", "SELECT advance('order-1', 3, 'lost')")
	a.want("delivered true,shipped false,lost false", "SELECT string_agg(state || ' ' || applied, ',' ORDER BY received_at) FROM history")

	a.race("SELECT advance('order-2', $1::int, 's' || $1::int)")
	a.want("s31", "SELECT state FROM aggregates WHERE aggregate = 'order-2'")
	a.want("32", "SELECT count(*) FROM history WHERE aggregate = 'order-2'")
}

func TestPublishNumbersAnAggregateAndKeepsIDsStable(t *testing.T) {
	a := install(t)
	a.exec("BEGIN; SELECT publish('t', '{}', 'order-1'); ROLLBACK")
	a.race("SELECT publish('t', '{}', 'order-1')")
	a.want("(32,32,32)", "SELECT (count(DISTINCT id), count(DISTINCT sequence), max(sequence)) FROM outbox")
	a.want("e", `SELECT publish('t', '{"n": 1}', id => 'e')`)
	a.want("e", `SELECT publish('t', '{"n":1}', id => 'e')`)
	a.want("RK005", `SELECT publish('t', '{"n": 2}', id => 'e')`)
	a.want("33", "SELECT count(*) FROM outbox")
}

func TestEveryUnresolvedIntentionIsInAFlowOrAStray(t *testing.T) {
	a := install(t)
	a.exec(`SELECT reserve('shop', 'plain', 'f'), reserve('refunds', 'by scope', 'f'),
		reserve('refunds', 'named', 'f', flow => 'payments'), reserve('shop', 'mistyped', 'f', flow => 'paymnts')`)
	const flow = ": {provider: none, intentions: {kit: true, retention: forever}}\n"
	mistyped := kit.Stray{Table: kit.IntentionsTable, Name: "paymnts", Count: 1}
	plain := kit.Stray{Table: kit.IntentionsTable, Name: "shop", Count: 1}
	for _, test := range []struct {
		flows, payments string
		strays          []kit.Stray
	}{
		{"  payments" + flow, "{\"by scope\",named,plain}", []kit.Stray{mistyped}},
		{"  payments" + flow + "  refunds" + flow, "{named}", []kit.Stray{mistyped, plain}},
	} {
		c, err := config.Parse([]byte("version: 1\ndatabase: x\nflows:\n" + test.flows))
		if err != nil {
			t.Fatal(err)
		}
		c = kit.Expand(c)
		a.want(test.payments, "SELECT array_agg(key ORDER BY key) FROM intentions WHERE "+c.Flows[0].Intentions.Where)
		if strays, err := kit.Strays(t.Context(), dbtest.Open(t, a.url).ReadOnly(), c); err != nil || !slices.Equal(strays, test.strays) {
			t.Errorf("strays: %v, %v", strays, err)
		}
	}
}
