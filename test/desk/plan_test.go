package desk

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

func TestAPlanShrinksAndNeverGrows(t *testing.T) {
	d := open(t, shop.Settings{}, 14)
	d.Must("preview", "--out", "plan.json")
	d.Failed(15, 15)
	d.change("reconcile").Expect(0)
	d.Charged(shoptest.Order(1), simulator.Paid)
	d.Exec(`UPDATE idempotency_keys SET updated_at = updated_at + interval '1 hour' WHERE idempotency_key = 'pay-2'`)
	d.change("replay", "--plan", "plan.json").Expect(0).Says("pay-1 from the plan: it is now effect-confirmed", "pay-2 from the plan: its facts")
	want(t, "left", strings.Join(d.FailedKeys(), " "), "pay-1 pay-2 pay-15")
	want(t, "effects", d.Sim.Effects("CMD-14"), 1)
}

func TestAnEditedOrForeignPlanIsRefused(t *testing.T) {
	d := open(t, shop.Settings{}, 3)
	d.Must("preview", "--out", "plan.json", "--limit", "2")
	path := filepath.Join(d.Dir, "plan.json")
	plan, err := os.ReadFile(path)
	d.Check(err)

	other := shoptest.New(t, shop.Options{})
	elsewhere := clitest.New(t, other.Shop.Config(shop.Settings{}))
	elsewhere.Must("migrate")
	elsewhere.Run("replay", "--plan", path, "--yes", "--reason", "x").Expect(2).Says("another database")

	d.Check(os.WriteFile(path, []byte(strings.Replace(string(plan), "pay-2", "pay-3", 1)), 0o600))
	d.change("replay", "--plan", path).Expect(2).Says("edited")
	d.change("approve", path).Expect(2).Says("edited")
	want(t, "failed messages", len(d.FailedKeys()), 3)

	d.Check(os.WriteFile(path, []byte("\uFEFF"+strings.ReplaceAll(string(plan), "\n", "\r\n")), 0o600))
	d.change("replay", "--plan", path).Expect(0)
	want(t, "left", strings.Join(d.FailedKeys(), " "), "pay-3")
}

func TestALargeReplayNeedsAnotherRoleOnThatExactPlan(t *testing.T) {
	d := open(t, shop.Settings{}, 8)
	config := strings.Replace(d.config, "{via: queue}", `{via: queue, approval: {above_count: 3, above_amount: "25.00 EUR"}}`, 1)
	d.Configure(config)
	d.Exec(`CREATE ROLE approver LOGIN SUPERUSER`)
	colleague := clitest.New(t, strings.Replace(config, "postgres@", "approver@", 1))
	plan := filepath.Join(d.Dir, "plan.json")

	d.change("replay", "--limit", "4").Expect(2).Says("above 3 dossiers")
	d.change("replay", "--limit", "3").Expect(2).Says("above 25.00 EUR")
	d.change("replay", "--limit", "2").Expect(0)

	d.Must("preview", "--out", plan, "--limit", "5")
	d.change("approve", plan).Expect(0)
	d.change("replay", "--plan", plan).Expect(2).Says("no database role but yours")
	colleague.Must("approve", plan, "--yes", "--reason", "checked")
	d.Must("preview", "--out", "larger.json")
	d.change("replay", "--plan", "larger.json").Expect(2).Says("needs approval")
	want(t, "failed messages", len(d.FailedKeys()), 6)

	d.change("replay", "--plan", plan).Expect(0)
	want(t, "left", strings.Join(d.FailedKeys(), " "), "pay-8")
}
