package preview

import (
	"slices"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
)

func TestJudgedCasesListAnAggregatesOpenDossiersInSequence(t *testing.T) {
	judged := newJudgedCases()
	put := func(flow, aggregate, key string, sequence int64, open bool) {
		c := &Case{Open: open}
		c.ID = dossier.ID{Flow: flow, Key: key}
		c.Aggregate = aggregate
		c.Sequence = sequence
		judged.put(c)
	}
	put("events", "b", "last", 9, true)
	put("events", "b", "negative", -1, true)
	put("events", "b", "closed-since", 2, true)
	put("events", "b", "moved-away", 3, true)
	put("events", "b", "renumbered", 10, true)
	put("events", "b", "reopened", 5, false)
	put("events", "a", "earlier-aggregate", 1, true)
	put("mails", "b", "other-flow", 1, true)

	put("events", "b", "closed-since", 2, false)
	put("events", "c", "moved-away", 3, true)
	put("events", "b", "renumbered", 4, true)
	put("events", "b", "reopened", 5, true)

	var keys []string
	for c := range judged.openIn(flowAggregate{"events", "b"}) {
		keys = append(keys, c.Key)
	}
	if want := []string{"negative", "renumbered", "reopened", "last"}; !slices.Equal(keys, want) {
		t.Errorf("got %v, want %v", keys, want)
	}
}
