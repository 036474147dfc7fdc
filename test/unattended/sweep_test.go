package unattended_test

import (
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
)

// fireSweepAlert shows that a scheduled sweep alerts until a person decides. It returns a scrape taken meanwhile.
func fireSweepAlert(t *testing.T) string {
	w := newWorld(t, "    sweep_every: 300ms\nalerts: {check_every: 100ms}\n")
	orphan := w.Sim.Seed(simulator.Object{Reference: "LOST", Amount: 1000, Created: time.Now().Add(-time.Hour)})
	r := serve(w.daemon)
	const series = `reprise_alert_firing{alert="sweep-found",flow="payments",owner="payments-team",source=""}`
	r.await(series, 1)
	scrape := r.scrape()
	w.viewer.Run("status").Expect(5).Says("sweep-found")
	w.viewer.Run("sweep").Expect(5).Says(orphan, "orphan-effect")
	w.viewer.Must("show", orphan).Says("No intention accounts for this object")
	w.operator.Must("arbitrate", orphan, "--decision", "not-ours", "--yes", "--reason", "the other shop's")
	r.await(series, 0)
	w.viewer.Must("sweep")
	return scrape
}
