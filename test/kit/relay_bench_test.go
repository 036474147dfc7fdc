package kit_test

import (
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/testkit/clitest"
)

// BenchmarkRelay drains a backlog to an endpoint that answers at once. The rate must not fall as the backlog grows.
func BenchmarkRelay(b *testing.B) {
	for _, aggregates := range []int{1, 100, 1_000_000} {
		b.Run(fmt.Sprintf("aggregates=%d", aggregates), func(b *testing.B) {
			var received atomic.Int64
			e := newEndpoint(b, func(http.ResponseWriter, *http.Request, string, string) { received.Add(1) })
			w := newWorld(b, e.outbox(""))
			process, _ := w.serve()
			process.WaitFor("background work started")
			w.exec(fmt.Sprintf("SELECT reprise_kit.publish('t', '{}', (n %% %d)::text) FROM generate_series(1, %d) n", aggregates, b.N))
			b.ResetTimer()
			clitest.Eventually(b, "the backlog", func() bool { return received.Load() >= int64(b.N) })
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")

			// A session reports what it has read when it ends. Unlike the rate, this does not depend on the machine.
			process.Signal(syscall.SIGTERM)
			process.Wait()
			w.db.Reset()
			w.await("1", "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'")
			read, err := strconv.ParseFloat(w.value(`SELECT seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes i WHERE i.relid = t.relid)
				FROM pg_stat_user_tables t WHERE relname = 'outbox'`), 64)
			w.check(err)
			b.ReportMetric(read/float64(b.N), "rows-read/event")
		})
	}
}
