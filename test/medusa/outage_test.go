//go:build medusa

package medusa

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

// TestMedusa puts three shops through the same outage, and recovers each in its own way. It prints the results, and
// fails unless they are those in docs/medusa.md.
func TestMedusa(t *testing.T) {
	p := newProject(t)
	ways := []struct {
		name    string
		recover func(*shop) (results []string)
	}{
		{"own retry", recoverByOwnRetry},
		{"without trigger", recoverWithoutTrigger},
		{"with trigger", recoverWithTrigger},
	}
	var columns [][]string
	for _, way := range ways {
		t.Run(way.name, func(t *testing.T) { columns = append(columns, way.recover(openShop(t, p))) })
	}
	table := ""
	for i, story := range stories {
		table += "| " + story.name + " |"
		for _, column := range columns {
			table += " " + column[i] + " |"
		}
		table += "\n"
	}
	t.Log("\n| Order | Medusa's own retry | reprise, no trigger | reprise, with the trigger |\n" + table)
	published, err := os.ReadFile(testkit.Path(t, "docs", "medusa.md"))
	check(t, err)
	if len(columns) == len(ways) && !strings.Contains(string(published), table) {
		t.Error("docs/medusa.md shows other results")
	}
}

// recoverByOwnRetry presses the last button of each story once more, if it met a fault.
func recoverByOwnRetry(s *shop) (results []string) {
	for _, o := range s.outage() {
		if n := len(o.steps); n > 0 && o.steps[n-1].fault != healthy {
			s.click(o, o.steps[n-1].button)
		}
		results = append(results, string(s.judge(o)))
	}
	return results
}

func recoverWithoutTrigger(s *shop) []string {
	orders := s.outage()
	cli := s.attachReprise()
	mend(cli)
	// A capture that was lost looks like one that nobody tried, until a sweep sees the money.
	for _, line := range sweep(cli).Lines("dossier") {
		if line.Text("code") == "effect-confirmed" {
			cli.Must("reconcile", "--flow", line.Text("flow"), "--key", line.Text("key"), "--yes")
		}
	}
	return s.results(cli, orders)
}

func recoverWithTrigger(s *shop) []string {
	t := s.t
	installTrigger(t, s.database)
	orders := s.outage()
	cli := s.attachReprise()
	listed := byOrder(cli.Must("preview", "--json"))
	for _, o := range orders {
		if listed[o.id] != o.listed {
			t.Errorf("%s: listed as %q, want %q", o.name, listed[o.id], o.listed)
		}
		// Only an order that staff have mended is listed although it is right.
		if now := s.judge(o); (now != right) != (o.listed != "") && o.name != mendedByStaff {
			t.Errorf("%s: the outage left it %q", o.name, now)
		}
	}
	mend(cli)
	mend(cli) // a second time must do no harm
	results := s.results(cli, orders)

	// What is left goes as the manual says.
	for _, o := range orders {
		if o.name == chargedThoughCancelled {
			byHand := s.stripe.Refund(o.paymentIntent, whole)
			cli.Must("arbitrate", byHand, "--decision", "not-ours", "--reason", "refunded by hand", "--yes")
		}
	}
	for _, line := range cli.Must("preview", "--json").Lines("dossier") {
		cli.Must("arbitrate", line.Text("key"), "--flow", line.Text("flow"),
			"--decision", "abandon", "--reason", "refunded by hand", "--yes")
	}
	if open := byOrder(cli.Must("preview", "--json")); len(open) > 0 {
		t.Errorf("still open after the decisions: %v", open)
	}
	cli.Must("sweep")
	cli.Must("audit", "verify")
	return results
}

func (s *shop) attachReprise() clitest.CLI {
	cli := fromDraft(s.t, s.database, s.stripe, "MEDUSA_URL="+s.url, "MEDUSA_API_KEY="+s.secretKey)
	cli.Must("migrate")
	cli.Must("doctor")
	return cli
}

// mend runs the commands that need no decision.
func mend(cli clitest.CLI) {
	for _, flow := range []string{"captures", "refunds", "cancellations"} {
		cli.Must("reconcile", "--flow", flow, "--yes")
		cli.Must("replay", "--flow", flow, "--limit", "50", "--reason", "Stripe outage", "--yes")
	}
}

// sweep expects a finding: in every shop, a cancelled order was charged.
func sweep(cli clitest.CLI) clitest.Result {
	return cli.Run("sweep", "--json").Expect(5)
}

// results judges each order, and adds the code under which reprise still shows it.
func (s *shop) results(cli clitest.CLI, orders []*order) (results []string) {
	shown := map[string]string{}
	for _, line := range sweep(cli).Lines("dossier") {
		shown[line.Text("correlation_id")] = line.Text("code")
		// An orphan is known only by its refund's id.
		for _, refund := range s.stripe.Objects("") {
			if refund.ID == line.Text("key") {
				shown[refund.Of] = line.Text("code")
			}
		}
	}
	for _, line := range cli.Must("preview", "--json").Lines("dossier") {
		shown[line.Text("correlation_id")] = line.Text("code")
	}
	for _, o := range orders {
		result := s.judge(o)
		if result == doneTwice || s.atStripe(o).Repeats > 0 {
			s.t.Errorf("%s: something was done twice", o.name)
		}
		if code := cmp.Or(shown[o.id], shown[o.paymentIntent]); code != "" {
			results = append(results, fmt.Sprintf("%s; shown as `%s`", result, code))
		} else {
			results = append(results, string(result))
		}
	}
	return results
}
