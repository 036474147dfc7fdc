// Package web reads the pages of "reprise desk", and the post-mortem.
package web

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/dbtest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

const hostile = `"><img src=x onerror=document.title=1>/../{{.}}`

// hostileError does not repeat the key, which the list of errors would replace by a placeholder.
const hostileError = `</code><script>document.title=2</script>`

// site is a desk on an incident: 60 orders that failed, of which the first 10 were charged, and a hostile one.
type site struct {
	*shoptest.World
	cli clitest.CLI
	url string
}

func stage(t *testing.T) *site {
	t.Parallel()
	s := &site{World: shoptest.New(t, shop.Options{})}
	s.Failed(1, 60)
	for n := 1; n <= 10; n++ {
		s.Charged(shoptest.Order(n), simulator.Paid)
	}
	s.Seed(shop.Leftover{Order: shop.Order{Key: hostile, Reference: "R" + hostile, Amount: 777, Currency: "EUR"}, Error: hostileError})
	s.Check(s.Shop.AddEmails(t.Context()))
	s.cli = clitest.New(t, s.Shop.Config(shop.Settings{}))
	s.cli.Must("migrate")
	s.cli.Must("arbitrate", "--key", hostile, "--decision", "note", "--reason", hostile, "--author", hostile, "--yes")
	return s
}

// roles is held while roles are made: the tests share a server, and so its roles.
var roles sync.Mutex

// start runs the desk as a role that can only read.
func (s *site) start(config string, flags ...string) {
	grants, err := os.ReadFile(testkit.Path(s.T, "deploy", "grants.sql"))
	s.Check(err)
	address, _ := url.Parse(s.URL)
	viewer := "viewer_" + strings.ToLower(rand.Text())
	roles.Lock()
	dbtest.Script(s.T, s.URL, string(grants)+"; CREATE ROLE "+viewer+" LOGIN IN ROLE reprise_viewer")
	roles.Unlock()
	address.User = url.User(viewer)
	cli := clitest.New(s.T, strings.ReplaceAll(config, s.URL, address.String()))
	desk := cli.Start(append([]string{"desk", "--listen", "0"}, flags...)...)
	desk.WaitFor("Ctrl-C stops it")
	s.url = regexp.MustCompile(`http://[\d.:]+\d`).FindString(desk.Output())
	s.T.Cleanup(func() {
		desk.Signal(syscall.SIGTERM)
		desk.Wait().Expect(0)
	})
}

// page waits out the page that says that a first look is under way.
func (s *site) page(path string, status int) (html string) {
	s.T.Helper()
	clitest.Eventually(s.T, path, func() bool {
		reply, err := http.Get(s.url + path)
		if err != nil {
			s.T.Error(err)
			return true
		}
		defer reply.Body.Close()
		body, _ := io.ReadAll(reply.Body)
		html = string(body)
		if reply.StatusCode != status {
			s.T.Errorf("%s: status %d, want %d\n%s", path, reply.StatusCode, status, html)
		}
		return !strings.Contains(html, "reloads by itself")
	})
	return html
}

func (s *site) shows(path string, texts ...string) string {
	s.T.Helper()
	html := s.page(path, http.StatusOK)
	for _, text := range texts {
		if !strings.Contains(html, text) {
			s.T.Errorf("%s does not show %q:\n%s", path, text, html)
		}
	}
	return html
}

// everyPage has one address of each kind of page. quotes is the hostile text that it shows, if any.
var everyPage = []struct {
	name, path string
	quotes     string
}{
	{"overview", "/", hostileError},
	{"list", "/dossiers", hostile},
	{"empty-list", "/dossiers?code=" + url.QueryEscape(hostile), hostile},
	{"dossier", "/dossier?flow=payments&key=" + url.QueryEscape(hostile), hostile},
	{"matches", "/search?q=CMD-", ""},
	{"no-match", "/search?q=none" + url.QueryEscape(hostile), hostile},
	{"runs", "/runs", hostile},
	{"run", "/runs/1", hostile},
	{"runbooks", "/runbooks", ""},
	{"runbook", "/runbooks/provider-outage", ""},
}

func TestAViewerReadsEveryPageAndChangesNothing(t *testing.T) {
	s := stage(t)
	s.start(s.Shop.Config(shop.Settings{}))
	s.shows("/", "Open: 61 dossiers, 607.77 EUR", "<svg", "reprise reconcile", "Oldest answer")
	s.shows("/dossiers?class=replayable", "51 dossiers", "Page 1 of 2", "pay-11", "reprise replay --class replayable")
	s.shows("/dossiers?class=replayable&page=99", "Page 2 of 2")
	s.shows("/search?q=CMD-3", "happened already", s.Sim.Objects("CMD-3")[0].ID, "Timeline", "reprise reconcile --flow payments --key pay-3")
	s.shows("/runbooks/partly-handled", `href="/runbooks/resume-decided"`)
	s.page("/dossier?flow=payments&key=nothing", http.StatusNotFound)
	s.page("/runs/99", http.StatusNotFound)
	s.page("/search?q=%00", http.StatusBadRequest)
	for _, page := range everyPage {
		html := s.shows(page.path, `class="command"`)
		if strings.Contains(html, "<img") || strings.Contains(html, "<script") || strings.Contains(html, "idempotencyKey") {
			t.Errorf("%s shows markup or a payload:\n%s", page.path, html)
		}
	}
	reply, err := http.Post(s.url+"/dossier", "text/plain", nil)
	s.Check(err)
	reply.Body.Close()
	if reply.StatusCode != http.StatusMethodNotAllowed || s.Value("SELECT count(*) FROM reprise.runs") != "1" {
		t.Errorf("a POST got %d", reply.StatusCode)
	}
}

func TestTwentyTabsCostOneLookUp(t *testing.T) {
	s := stage(t)
	reads := func() int { return s.Sim.Requests().Reads }
	before := reads()
	s.cli.Must("preview")
	oneLookUp := reads() - before
	s.start(s.Shop.Config(shop.Settings{}))

	before = reads()
	var tabs sync.WaitGroup
	for range 20 {
		tabs.Go(func() {
			s.shows("/", "61 dossiers")
			s.shows("/search?q=CMD-30", "never happened")
		})
	}
	tabs.Wait()
	if spent := reads() - before; spent != oneLookUp {
		t.Errorf("twenty tabs spent %d requests, and one preview %d", spent, oneLookUp)
	}
}

func TestTwentyTabsShareASearchAtTheProvider(t *testing.T) {
	s := stage(t)
	refund := s.Sim.Refund(s.Sim.Objects("CMD-3")[0].ID, 400)
	requestsOf := func(tabCount int) int {
		s.start(s.Shop.Config(shop.Settings{}))
		s.shows("/", "61 dossiers")
		before := s.Sim.Requests().Reads
		var tabs sync.WaitGroup
		for range tabCount {
			tabs.Go(func() {
				s.shows("/search?q="+refund, "pay-3", "4.00 EUR")
				s.shows("/search?q=pi_unknown", "0 dossiers found")
			})
		}
		tabs.Wait()
		return s.Sim.Requests().Reads - before
	}
	if one, twenty := requestsOf(1), requestsOf(20); twenty != one || one == 0 {
		t.Errorf("twenty tabs spent %d requests, and one tab %d", twenty, one)
	}
}

func TestASearchSaysWhenItStopsShort(t *testing.T) {
	s := stage(t)
	s.Failed(61, 120)
	s.start(s.Shop.Config(shop.Settings{}))
	s.shows("/search?q=CMD-", "100 dossiers or more found", "Type more of it")
}

func TestTheAnswersOfServeAreShownWithTheirAge(t *testing.T) {
	s := stage(t)
	s.cli.Must("reconcile", "--yes")
	s.cli.Configure(strings.Replace(s.Shop.Config(shop.Settings{}), "    owner:", "    reconcile_every: 1h\n    owner:", 1))
	serve := s.cli.Start("serve", "--listen", "0")
	clitest.Eventually(t, "serve to store its answers", func() bool { return s.Value("SELECT count(*) FROM reprise.look_ups") == "51" })
	serve.Signal(syscall.SIGTERM)
	serve.Wait().Expect(0)
	s.Exec("UPDATE reprise.look_ups SET look_up = look_up::jsonb || '{\"at\": \"" + time.Now().Add(-130*time.Minute).Format(time.RFC3339) + "\"}'")

	before := s.Sim.Requests().Reads
	s.start(s.Shop.Config(shop.Settings{}))
	s.shows("/search?q=CMD-30", "never happened", "2 hours ago") // before any overview
	s.shows("/", "51 dossiers", "2 hours ago")
	if spent := s.Sim.Requests().Reads - before; spent != 0 {
		t.Errorf("%d requests", spent)
	}
}
