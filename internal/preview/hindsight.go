package preview

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/queues"
)

// MaxTracedReversals bounds the dossiers whose refunds a post-mortem asks for, since each costs requests.
const MaxTracedReversals = 1000

// Hindsight is what a post-mortem needs to know about a dossier, and its rows no longer show.
type Hindsight struct {
	// FailedAt and Error are those of its failure, before reprise touched it.
	FailedAt time.Time
	Error    string
	// Purged means that the archive no longer gives the message that held the error.
	Purged bool
	// WasMissing means that some attempt found proof that the effect had not happened.
	WasMissing bool
	// FirstSend is when reprise first sent it while no effect was to be seen. It is zero if that never happened.
	FirstSend time.Time
	// Reversals is empty if the provider was not asked for them, or did not say.
	Reversals []dossier.Reversal

	// message is the failed message that Error comes from.
	message *audit.Kept
}

// Hindsights looks back on the cases that reprise has touched.
func (v *View) Hindsights(ctx context.Context, cases []*Case) (map[*Case]*Hindsight, error) {
	all := map[*Case]*Hindsight{}
	touched := Filter(cases, func(c *Case) bool { return c.History != nil })
	for _, c := range touched {
		all[c] = &Hindsight{}
	}
	for _, flow := range flowsOf(touched) {
		ofFlow := Filter(touched, func(c *Case) bool { return c.Flow == flow })
		if err := v.recallAttempts(ctx, flow, ofFlow, all); err != nil {
			return nil, err
		}
		if err := v.recallErrors(ctx, flow, ofFlow, all); err != nil {
			return nil, err
		}
	}
	reversed := Filter(touched, func(c *Case) bool {
		return !c.Open && slices.ContainsFunc(c.Answer.Effects, func(e dossier.Effect) bool { return e.Evidence == dossier.Reversed })
	})
	for _, c := range reversed[:min(len(reversed), MaxTracedReversals)] {
		// Part of the list would pass for a partial refund.
		if reversals, failure := c.ReadReversals(ctx); failure == "" {
			all[c].Reversals = reversals
		}
	}
	return all, ctx.Err()
}

func (v *View) recallAttempts(ctx context.Context, flow *Flow, cases []*Case, all map[*Case]*Hindsight) error {
	byID := map[dossier.ID]*Case{}
	keys := map[string]bool{}
	for _, c := range cases {
		byID[c.ID] = c
		keys[c.Key] = true
	}
	return v.Journal.EachAttemptOn(ctx, flow.Names(), slices.Collect(maps.Keys(keys)), func(a *audit.Attempt) {
		id := a.ID
		id.Flow = flow.Name
		if c := byID[id]; c != nil && !forEarlierOrder(a, c.Intention) {
			all[c].add(a)
		}
	})
}

// add takes in one attempt. Attempts must come oldest first.
func (h *Hindsight) add(a *audit.Attempt) {
	h.FailedAt = cmp.Or(h.FailedAt, a.Intent.LastTry)
	if kept := a.Intent.Messages; h.message == nil && len(kept) > 0 {
		h.message = &kept[len(kept)-1]
	}
	evidence := a.Intent.Before.Evidence
	if evidence == dossier.Absent || evidence == dossier.Refused {
		h.WasMissing = true
	}
	sawEffect := evidence == dossier.Produced || evidence == dossier.Pending || evidence == dossier.Reversed
	if a.Result.Tried && !sawEffect {
		h.FirstSend = cmp.Or(h.FirstSend, a.ClaimedAt)
	}
}

// recallErrors reads the errors back from the archive, since the journal holds none.
func (v *View) recallErrors(ctx context.Context, flow *Flow, cases []*Case, all map[*Case]*Hindsight) error {
	byHash := map[string][]*Hindsight{} // a message of several items is in several cases
	for _, c := range cases {
		if h := all[c]; h.message != nil && flow.Binding(h.message.Queue) != nil {
			h.Purged = true
			byHash[h.message.Hash] = append(byHash[h.message.Hash], h)
		}
	}
	err := v.Journal.EachOriginal(ctx, slices.Collect(maps.Keys(byHash)), func(hash string, data []byte) {
		text := flow.Binding(byHash[hash][0].message.Queue).lastErrorIn(data)
		for _, h := range byHash[hash] {
			h.Error = text
			h.Purged = false
		}
	})
	return v.tolerate(err)
}

// lastErrorIn gives the last error of an archived row, or "" if it cannot be read.
func (b *Binding) lastErrorIn(archived []byte) string {
	original, err := queues.DecodeOriginal(archived)
	if err != nil {
		return ""
	}
	row, err := b.Reader.Decode(original)
	if err != nil || len(row.Errors) == 0 {
		return ""
	}
	return dossier.Excerpt(row.Errors[len(row.Errors)-1], b.Flow.Policy.IsIndeterminate)
}
