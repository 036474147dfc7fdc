// Package kit_test runs the kit, "reprise serve" and the example shops as real processes.
package kit_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
)

const eventsSecret = "whsec_c2VjcmV0IG9mIHRoZSBldmVudHM="

// world is a database with the kit installed, and the CLI configured for it.
type world struct {
	testing.TB
	url string
	db  *pgxpool.Pool
	cli clitest.CLI
}

func newWorld(t testing.TB, config string, env ...string) *world {
	t.Helper()
	return newWorldAt(t, dbtest.Postgres(t), config, env...)
}

func newWorldAt(t testing.TB, url, config string, env ...string) *world {
	t.Helper()
	w := &world{TB: t, url: url}
	var err error
	w.db, err = sqldb.OpenPool(url)
	w.check(err)
	t.Cleanup(w.db.Close)
	if !strings.HasPrefix(config, "version:") {
		config = "version: 1\ndatabase: ${DATABASE_URL}\n" + config
	}
	w.cli = clitest.New(t, config).With("DATABASE_URL="+url, "EVENTS_SECRET="+eventsSecret).With(env...)
	w.cli.Must("migrate", "--kit")
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) exec(statement string) {
	w.Helper()
	_, err := w.db.Exec(w.Context(), statement)
	w.check(err)
}

func (w *world) value(query string) string {
	w.Helper()
	var value string
	w.check(w.db.QueryRow(w.Context(), "SELECT coalesce(("+query+")::text, '')").Scan(&value))
	return value
}

func (w *world) want(want, query string) {
	w.Helper()
	if got := w.value(query); got != want {
		w.Errorf("%s\n got %s\nwant %s", query, got, want)
	}
}

func (w *world) await(want, query string) {
	w.Helper()
	clitest.Eventually(w, want+" from "+query, func() bool { return w.value(query) == want })
}

var listening = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// serve starts the daemon on a free port, and returns its URL once it listens.
func (w *world) serve() (*clitest.Process, string) {
	w.Helper()
	process := w.cli.Start("serve", "--listen", "127.0.0.1:0")
	process.WaitFor("listening")
	return process, listening.FindString(process.Output())
}

// freeAddress is for a server that has to come back where it was.
func freeAddress(t *testing.T) string {
	return "127.0.0.1:" + strconv.Itoa(testkit.FreePort(t))
}

// answer is a reply; its status is 0 when there was none.
type answer struct {
	status int
	body   string
	header http.Header
}

var client = &http.Client{Timeout: clitest.Patience, Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// send makes one request. Headers are names and values in turn.
func send(method, url, body string, headers ...string) answer {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	if err != nil {
		return answer{body: err.Error()}
	}
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := client.Do(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, string(text), response.Header}
}

func (w *world) expect(status int, got answer, texts ...string) answer {
	w.Helper()
	if got.status != status {
		w.Fatalf("got %d %s, want %d", got.status, got.body, status)
	}
	for _, text := range texts {
		if !strings.Contains(got.body, text) {
			w.Errorf("want %q in %s", text, got.body)
		}
	}
	return got
}

func hexHMAC(secret, text string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

func stripeSignature(secret, body string, at time.Time) []string {
	timestamp := strconv.FormatInt(at.Unix(), 10)
	return []string{"Stripe-Signature", fmt.Sprintf("t=%s,v1=%s", timestamp, hexHMAC(secret, timestamp+"."+body))}
}
