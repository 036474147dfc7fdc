package preview_test

import (
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
)

// bySubscription has messages that name a subscription, in place of a key.
var bySubscription = []string{"key: k,", "key: k, match: agg,", "key: key, reference: order", "match: agg"}

func TestMatchChoosesTheOneOpenIntention(t *testing.T) {
	r := newRig(t)
	lastMonth := r.tried.AddDate(0, -1, 0)
	for _, subscription := range []string{"a", "b", "c"} {
		r.row(try{key: subscription + "-past", aggregate: subscription, state: dossier.Succeeded, at: lastMonth})
		r.row(try{key: subscription + "-due", aggregate: subscription})
	}
	r.message(try{aggregate: "a"})
	r.message(try{aggregate: "b", at: lastMonth})
	r.row(try{key: "c-also", aggregate: "c"})
	r.message(try{aggregate: "c"})
	p := r.open(r.flow("payments", bySubscription...))
	p.expect(codes{
		"a-due": dossier.EffectAbsent, "b-due": dossier.EffectAbsent, "c-due": dossier.EffectAbsent,
		"c-also": dossier.EffectAbsent, "failed#2": dossier.InvalidRecord, "failed#3": dossier.InvalidRecord,
	})
	if due := p.judge(preview.Selection{Keys: []string{"a-due"}})[0]; len(due.Failed) != 1 {
		t.Errorf("this month's renewal has %d messages", len(due.Failed))
	}
}

func TestNextMonthsJobIsNotInFlightUnlessItHasTheKey(t *testing.T) {
	onEachServer(t, func(r *rig) {
		for _, name := range []string{"soon", "later"} {
			r.row(try{key: name, aggregate: name})
			r.liveMessage(try{key: name, aggregate: name})
		}
		r.exec("ALTER TABLE live ADD run_at timestamp NULL; UPDATE live SET run_at = '" + r.date(time.Now().Add(time.Hour)) +
			"'; UPDATE live SET run_at = '" + r.date(time.Now().AddDate(0, 1, 0)) + "' WHERE id = 2")
		dated := []string{"payload FROM live", "payload, run_at FROM live"}
		r.open(r.flow("payments", slices.Concat(dated, bySubscription)...)).
			expect(codes{"soon": dossier.InFlight, "later": dossier.EffectAbsent})
		r.open(r.flow("payments", dated...)).expect(codes{"soon": dossier.InFlight, "later": dossier.InFlight})
	})
}

func TestAnAbandonedCheckoutIsNoDossierButStillCounts(t *testing.T) {
	onEachServer(t, func(r *rig) {
		r.row(try{key: "left", scope: "cart"})
		r.row(try{key: "paid", scope: "cart"})
		r.paid(try{key: "paid"})
		r.failed(try{key: "tried", scope: "cart"})
		r.row(try{key: "earlier", scope: "cart", reference: "again"})
		r.failed(try{key: "later", reference: "again"})
		p := r.open(r.flow("payments", "retention:", `abandoned: "tenant = 'cart'", retention:`))
		p.expect(codes{"tried": dossier.EffectAbsent, "later": dossier.SharedReference})
		named := func(key string) preview.Selection { return preview.Selection{Keys: []string{key}} }
		p.run(p.PrepareReplay(r.Context(), ops.ReplayRequest{Caller: caller, Selection: named("left"), Pace: ops.DefaultPace()}))
		r.equal("sent", r.sent(), "")

		p.expectSwept(codes{"paid": dossier.EffectConfirmed})
		p.run(p.PrepareReconcile(r.Context(), ops.ReconcileRequest{Caller: caller, Selection: named("paid")}))
		p.expectSwept(codes{})
	})
}
