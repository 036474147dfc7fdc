package kit_test

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/pgembed"
)

// BenchmarkReserve commits new keys one at a time, and reports the rate of reserve as a share of the
// rate of a bare insert: into the kit's own table, and into a table with nothing but a primary key.
// The three take turns, so that they meet the same load.
func BenchmarkReserve(b *testing.B) {
	for _, setting := range []string{"fsync=on", "fsync=off"} {
		b.Run(setting, func(b *testing.B) {
			conn := benchmarkConnection(b, setting)
			statements := []string{
				"SELECT * FROM reprise_kit.reserve('shop', $1, 'fingerprint')",
				`INSERT INTO reprise_kit.intentions (scope, key, fingerprint, state, holder, reference)
					VALUES ('shop', $1, 'fingerprint', 'in_progress', '', $1) ON CONFLICT DO NOTHING`,
				"INSERT INTO minimal VALUES ('shop', $1, 'fingerprint') ON CONFLICT DO NOTHING",
			}
			spent := make([]time.Duration, len(statements))
			for b.Loop() {
				for i, statement := range statements {
					key := rand.Text()
					start := time.Now()
					if _, err := conn.Exec(b.Context(), statement, key); err != nil {
						b.Fatal(err)
					}
					spent[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(b.N)/spent[0].Seconds(), "reserves/s")
			b.ReportMetric(100*spent[1].Seconds()/spent[0].Seconds(), "%-of-bare-insert")
			b.ReportMetric(100*spent[2].Seconds()/spent[0].Seconds(), "%-of-minimal-table")
		})
	}
}

func benchmarkConnection(b *testing.B, setting string) *pgx.Conn {
	server, err := pgembed.Start(b.Context(), setting)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(server.Stop)
	conn, err := pgx.Connect(b.Context(), server.URL("postgres"))
	if err != nil {
		b.Fatal(err)
	}
	const minimal = "CREATE TABLE minimal (scope text, key text, fingerprint text, PRIMARY KEY (key, scope))"
	if _, err := conn.Exec(b.Context(), kit.Script()+minimal); err != nil {
		b.Fatal(err)
	}
	return conn
}
