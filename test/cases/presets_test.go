package cases

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/presettest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

var providersBlock = regexp.MustCompile(`(?s)\nproviders:\n.*?\nflows:\n`)

// askInstead gives the flow another provider, under the same name.
func (i *incident) askInstead(keys string) {
	i.T.Helper()
	i.edit(providersBlock.FindString(i.config), "\nproviders:\n  stripe: {"+keys+"}\nflows:\n")
}

// One preset filters by reference, and the other lists by date. Their pages are short, so that they are turned.
func TestAPresetRecoversAnOutage(t *testing.T) {
	for _, name := range []string{"checkout", "paypal"} {
		t.Run(name, func(t *testing.T) {
			i := stage(t)
			api := presettest.APIs[name]
			ledger := func() []presettest.Payment { return presettest.Ledger(i.Sim) }
			server := httptest.NewServer(&presettest.Server{API: api, Payments: ledger, PageSize: 2})
			t.Cleanup(server.Close)
			i.askInstead("type: " + name + ", dashboard: 'https://psp.example/{id}', " +
				strings.ReplaceAll(api.Block(server.URL), presettest.Canary, shoptest.Canary))
			i.cli.Must("doctor").Says("can prove that a payment is absent")

			i.Failed(1, 7)
			paid := i.Charged(order(1), simulator.Paid)
			for range 3 {
				i.Charged(order(2), simulator.Declined)
			}
			i.Charged(order(2), simulator.Paid)
			i.Charged(order(3), simulator.Pending)
			i.Sim.Refund(i.Charged(order(4), simulator.Paid), 100)
			i.expectCodes(map[string]string{
				"pay-1": "effect-confirmed", "pay-2": "effect-confirmed", "pay-3": "provider-pending",
				"pay-4": "effect-reversed", "pay-5": "effect-absent", "pay-6": "effect-absent", "pay-7": "effect-absent",
			})
			i.cli.Must("show", "pay-1").Says("https://psp.example/" + paid)

			i.cli.Must(changing("reconcile")...)
			i.expectOutcomes(i.change("replay", "--limit", "10"),
				map[string]string{"pay-5": "succeeded", "pay-6": "succeeded", "pay-7": "succeeded"})
			i.expectFailed("pay-3", "pay-4")
			expect(i, "commands sent", i.sends(7), 3)
			for n := 1; n <= 7; n++ {
				expect(i, "effects of "+order(n).Reference, i.Sim.Effects(order(n).Reference), 1)
			}
		})
	}
}

func TestInitKnowsEachPreset(t *testing.T) {
	i := unmigrated(t, shop.Options{}, shop.Settings{})
	for name := range presettest.APIs {
		i.cli.Must("init", "--preset-source", name).Says("title: ", "statuses:")
		path := filepath.Join(t.TempDir(), "reprise.yaml")
		i.cli.Must("init", "--config", path, "--database", i.URL, "--provider", name, "--account", "A1", "--timezone", "UTC")
		written, _ := os.ReadFile(path)
		if !strings.Contains(string(written), "type: "+name) || regexp.MustCompile(`(?m)^ *absence:`).Match(written) {
			t.Errorf("want a block of type %s that declares no absence, in:\n%s", name, written)
		}
	}
	i.cli.Run("init", "--preset-source", "paypall").Expect(2).Says(`did you mean "paypal"`)
}

func TestDoctorWarnsWhenNothingSaysHowLongAProviderRemembers(t *testing.T) {
	i := stageWith(t, shop.Options{}, shop.Settings{})
	i.askInstead(fmt.Sprintf(`type: http, url: "%s/payments?reference={reference}", items: data,
    fields: {id: id, status: status}, statuses: {produced: paid}, absence: {lag: 0s, canary: %s}`, i.Sim.URL, shoptest.Canary))
	i.cli.Must("doctor").Says("warning", "nothing says how far back", `set "retention"`)
}

// The bank books three transfers on one line. Alone or together, before and after one is decided, none is sent again.
func TestABatchHoldsBackEachOfItsTransfers(t *testing.T) {
	i := stage(t)
	i.Failed(1, 3)
	day := func(ago time.Duration) string { return time.Now().UTC().Add(-ago).Format(time.DateOnly) }
	export := filepath.Join(t.TempDir(), "bank.csv")
	book := func(amount string) {
		rows := fmt.Sprintf("Date;Label;Amount\n%s;VIR CMD-900;-12,00\n%s;3 OPERATIONS;%s\n",
			day(9*24*time.Hour), day(shop.DefaultAge-24*time.Hour), amount)
		i.Check(os.WriteFile(export, []byte(rows), 0o600))
	}
	i.askInstead(fmt.Sprintf(`type: statement, file: %q, covers: {from: %s, to: %s}, timezone: UTC, currency: EUR,
    sign: negative, reference_pattern: 'CMD-\d+', columns: {reference: Label, amount_decimal: Amount, created_at: Date}`,
		export, day(30*24*time.Hour), day(0)))

	book("-30,01")
	i.expectCodes(map[string]string{"pay-1": "effect-absent", "pay-2": "effect-absent", "pay-3": "effect-absent"})
	book("-30,00")
	i.expectCodes(map[string]string{"pay-1": "look-alike", "pay-2": "look-alike", "pay-3": "look-alike"})
	alone := i.cli.Must("preview", "--key", "pay-2", "--json")
	expect(i, "the code of one alone", alone.ByKey("dossier", "code")["pay-2"], "look-alike")

	row := regexp.MustCompile(`row-[0-9a-f]+`).FindString(alone.Stdout)
	i.cli.Must(changing("arbitrate", "pay-1", "--decision", "produced", "--external-id", row)...)
	i.cli.Must(changing("reconcile")...)
	i.expectCodes(map[string]string{"pay-2": "look-alike", "pay-3": "look-alike"})
	for _, key := range []string{"pay-2", "pay-3"} {
		i.cli.Must(changing("arbitrate", key, "--decision", "produced", "--external-id", row)...)
	}
	i.cli.Must(changing("reconcile")...)
	i.expectCodes(map[string]string{})
	expect(i, "commands sent", i.sends(3), 0)
}
