package cases

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
)

var sweptPayments = flag.Int("sweep.payments", 3000, "how many payments TestSweep stages")

// At full size: go test ./test/cases -run SweepFindsWhatWasPlanted -v -sweep.payments 1000000
func TestSweepFindsWhatWasPlantedAndNothingElse(t *testing.T) {
	i := stage(t)
	count := *sweptPayments
	start := time.Now().UTC().AddDate(0, 0, -6).Truncate(time.Second)
	step := 5 * 24 * time.Hour / time.Duration(count)
	i.Exec(fmt.Sprintf(`INSERT INTO idempotency_keys SELECT 'pay-' || n, 'succeeded', 'CMD-' || n, 1000, 'EUR', NULL, '', at, at
		FROM generate_series(1, %d) n, LATERAL (SELECT timestamp '%s' + n * interval '%d microseconds') dated(at)`,
		count, start.Format(time.DateTime), step.Microseconds()))
	want := map[string]string{}
	const planted = 10
	for n := 1; n <= count; n++ {
		key := fmt.Sprint("pay-", n)
		payment := simulator.Object{Reference: fmt.Sprint("CMD-", n), Amount: 1000, Created: start.Add(time.Duration(n) * step)}
		i.Sim.Seed(payment)
		switch n % (count / planted) {
		case 1:
			i.Sim.Seed(payment)
			want[key] = "duplicate-effect"
		case 2:
			i.Exec("UPDATE idempotency_keys SET status = 'failed_final' WHERE idempotency_key = '" + key + "'")
			want[key] = "state-conflict"
		case 3:
			payment.Reference = fmt.Sprint("LOST-", n)
			want[i.Sim.Seed(payment)] = "orphan-effect"
		}
	}
	i.Exec("ANALYZE idempotency_keys")

	process := i.cli.Start("sweep", "--json", "--csv", "found.csv", "--html", "found.html")
	peak := process.PeakMebibytes()
	swept := process.Wait().Expect(5)
	t.Logf("%d payments, %s requests, at most %d MiB", count, swept.Summary().Text("requests.stripe"), peak)
	if got := swept.ByKey("dossier", "code"); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if peak >= 256 {
		t.Errorf("it took %d MiB", peak)
	}
	for _, name := range []string{"found.csv", "found.html"} {
		text, err := os.ReadFile(filepath.Join(i.cli.Dir, name))
		i.Check(err)
		expect(i, name+" shows an orphan", strings.Contains(string(text), "LOST-3"), true)
	}
	i.cli.Must("sweep", "--since", "12h").Says("Compared 0 objects")
}
