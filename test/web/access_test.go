package web

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

// answers checks the status of a request for the runs, after prepare has changed it.
func (s *site) answers(what string, status int, prepare func(*http.Request)) {
	s.T.Helper()
	request, err := http.NewRequest(http.MethodGet, s.url+"/runs", nil)
	s.Check(err)
	prepare(request)
	reply, err := http.DefaultClient.Do(request)
	s.Check(err)
	defer reply.Body.Close()
	if reply.StatusCode != status {
		s.T.Errorf("%s: status %d, want %d", what, reply.StatusCode, status)
	}
}

func TestOnlyThoseWhoAreLetInGetAPage(t *testing.T) {
	s := stage(t)
	config := s.Shop.Config(shop.Settings{})
	s.start(config)
	s.answers("localhost", http.StatusOK, func(r *http.Request) { r.Host = "localhost" })
	s.answers("another name", http.StatusMisdirectedRequest, func(r *http.Request) { r.Host = "desk.example" })

	hash, err := bcrypt.GenerateFromPassword([]byte("right"), bcrypt.MinCost)
	s.Check(err)
	passwords := filepath.Join(t.TempDir(), "desk.htpasswd")
	s.Check(os.WriteFile(passwords, []byte("support:"+string(hash)+"\n"), 0o600))
	s.start(config, "--passwords", passwords)
	s.answers("no password", http.StatusUnauthorized, func(*http.Request) {})
	s.answers("a wrong password", http.StatusUnauthorized, func(r *http.Request) { r.SetBasicAuth("support", "wrong") })
	s.answers("the right password", http.StatusOK, func(r *http.Request) { r.SetBasicAuth("support", "right") })

	named := func(r *http.Request) { r.Header.Set("X-User", "support") }
	s.start(config, "--user-header", "X-User", "--proxy", "127.0.0.1")
	s.answers("the proxy names nobody", http.StatusForbidden, func(*http.Request) {})
	s.answers("the proxy names a user", http.StatusOK, named)
	s.start(config, "--user-header", "X-User", "--proxy", "127.0.0.2")
	s.answers("another peer names a user", http.StatusForbidden, named)
}

func TestAnotherAddressNeedsAuthentication(t *testing.T) {
	t.Parallel()
	cli := clitest.New(t, "")
	cli.Run("desk", "--listen", ":0").Expect(2).Says("--passwords")
	cli.Run("desk", "--user-header", "X-User").Expect(2).Says("proxy")
	cli.Run("desk", "--passwords", "missing").Expect(2).Says("no such file")
}
