package setup

import (
	"fmt"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

func TestDoctorSamplesTheProvidersSide(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.Postgres(t))
	s.addPayments("payments")
	s.draft([]string{"timezone=UTC", "reference=metadata.order"})
	// A decline holds no money, and the row of a payment that was just made may not be written yet.
	s.seed(simulator.Object{Reference: "X-1", Status: simulator.Declined})
	s.seed(simulator.Object{Reference: "X-2", Created: time.Now()})
	examine(t, s.cli, 0).finds("recent-objects", "ok", "of 2 recent objects, 2 (100%) carry", "2 (100%) are accounted for")

	s.seed(simulator.Object{Untagged: true})
	examine(t, s.cli, 0).finds("recent-objects", "warning", "of 3 recent objects, 2 (66%) carry", "look-alike")

	s.seed(simulator.Object{Reference: "X-3", Metadata: map[string]string{"channel": "till"}})
	examine(t, s.cli, 0).finds("recent-objects", "warning", "3 (75%) carry", "2 (50%) are accounted for", "reprise sweep")
	edit(s.cli, "    mode:", "    except: {metadata.channel: till}\n    mode:")
	examine(t, s.cli, 0).finds("recent-objects", "warning", "of 3 recent objects")

	for n := range 500 {
		s.seed(simulator.Object{Reference: fmt.Sprint("Y-", n)})
	}
	examine(t, s.cli, 0).finds("recent-objects", "warning", "of 300 recent objects")
}

func TestDoctorFindsATransportThatNoWorkerReads(t *testing.T) {
	t.Parallel()
	dbtest.OnEachServer(t, func(t *testing.T, url string) {
		s := newSite(t, url, "sylius")
		s.draft([]string{"timezone=UTC"})
		drafted := written(s.cli)
		lacks(t, examine(t, s.cli, 0).Stdout, `"workers"`)

		edit(s.cli, "{payment_request: payment_request}", "{payment_request: default}")
		examine(t, s.cli, 0).finds("workers", "warning", "{payment_request: payment_request}")
		s.run("INSERT INTO messenger_messages (body, queue_name) VALUES ('', 'payment_request')")
		examine(t, s.cli, 5).finds("workers", "failure", "which no row has")

		// That message has been due for hours. Are the workers only stopped, or do they read other queues?
		s.cli.Configure(drafted)
		examine(t, s.cli, 0).finds("workers", "warning", "has been due there since")
		now := time.Now().UTC().Format(time.DateTime)
		s.run("INSERT INTO messenger_messages (body, queue_name, delivered_at) VALUES ('', 'main', %s)", now)
		examine(t, s.cli, 5).finds("workers", "failure", "has been due there since")
		// A backlog that a worker is going through is no fault.
		s.run("UPDATE messenger_messages SET queue_name = 'payment_request'")
		lacks(t, s.cli.Run("doctor", "--json").Stdout, `"workers"`)
	})
}
