package preview_test

import (
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
)

var noQuietPeriod = with("quiet_period: 0s")

func TestHistoryFollowsARenamedFlow(t *testing.T) {
	r := newRig(t)
	lost := try{key: "lost"}
	r.failed(lost)
	r.open(r.flow("old")).replay()
	r.failed(try{key: "new"})

	r.open(r.flow("payments", noQuietPeriod...)).expect(codes{"lost": dossier.FormerFlow, "new": dossier.EffectAbsent})
	unrelated := r.openWith(r.url, "unrelated_flows: old,", r.flow("payments", noQuietPeriod...))
	unrelated.expect(codes{"lost": dossier.EffectAbsent, "new": dossier.EffectAbsent})
	renamed := r.open(r.flow("payments", with("quiet_period: 0s, was: [old]")...))
	renamed.expect(codes{"lost": dossier.IndeterminateError, "new": dossier.EffectAbsent})

	r.paid(lost)
	renamed.reconcile()
	renamed.expect(codes{"new": dossier.EffectAbsent})
	shown, err := renamed.Show(t.Context(), ops.ShowRequest{ID: "lost"})
	r.check(err)
	if len(shown.Detail.Attempts) != 2 {
		t.Errorf("show has %d attempts, want the replay and the reconciliation", len(shown.Detail.Attempts))
	}
}

func TestDecisionsAndRunsOutliveARename(t *testing.T) {
	r := newRig(t)
	r.failed(try{key: "abandoned"}, try{key: "paid"})
	r.paid(try{key: "paid"})
	undo := `on_rollback: "DELETE FROM receipts"`
	old := r.open(r.flow("old", with(undo)...))
	old.decide("abandoned", dossier.RulingAbandon)
	run := old.reconcile().Run

	renamed := r.open(r.flow("payments", with(undo+", was: old")...))
	renamed.expect(codes{})
	renamed.run(renamed.PrepareRollback(t.Context(), ops.RollbackRequest{Caller: caller, Run: run}))
	r.equal("state", r.value("SELECT status FROM tries WHERE k = 'paid'"), "unknown")
}

func TestAnArchivedMessageIsSentOnlyForItsOwnEffect(t *testing.T) {
	for name, c := range map[string]struct {
		change   string
		archived bool
	}{
		"the same effect":     {"SELECT 1", true},
		"another amount":      {"UPDATE tries SET cents = 5", false},
		"another reference":   {"UPDATE tries SET ref = 'march'", false},
		"the key, used again": {"UPDATE tries SET ref = 'march', created = clock_timestamp() AT TIME ZONE 'UTC'", false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			january := try{key: "cart", reference: "january"}
			r.failed(january)
			p := r.open(r.flow("payments", with("quiet_period: 0s, sends_key: true")...))
			p.replay()
			r.exec("DELETE FROM failed; UPDATE tries SET body = 'stored'; " + c.change)
			p.replay()
			second := "stored"
			if c.archived {
				second = january.payload()
			}
			r.equal("sent", r.sent(), january.payload()+" "+second)
		})
	}
}

func TestAKeyThatIsUsedAgainDoesNotInheritTheOldOrdersEffect(t *testing.T) {
	r := newRig(t)
	january := try{key: "cart", reference: "january"}
	r.failed(january)
	r.paid(january)
	p := r.open(r.flow("payments", noQuietPeriod...))
	p.reconcile()
	r.exec("DELETE FROM tries")
	r.row(try{key: "cart", reference: "march", at: time.Now()})
	p.expect(codes{"cart": dossier.EffectAbsent})
}
