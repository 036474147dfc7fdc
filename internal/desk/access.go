package desk

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Access says who may look. The zero Access lets in this machine's own browsers, and nobody else.
type Access struct {
	// Passwords, if set, lets in those who give a listed name and its password.
	Passwords *Passwords
	// UserHeader, if set, lets in requests that come from one of Proxies and name a user in this header.
	UserHeader string
	Proxies    []netip.Prefix
}

// Authenticates reports whether visitors must say who they are. Without that, the desk must stay on loopback.
func (a *Access) Authenticates() bool {
	return a.Passwords != nil || a.UserHeader != ""
}

// IsLoopback reports whether a host, with or without a port, can only mean this machine.
func IsLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || (err == nil && address.IsLoopback())
}

func (a *Access) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case a.admits(r):
			next.ServeHTTP(w, r)
		case a.Passwords != nil:
			w.Header().Set("WWW-Authenticate", `Basic realm="reprise", charset="UTF-8"`)
			http.Error(w, "Give your name and your password.", http.StatusUnauthorized)
		case a.UserHeader != "":
			http.Error(w, "Open the desk through your company's proxy.", http.StatusForbidden)
		default:
			http.Error(w, "The desk answers only at localhost. For other names, start it with --passwords or --proxy.",
				http.StatusMisdirectedRequest)
		}
	})
}

func (a *Access) admits(r *http.Request) bool {
	if !a.Authenticates() {
		// Any web site can point a name of its own at 127.0.0.1, and then read what answers there.
		return IsLoopback(r.Host)
	}
	if a.UserHeader != "" && r.Header.Get(a.UserHeader) != "" && a.isProxy(r.RemoteAddr) {
		return true
	}
	name, password, given := r.BasicAuth()
	return a.Passwords != nil && given && a.Passwords.accepts(r.Context(), name, password)
}

func (a *Access) isProxy(remote string) bool {
	peer, err := netip.ParseAddrPort(remote)
	return err == nil && slices.ContainsFunc(a.Proxies, func(proxy netip.Prefix) bool { return proxy.Contains(peer.Addr().Unmap()) })
}
