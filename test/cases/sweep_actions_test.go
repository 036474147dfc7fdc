package cases

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
)

func TestSweepJudgesTheActionAndNotThePayment(t *testing.T) {
	for _, c := range []struct {
		action string
		// done and undone are the statuses of a PaymentIntent that has had the action, and of one that has not.
		done, undone simulator.Status
		// orphans says whether an object that has had the action needs a row.
		orphans bool
	}{
		{"confirm", simulator.Authorized, simulator.Unconfirmed, true},
		{"capture", simulator.Paid, simulator.Authorized, true},
		{"cancel", simulator.Canceled, simulator.Paid, false},
	} {
		t.Run(c.action, func(t *testing.T) {
			i := stage(t)
			i.edit("type: stripe\n", "type: stripe\n    action: "+c.action+"\n")
			yesterday := time.Now().UTC().AddDate(0, 0, -1)
			seed := func(reference string, status simulator.Status) string {
				return i.Sim.Seed(simulator.Object{Reference: reference, Amount: 1000, Status: status, Created: yesterday})
			}
			for reference, status := range map[string]simulator.Status{"true": c.done, "false": c.undone} {
				i.Exec(fmt.Sprintf(`INSERT INTO idempotency_keys
					VALUES ('%s-success', 'succeeded', '%[1]s', 1000, 'EUR', '%s', '', '%s', '%[3]s')`,
					reference, seed(reference, status), yesterday.Format(time.DateTime)))
			}
			want := map[string]string{"false-success": "state-conflict"}
			seed("undone, with no row", c.undone)
			if id := seed("done, with no row", c.done); c.orphans {
				want[id] = "orphan-effect"
			}
			if got := i.cli.Run("sweep", "--json").Expect(5).ByKey("dossier", "code"); !maps.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}
