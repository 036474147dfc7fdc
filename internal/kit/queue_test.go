package kit_test

import (
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/kit"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/queuetest"
)

func TestOutboxConformsAsAQueue(t *testing.T) {
	queuetest.Run(t, queuetest.Subject{
		Type: kit.Outbox,
		Stage: func(t testing.TB) string {
			a := install(t)
			a.exec(`SELECT publish('t', '"word"', 'order-' || n) FROM generate_series(1, 3) n;
				UPDATE outbox SET state = 'failed', attempts = 2, error = 'refused: HTTP 400' WHERE position < 3`)
			return a.url
		},
		Key:     "id",
		Edit:    `UPDATE reprise_kit.outbox SET payload = '"Word"' WHERE state = 'failed'`,
		Damage:  "UPDATE reprise_kit.outbox SET payload = NULL WHERE position = %s",
		Deliver: "UPDATE reprise_kit.outbox SET attempts = attempts + 1 WHERE state = 'pending'",
	})
}

func TestPreviewFindsOpenRowsThroughAnIndex(t *testing.T) {
	a := install(t)
	a.exec(`SELECT reserve('s', n::text, 'f'), publish('t', '{}') FROM generate_series(1, 2000) n;
		UPDATE intentions SET state = 'succeeded'; UPDATE outbox SET state = 'delivered'`)
	a.exec("VACUUM FULL ANALYZE")
	c, err := config.Parse([]byte("version: 1\ndatabase: x\noutbox: {url: 'http://a.test', secret: whsec_YQ==}\n" +
		"flows: {f: {provider: none, intentions: {kit: true, retention: forever}}}"))
	if err != nil {
		t.Fatal(err)
	}
	c = kit.Expand(c)
	db := dbtest.Open(t, a.url)
	for _, flow := range c.Flows {
		m, err := intentions.NewReader(db.ReadOnly(), flow, nil).Mapping(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if plan := dbtest.Value(t, db, "EXPLAIN (FORMAT JSON) SELECT * FROM "+m.From+" WHERE "+m.Where+" AND "+m.Unfinished); !strings.Contains(plan, "unresolved") {
			t.Errorf("flow %s: %s", flow.Name, plan)
		}
	}
}
