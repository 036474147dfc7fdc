package desk

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

func passwordLine(t testing.TB) string {
	hash, err := bcrypt.GenerateFromPassword([]byte("right"), bcrypt.MinCost)
	if err != nil {
		t.Fatal(err)
	}
	// htpasswd writes this prefix.
	return "support:" + strings.Replace(string(hash), "$2a$", "$2y$", 1)
}

func TestWhoIsLetIn(t *testing.T) {
	passwords, err := ReadPasswords(strings.NewReader("\ufeff# the desk\r\n\r\n" + passwordLine(t) + "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	open := &Access{}
	locked := &Access{Passwords: passwords}
	proxied := &Access{UserHeader: "X-User", Proxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.2/32")}}
	for _, c := range []struct {
		name                      string
		access                    *Access
		host, peer, login, header string
		want                      int
	}{
		{"localhost", open, "localhost:8378", "127.0.0.1:1", "", "", http.StatusOK},
		{"the IPv6 loopback", open, "[::1]:8378", "[::1]:1", "", "", http.StatusOK},
		{"another name for this machine", open, "localhost.shop.example:8378", "127.0.0.1:1", "", "", http.StatusMisdirectedRequest},
		{"the right password", locked, "desk.example", "127.0.0.1:1", "support:right", "", http.StatusOK},
		{"a wrong password", locked, "desk.example", "127.0.0.1:1", "support:wrong", "", http.StatusUnauthorized},
		{"another's password", locked, "desk.example", "127.0.0.1:1", "sales:right", "", http.StatusUnauthorized},
		{"no password, on localhost", locked, "localhost", "127.0.0.1:1", "", "", http.StatusUnauthorized},
		{"the proxy names a user", proxied, "desk.example", "127.0.0.2:1", "", "support", http.StatusOK},
		{"the proxy names nobody", proxied, "desk.example", "127.0.0.2:1", "", "", http.StatusForbidden},
		{"another peer names a user", proxied, "localhost", "127.0.0.1:1", "", "support", http.StatusForbidden},
	} {
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		request.Host = c.host
		request.RemoteAddr = c.peer
		request.Header.Set("X-User", c.header)
		if name, password, given := strings.Cut(c.login, ":"); given {
			request.SetBasicAuth(name, password)
		}
		reply := httptest.NewRecorder()
		c.access.guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(reply, request)
		if reply.Code != c.want {
			t.Errorf("%s: got %d, want %d", c.name, reply.Code, c.want)
		}
	}
}

func TestAPasswordFileThatIsNotBcryptIsRefusedAndNotQuoted(t *testing.T) {
	for file, says := range map[string]string{passwordLine(t) + "\nsales:hunter2\n": "line 2", "# nobody\n": "names nobody"} {
		_, err := ReadPasswords(strings.NewReader(file))
		if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %q, got %v", says, err)
		}
	}
}

func FuzzReadPasswords(f *testing.F) {
	f.Add(passwordLine(f))
	f.Fuzz(func(t *testing.T, file string) {
		if passwords, err := ReadPasswords(strings.NewReader(file)); err == nil && len(passwords.hashes) == 0 {
			t.Error("a file that lets nobody in was accepted")
		}
	})
}
