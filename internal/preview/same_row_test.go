package preview_test

import (
	"slices"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

var renewals = []string{"[Charge]", "[Renew]"}

func TestTwoFlowsRunARowsStatementsOnce(t *testing.T) {
	onEachServer(t, func(r *rig) {
		tries := []try{{key: "charge"}, {key: "renewal", kind: "Renew"}, {key: "both"}}
		r.failed(tries...)
		r.message(try{key: "both", kind: "Renew"})
		r.row(try{key: "neither"})
		for _, t := range append(tries, try{key: "neither"}) {
			r.paid(t)
		}
		p := r.open(r.flow("payments"), r.flow("renewals", renewals...))
		p.expect(codes{
			"charge": dossier.EffectConfirmed, "renewals:renewal": dossier.EffectConfirmed, "neither": dossier.EffectConfirmed,
			"both": dossier.EffectConfirmed, "renewals:both": dossier.InFlight,
		})
		p.reconcile()
		p.reconcile()
		p.expect(codes{})
		r.equal("receipts", r.value("SELECT count(*) FROM receipts"), "4")
	})
}

func TestOneFlowsDoubtsBindTheOther(t *testing.T) {
	r := newRig(t)
	r.failed(try{key: "error"}, try{key: "recent"}, try{key: "live"})
	r.message(try{key: "error", kind: "Renew", failure: "gateway hiccup"})
	r.message(try{key: "recent", kind: "Renew", at: time.Now()})
	r.liveMessage(try{key: "live", kind: "Renew"})
	p := r.open(r.flow("payments"), r.flow("renewals", slices.Concat(renewals, with("errors: {indeterminate: hiccup}"))...))
	p.expect(codes{
		"error": dossier.IndeterminateError, "recent": dossier.TooRecent, "live": dossier.InFlight,
		"renewals:error": dossier.InFlight, "renewals:recent": dossier.InFlight, "renewals:live": dossier.InFlight,
	})
}

func TestOneFlowsReplayIsTheOthersLastTry(t *testing.T) {
	r := newRig(t)
	only := try{key: "k", kind: "Renew"}
	r.failed(only)
	p := r.open(r.flow("payments"), r.flow("renewals", renewals...))
	p.replay()
	r.exec("DELETE FROM failed")
	r.message(try{key: "k"})
	p.replay("payments")
	r.equal("sent", r.sent(), only.payload())
	r.equal("code", string(p.judge(preview.Selection{Flows: []string{"payments"}})[0].Verdict.Code), "too-recent")
}

func TestFlowsThatWhereKeepsApartShareNothing(t *testing.T) {
	r := newRig(t)
	r.failed(try{key: "k", scope: "a", reference: "first"})
	r.failed(try{key: "k", scope: "b", reference: "second", kind: "Renew", failure: "api_error"})
	p := r.open(
		r.flow("payments", "retention:", `where: "tenant = 'a'", retention:`),
		r.flow("renewals", "[Charge]", "[Renew]", "retention:", `where: "tenant = 'b'", retention:`))
	p.expect(codes{"k": dossier.EffectAbsent, "renewals:k": dossier.IndeterminateError})
}

func TestARowThatMayBeAnotherProvidersIsNotSent(t *testing.T) {
	r := newRig(t)
	r.row(try{key: "whose"})
	r.failed(try{key: "ours"})
	p := r.open(r.flow("payments"), r.flow("renewals", slices.Concat(renewals, local)...))
	p.expect(codes{"whose": dossier.Unverifiable, "ours": dossier.EffectAbsent})
}
