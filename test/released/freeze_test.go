package released

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"flag"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/pgembed"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

var freeze = flag.String("freeze", "", "keep what this checkout stores as testdata/`NAME`, for later releases to open")

// kitSettings continues the shop's configuration.
const kitSettings = `  stock:
    effect: one reservation per order
    provider: none
    quiet_period: 0s
    intentions: {kit: true, retention: forever}

outbox: {url: "http://127.0.0.1:1/events", secret: "${EVENTS_SECRET}"}
webhooks:
  carrier: {scheme: hmac, header: X-Signature, secret: "${CARRIER_SECRET}", fields: {reference: order}}
`

const kitRows = `
SELECT reprise_kit.finish('shop', 'stock-1', holder, 'succeeded', '{"left": 4}') FROM reprise_kit.reserve('shop', 'stock-1', 'f1');
SELECT reprise_kit.finish('shop', 'stock-2', holder, 'unknown') FROM reprise_kit.reserve('shop', 'stock-2', 'f2', command => '{"sku": 2}');
SELECT reprise_kit.inbox('mailer', 'm-1', '"sent"'), reprise_kit.advance('CMD-1', 3, 'delivered'),
	reprise_kit.publish('order.paid', '{"order": "CMD-1"}', 'CMD-1', 'event-1')`

// TestFreeze makes a fixture from this checkout and opens it, so that the recipe works when a release needs it.
func TestFreeze(t *testing.T) {
	dir := t.TempDir()
	if *freeze != "" {
		dir = filepath.Join("testdata", *freeze)
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Fatalf("a released fixture is never replaced: %v", err)
		}
	}
	w := shoptest.New(t, shop.Options{})
	w.Failed(1, 6)
	w.Check(w.Shop.AddEmails(t.Context()))
	settings := shop.Settings{Database: "${DATABASE_URL}", Emails: true}
	config := strings.ReplaceAll(w.Shop.Config(settings), w.Sim.URL, "${STRIPE_URL}") + kitSettings
	cli := connect(t, config, w)
	cli.Must("migrate", "--kit")
	recoverAnOutage(w, cli)
	assignFromAFile(w, cli)
	collectADeadLetter(w)
	receiveAWebhook(w, cli)
	dbtest.Script(t, w.URL, kitRows)
	cli.Must("preview", "--flow", "payments", "--out", "plan.json")
	cli.Must("approve", "plan.json", "--yes", "--reason", "read twice")

	plan, err := os.ReadFile(filepath.Join(cli.Dir, "plan.json"))
	w.Check(err)
	for name, text := range map[string]string{
		"reprise.yaml": config, "plan.json": string(plan), "database.sql": dump(w), "migrations.sha256": strings.Join(migrationSums(t), ""),
		"audit.jsonl": cli.Must("audit", "export", "--json").Stdout, "runs.jsonl": cli.Must("runs", "--json").Stdout,
	} {
		w.Check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	opensWhole(t, dir)
}

// recoverAnOutage leaves every kind of run in the journal. Of six payments, 5 and 6 stay replayable.
func recoverAnOutage(w *shoptest.World, cli clitest.CLI) {
	w.Charged(shoptest.Order(1), simulator.Paid)
	w.Charged(shoptest.Order(2), simulator.Paid)
	w.Shop.StartWorker()
	change := func(args ...string) clitest.Line {
		return cli.Must(append(args, "--yes", "--reason", "the outage is over", "--json")...).Summary()
	}
	change("rollback", change("reconcile", "--key", "pay-1").Text("run"))
	change("reconcile", "--key", "pay-1", "--key", "pay-2")
	change("halt")
	change("unhalt")
	change("replay", "--key", "pay-3")
	change("arbitrate", "pay-4", "--decision", "abandon")
}

func receiveAWebhook(w *shoptest.World, cli clitest.CLI) {
	serve := cli.Start("serve", "--listen", "127.0.0.1:0")
	serve.WaitFor("listening")
	const body = `{"id": "parcel-1", "order": "CMD-1"}`
	mac := hmac.New(sha256.New, []byte(carrierSecret))
	mac.Write([]byte(body))
	request, err := http.NewRequest("POST", regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(serve.Output())+"/webhooks/carrier", strings.NewReader(body))
	w.Check(err)
	request.Header.Set("X-Signature", hex.EncodeToString(mac.Sum(nil)))
	response, err := http.DefaultClient.Do(request)
	w.Check(err)
	w.Check(response.Body.Close())
	serve.Signal(syscall.SIGTERM)
	serve.Wait().Expect(0)
}

// unportable matches pg_dump's banners, its psql commands, and settings that an older server lacks.
var unportable = regexp.MustCompile(`(?m)^(--( (Name:|Data for|Dumped|PostgreSQL).*)?|\\(un)?restrict .*|SET transaction_timeout.*|ALTER TABLE .* SET COMPRESSION .*)\n+`)

// dump leaves out River's tables, which River migrates, and which serve makes again when they are missing.
func dump(w *shoptest.World) string {
	bin, err := pgembed.Binaries(w.T.Context())
	w.Check(err)
	out, err := exec.Command(filepath.Join(bin, "pg_dump"), "--inserts", "--no-owner", "--exclude-schema", "reprise_river", w.URL).Output()
	w.Check(err)
	return unportable.ReplaceAllString(string(out), "")
}
