// Package unattended_test runs serve, status and purge as real processes, under the roles of deploy/grants.sql.
package unattended_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

const (
	// often is added to the shop's flow, which ends its configuration.
	often = "    reconcile_every: 100ms\n"
	// credits is a second flow, on the kit.
	credits = "  credits: {provider: stripe, owner: wallet-team, intentions: {kit: true}}\n"
	carrier = "webhooks: {carrier: {scheme: hmac, header: X-Signature, secret: hush, flow: credits, fields: {reference: order}}}\n"
	secret  = "whsec_c2VjcmV0IG9mIHRoZSBldmVudHM="
)

// world is the sample shop, with reprise configured for each role.
type world struct {
	*shoptest.World
	owner, viewer, operator, daemon clitest.CLI
}

// newWorld migrates, and applies the grants. more continues the shop's configuration.
func newWorld(t testing.TB, more string) *world {
	t.Helper()
	w := unmigrated(t, shop.Options{}, shop.Settings{}, more)
	w.migrate()
	return w
}

func unmigrated(t testing.TB, options shop.Options, settings shop.Settings, more string) *world {
	t.Helper()
	w := &world{World: shoptest.New(t, options)}
	settings.Database = "${DATABASE_URL}"
	cli := clitest.New(t, w.Shop.Config(settings)+more)
	as := func(role string) clitest.CLI { return cli.With("DATABASE_URL=" + w.URL + "&user=" + role) }
	w.owner = cli.With("DATABASE_URL=" + w.URL)
	w.viewer = as("viewer")
	w.operator = as("operator")
	w.daemon = as("serve")
	return w
}

func (w *world) migrate() {
	w.T.Helper()
	w.owner.Must("migrate", "--kit")
	w.grant()
}

// roles belong to the server, which tests share.
var roles sync.Mutex

func (w *world) grant() {
	w.T.Helper()
	roles.Lock()
	defer roles.Unlock()
	w.sql(w.file("deploy/grants.sql"))
	for _, role := range []string{"viewer", "operator", "serve"} {
		w.sql(fmt.Sprintf("DO $$ BEGIN IF to_regrole('%[1]s') IS NULL THEN CREATE ROLE %[1]s LOGIN IN ROLE reprise_%[1]s; END IF; END $$", role))
	}
}

func (w *world) file(path string) string {
	w.T.Helper()
	text, err := os.ReadFile("../../" + path)
	w.Check(err)
	return string(text)
}

// edit changes the configuration.
func (w *world) edit(old, with string) {
	w.T.Helper()
	text, err := os.ReadFile(w.owner.Dir + "/reprise.yaml")
	w.Check(err)
	if !strings.Contains(string(text), old) {
		w.T.Fatalf("the configuration has no %q", old)
	}
	w.owner.Configure(strings.Replace(string(text), old, with, 1))
}

func (w *world) sql(statements string) {
	w.T.Helper()
	dbtest.Script(w.T, w.URL, statements)
}

func (w *world) want(want, query string) {
	w.T.Helper()
	if got := w.Value(query); got != want {
		w.T.Errorf("%s\n got %s\nwant %s", query, got, want)
	}
}

func (w *world) await(want, query string) {
	w.T.Helper()
	clitest.Eventually(w.T, want+" from "+query, func() bool { return w.Value(query) == want })
}

// passes waits for so many more scheduled passes of a flow to end.
func (w *world) passes(flow string, count int) {
	w.T.Helper()
	query := "SELECT ended_at FROM reprise.passes WHERE flow = '" + flow + "'"
	for range count {
		last := w.Value(query)
		clitest.Eventually(w.T, "a pass", func() bool { return w.Value(query) != last })
	}
}

// reserve makes an intention of flow credits, which is so old and in this state. more holds further arguments.
func (w *world) reserve(key, state, age, more string) {
	w.T.Helper()
	w.sql(fmt.Sprintf(`SELECT reprise_kit.reserve('credits', '%[1]s', 'f', command => 'card 4242' %[4]s);
		UPDATE reprise_kit.intentions SET state = '%[2]s', created_at = now() - interval '%[3]s', updated_at = now() - interval '%[3]s' WHERE key = '%[1]s'`,
		key, state, age, more))
}

// replica is a running "reprise serve".
type replica struct {
	*clitest.Process
	t   testing.TB
	url string
}

var listening = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

func serve(cli clitest.CLI) replica {
	cli.T.Helper()
	process := cli.Start("serve", "--listen", "127.0.0.1:0", "--json")
	process.WaitFor("listening")
	cli.T.Cleanup(func() {
		if log := process.Output(); cli.T.Failed() {
			cli.T.Log(log[max(0, len(log)-3000):])
		}
	})
	return replica{process, cli.T, listening.FindString(process.Output())}
}

func (r replica) do(method, path, body string, header http.Header) (int, string) {
	r.t.Helper()
	request, _ := http.NewRequestWithContext(r.t.Context(), method, r.url+path, strings.NewReader(body))
	request.Header = header
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func (r replica) webhook(body string, want int) {
	r.t.Helper()
	mac := hmac.New(sha256.New, []byte("hush"))
	mac.Write([]byte(body))
	if status, text := r.do("POST", "/webhooks/carrier", body, http.Header{"X-Signature": {hex.EncodeToString(mac.Sum(nil))}}); status != want {
		r.t.Fatalf("got %d %s, want %d", status, text, want)
	}
}

func (r replica) status(path string) int {
	status, _ := r.do("GET", path, "", nil)
	return status
}

func (r replica) scrape() string {
	r.t.Helper()
	status, text := r.do("GET", "/metrics", "", nil)
	if status != http.StatusOK {
		r.t.Fatalf("/metrics: %d %s", status, text)
	}
	return text
}

// samples maps each series of a scrape, as it is written, to its value.
func samples(scrape string) map[string]float64 {
	values := map[string]float64{}
	for line := range strings.Lines(scrape) {
		if cut := strings.LastIndex(line, " "); line[0] != '#' {
			values[line[:cut]], _ = strconv.ParseFloat(strings.TrimSpace(line[cut:]), 64)
		}
	}
	return values
}

func (r replica) await(series string, want float64) {
	r.t.Helper()
	clitest.Eventually(r.t, fmt.Sprint(series, " to be ", want), func() bool {
		got, present := samples(r.scrape())[series]
		return present && got == want
	})
}
