package unattended_test

import (
	"flag"
	"fmt"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
)

var soakFor = flag.Duration("soak", 10*time.Minute, "how long BenchmarkSoak runs")

// BenchmarkSoak keeps one replica at work on a million intentions. Each second brings ten unknown payments
// and a scrape, and a thousand dossiers stay pending throughout. It compares its second fifth with its last.
func BenchmarkSoak(b *testing.B) {
	const finished, pending, perSecond = 1_000_000, 1000, 10
	w := newWorld(b, "  credits: {provider: stripe, reconcile_every: 2s, intentions: {kit: true}}\n")
	insert := func(prefix, state string, count int, age time.Duration) {
		w.sql(fmt.Sprintf(`INSERT INTO reprise_kit.intentions (scope, key, fingerprint, state, holder, reference, amount_minor, currency, created_at, updated_at)
			SELECT 'credits', '%[1]s' || n, 'f', '%[2]s', '', '%[1]s' || n, 1000, 'EUR', at, at
			FROM generate_series(1, %[3]d) n, (SELECT now() - interval '%[4]d seconds') t(at)`, prefix, state, count, int(age.Seconds())))
	}
	unknown := func(prefix string, count int, status simulator.Status, age time.Duration) {
		for n := 1; n <= count; n++ {
			w.Sim.Seed(simulator.Object{Reference: fmt.Sprint(prefix, n), Amount: 1000, Status: status, Created: time.Now().Add(-age)})
		}
		insert(prefix, "unknown", count, age)
	}
	insert("done-", "succeeded", finished, 48*time.Hour)
	unknown("pending-", pending, simulator.Pending, 5*time.Hour)
	w.sql("VACUUM ANALYZE")
	r := serve(w.daemon)
	r.await(`reprise_intentions{flow="credits"}`, finished+pending)

	series := map[string][]float64{}
	var scrapes []float64
	ticker := time.NewTicker(time.Second)
	seconds := int(soakFor.Seconds())
	defer ticker.Stop()
	for second := range seconds {
		<-ticker.C
		unknown(fmt.Sprintf("new-%d-", second), perSecond, simulator.Paid, 0)
		began := time.Now()
		scrape := r.scrape()
		scrapes = append(scrapes, time.Since(began).Seconds()*1000)
		values := samples(scrape)
		connections, _ := strconv.ParseFloat(w.Value("SELECT count(*) FROM pg_stat_activity WHERE usename = 'serve'"), 64)
		for name, value := range map[string]float64{"rss-MiB": values["reprise_process_resident_memory_bytes"] / (1 << 20),
			"goroutines": values["reprise_go_goroutines"], "connections": connections} {
			series[name] = append(series[name], value)
		}
	}
	w.await(fmt.Sprint(pending), "SELECT count(*) FROM reprise_kit.intentions WHERE state NOT IN ('succeeded', 'failed_final')")
	r.Signal(syscall.SIGTERM)
	r.Wait().Expect(0)

	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	for name, values := range series {
		early := median(values[seconds/5 : 2*seconds/5])
		late := median(values[4*seconds/5:])
		b.ReportMetric(early, "early-"+name)
		b.ReportMetric(late, "late-"+name)
		b.ReportMetric(slices.Max(values), "max-"+name)
		if late > 1.2*early+2 {
			b.Errorf("%s grew from %.0f to %.0f", name, early, late)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(scrapes), "median-scrape-ms")
	b.ReportMetric(slices.Max(scrapes), "max-scrape-ms")
	if slices.Max(scrapes) >= 200 {
		b.Errorf("a scrape took %.0f ms", slices.Max(scrapes))
	}
}
