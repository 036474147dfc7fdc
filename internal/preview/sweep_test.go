package preview_test

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
)

func (p reprise) sweep() *ops.Sweep {
	p.Helper()
	swept, err := p.Sweep(p.Context(), ops.SweepRequest{Since: time.Now().AddDate(0, 0, -7)})
	p.check(err)
	return swept
}

// expectSwept checks the findings, and that each can be shown by its key, with the same verdict.
func (p reprise) expectSwept(want codes) *ops.Sweep {
	p.Helper()
	swept := p.sweep()
	got := codes{}
	for _, c := range swept.Findings {
		got[label(c)] = c.Verdict.Code
		shown, err := p.Show(p.Context(), ops.ShowRequest{ID: c.Key})
		p.check(err)
		p.equal("the verdict that show gives of "+c.Key, shown.Case.Verdict.Why, c.Verdict.Why)
	}
	if !maps.Equal(got, want) || swept.Unsure > 0 {
		p.Errorf("got %v, want %v, and unsure of %d", got, want, swept.Unsure)
	}
	return swept
}

func TestASweepFindsWhatNoRowExplains(t *testing.T) {
	onEachServer(t, func(r *rig) {
		object := func(o simulator.Object) string {
			o.Amount = max(o.Amount, 1000)
			if o.Created.IsZero() {
				o.Created = r.tried
			}
			return r.sim.Seed(o)
		}
		for _, key := range []string{"fine", "twice", "overpaid", "unpaid", "refunded"} {
			r.row(try{key: key, state: dossier.Succeeded})
		}
		r.paid(try{key: "fine"})
		r.paid(try{key: "twice"})
		object(simulator.Object{Reference: "order-twice", Created: r.tried.Add(5 * time.Hour)})
		object(simulator.Object{Reference: "order-overpaid", Amount: 1500})
		object(simulator.Object{Reference: "order-refunded", Refunded: 1000})
		r.row(try{key: "cancelled", state: dossier.FailedFinal})
		r.paid(try{key: "cancelled"})
		r.row(try{key: "first-card", reference: "cards", state: dossier.FailedFinal})
		r.row(try{key: "second-card", reference: "cards", state: dossier.Succeeded, externalID: r.paid(try{reference: "cards"})})
		r.row(try{key: "by-id", state: dossier.Succeeded, externalID: object(simulator.Object{Untagged: true})})
		r.failed(try{key: "open"})
		r.paid(try{key: "open"})
		orphan := object(simulator.Object{Reference: "nobody's"})
		object(simulator.Object{Reference: "its row is on its way", Created: time.Now().Add(-time.Minute)})
		object(simulator.Object{Reference: "declined", Status: simulator.Declined})
		object(simulator.Object{Untagged: true, Amount: 7777, Created: r.tried.Add(-20 * time.Hour)})

		swept := r.open(r.flow("payments")).expectSwept(codes{
			"twice": dossier.DuplicateEffect, "overpaid": dossier.AmountMismatch, "unpaid": dossier.StateConflict,
			"cancelled": dossier.StateConflict, orphan: dossier.OrphanEffect,
		})
		if listed := swept.Listed[0]; listed.Objects != 11 || listed.Untagged.Count != 1 {
			r.Errorf("listed %+v", listed)
		}
		r.open(r.flow("payments", "retention: forever", "retention: 1d")).expectSwept(codes{})
	})
}

func TestAnOrphanIsFinishedOrSilencedByADecision(t *testing.T) {
	r := newRig(t)
	ours := r.paid(try{reference: "ours"})
	theirs := r.paid(try{reference: "theirs"})
	noted := r.paid(try{reference: "noted"})
	r.answers = http.StatusOK
	finish := `finish: {via: http, url: "` + r.endpoint + `", body: '"{reference} {external_id}"'}`
	p := r.open(r.flow("payments", with(finish)...))
	p.decide(ours, dossier.RulingProduced)
	p.decide(theirs, dossier.RulingNotOurs)
	p.decide(noted, dossier.RulingNote)
	p.expectSwept(codes{noted: dossier.OrphanEffect})
	p.expect(codes{ours: dossier.EffectConfirmed})
	p.reconcile()
	p.reconcile()
	p.expect(codes{})
	r.equal("finished", r.sent(), `"ours `+ours+`"`)

	p.decide(theirs, dossier.RulingReopen)
	p.expectSwept(codes{noted: dossier.OrphanEffect, theirs: dossier.OrphanEffect})
}

func TestASweepThatCannotListSaysSo(t *testing.T) {
	r := newRig(t)
	r.sim.SetReads(simulator.ReadFault{Status: http.StatusUnauthorized})
	request := ops.SweepRequest{Since: r.tried}
	if _, err := r.open(r.flow("payments")).Sweep(t.Context(), request); err == nil || ops.IsRefusal(err) {
		t.Errorf("with the provider away: %v", err)
	}
	if _, err := r.open(r.flow("payments", local...)).Sweep(t.Context(), request); !ops.IsRefusal(err) {
		t.Errorf("with no provider: %v", err)
	}
}
