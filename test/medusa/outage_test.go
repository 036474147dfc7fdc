//go:build medusa

package medusa

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/testkit/clitest"
)

// TestMedusa puts three shops through the same outage, recovers each in its own way, and prints the results.
func TestMedusa(t *testing.T) {
	p := newProject(t)
	header := "| Order |"
	rows := make([]string, len(stories))
	for _, way := range []struct {
		name    string
		recover func(*shop) []*order
	}{
		{"own retry", recoverByOwnRetry},
		{"without trigger", recoverWithoutTrigger},
		{"with trigger", recoverWithTrigger},
	} {
		t.Run(way.name, func(t *testing.T) {
			s := openShop(t, p)
			header += " " + way.name + " |"
			for i, o := range way.recover(s) {
				rows[i] += fmt.Sprintf(" %s |", s.judge(o))
			}
		})
	}
	for i := range rows {
		rows[i] = "| " + stories[i].name + " |" + rows[i]
	}
	t.Log("\n" + header + "\n" + strings.Join(rows, "\n"))
}

// recoverByOwnRetry presses the last button of each story once more, if it went wrong.
func recoverByOwnRetry(s *shop) []*order {
	orders := s.outage()
	for _, o := range orders {
		if len(o.steps) == 0 {
			continue
		}
		if last := o.steps[len(o.steps)-1]; last.fault != healthy {
			s.click(o, last.button)
		}
	}
	return orders
}

func recoverWithTrigger(s *shop) []*order {
	t := s.t
	installTrigger(t, s.database)
	orders := s.outage()
	for _, o := range orders {
		// Staff have already mended one story, but its failed try is still on record.
		broken := o.listed != "" && o.name != "refund unsent, then made by staff"
		if (s.judge(o) != right) != broken {
			t.Errorf("%s: the outage left it %q", o.name, s.judge(o))
		}
	}
	cli := s.attachReprise()
	listed := byOrder(cli.Must("preview", "--json"))
	for _, o := range orders {
		if listed[o.id] != o.listed {
			t.Errorf("%s: listed as %q, want %q", o.name, listed[o.id], o.listed)
		}
	}

	s.mend(cli, orders)
	left := byOrder(cli.Must("preview", "--json"))
	for _, o := range orders {
		needsPerson := o.listed != "" && !strings.Contains(o.listed, " effect-")
		if needsPerson && left[o.id] != o.listed {
			t.Errorf("%s: is now %q, and should still wait for a person", o.name, left[o.id])
		}
		if !needsPerson && (left[o.id] != "" || s.judge(o) != right) {
			t.Errorf("%s: is %q, and listed as %q", o.name, s.judge(o), left[o.id])
		}
	}
	return orders
}

func recoverWithoutTrigger(s *shop) []*order {
	orders := s.outage()
	cli := s.attachReprise()
	s.mend(cli, orders)
	return orders
}

func (s *shop) attachReprise() clitest.CLI {
	cli := fromDraft(s.t, s.database, s.stripe, "MEDUSA_URL="+s.url, "MEDUSA_API_KEY="+s.secretKey)
	cli.Must("migrate")
	s.t.Log(cli.Run("doctor"))
	s.t.Log(cli.Run("preview"))
	return cli
}

// mend runs the commands that need no decision, twice. Nothing may be done a second time.
func (s *shop) mend(cli clitest.CLI, orders []*order) {
	for range 2 {
		for _, flow := range []string{"captures", "refunds", "cancellations"} {
			s.t.Log(cli.Run("reconcile", "--flow", flow, "--yes"))
			s.t.Log(cli.Run("replay", "--flow", flow, "--limit", "50", "--reason", "Stripe outage", "--yes"))
		}
	}
	s.t.Log(cli.Run("sweep", "--since", "1d"))
	cli.Must("audit", "verify")
	for _, o := range orders {
		if s.judge(o) == doneTwice || s.atStripe(o).Repeats > 0 {
			s.t.Errorf("%s: something was done twice", o.name)
		}
	}
}

// byOrder gives the flow and code of each order's dossiers. The recipe maps the order's id as correlation_id.
func byOrder(result clitest.Result) map[string]string {
	dossiers := map[string][]string{}
	for _, line := range result.Lines("dossier") {
		order := line.Text("correlation_id")
		dossiers[order] = append(dossiers[order], line.Text("flow")+" "+line.Text("code"))
	}
	listed := map[string]string{}
	for order, verdicts := range dossiers {
		slices.Sort(verdicts)
		listed[order] = strings.Join(verdicts, ", ")
	}
	return listed
}
