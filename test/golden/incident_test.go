package golden

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

type incident struct {
	*shoptest.World
	config string
	// began is 10:00 UTC two days ago, so that only its date differs from run to run.
	began time.Time
}

// A payment is what the outage left of one order, in the shop and at the provider.
type payment struct {
	local   shop.Leftover
	objects []simulator.Object
}

// payments has the keys pay-1, pay-2 and so on.
var payments = []payment{
	{},
	{},
	{local: shop.Leftover{NoMessage: true}},
	{objects: []simulator.Object{{}}},
	{local: shop.Leftover{State: dossier.InProgress, NoMessage: true}, objects: []simulator.Object{{}}},
	{objects: []simulator.Object{{Status: simulator.Pending}}},
	{objects: []simulator.Object{{Status: simulator.Declined}}},
	{objects: []simulator.Object{{}, {}}},
	{objects: []simulator.Object{{Refunded: 100}}},
	{objects: []simulator.Object{{Amount: 1}}},
	{local: shop.Leftover{Error: "the payment provider answered HTTP 500: api_error"}},
	{local: shop.Leftover{State: dossier.Succeeded}},
	{local: shop.Leftover{NoIntention: true}, objects: []simulator.Object{{}}},
}

func stage(t *testing.T) incident {
	const day = 24 * time.Hour
	i := incident{
		World: shoptest.New(t, shop.Options{Guard: shop.GuardNone}),
		began: time.Now().UTC().Truncate(day).Add(10*time.Hour - 2*day),
	}
	for n, p := range payments {
		at := i.began.Add(time.Duration(n) * time.Minute)
		p.local.Order = shoptest.Order(n + 1)
		p.local.Amount += int64(n) * 250
		p.local.Age = time.Since(at)
		i.Seed(p.local)
		for _, object := range p.objects {
			object.Reference = p.local.Reference
			object.Amount += p.local.Amount
			object.Created = at
			i.Sim.Seed(object)
		}
	}
	// Seeding takes a moment, which must not show in the dates.
	i.Exec(`UPDATE idempotency_keys
		SET created_at = date_trunc('minute', created_at), updated_at = date_trunc('minute', updated_at)`)
	i.Sim.Script("CMD-2", simulator.Unavailable)
	i.Shop.StartWorker()
	i.config = i.Shop.Config(shop.Settings{QuietPeriod: time.Hour})
	return i
}

// masks hide what differs from run to run: the present time, ages, digests and names on this machine.
var masks = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?(\.\d+)?`), "<time>"},
	{regexp.MustCompile(`(<that day>[T ]\d\d:\d\d):\d\d(\.\d+)?`), "$1:00"},
	{regexp.MustCompile(`(?m) +\dd(\d+h)?$`), "  <age>"},
	{regexp.MustCompile(`(_seconds":)[\d.e-]+`), `$1"<seconds>"`},
	{regexp.MustCompile(`ERRORS +MEAN +SLOWEST(\n +\w+ +\d+ +\d+).*`), "ERRORS  <latency>$1"},
	{regexp.MustCompile(`test_\d+ on \S+`), "<database>"},
	{regexp.MustCompile(`(as role \w+ on |"host":")[^\s"]+`), "$1<host>"},
	{regexp.MustCompile(`\b[0-9a-f]{16,64}\b`), "<digest>"},
}

func (i incident) mask(text string) string {
	text = strings.ReplaceAll(text, i.began.Format(time.DateOnly), "<that day>")
	for _, m := range masks {
		text = m.pattern.ReplaceAllString(text, m.replacement)
	}
	return text
}
