// Package redisqueue is what the queue adapters share about Redis: a connection with deadlines, readings that
// change nothing, and changes that are one script each and are never sent twice.
package redisqueue

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
	"github.com/reprise/reprise/internal/sqldb"
)

// Address says where a Redis database is, and how to enter it.
type Address struct {
	Host           string // with its port
	Database       int
	User, Password string
	TLS            bool
	// CAFile holds the certificates to trust, in place of the system's.
	CAFile string
}

// ParseURL reads redis://[user:password@]host[:port][/database][?ca_file=PATH], or rediss:// for TLS.
// Its errors never quote the URL.
func ParseURL(text string) (Address, error) {
	address, parsed, err := ParseServer(text)
	if err != nil {
		return address, err
	}
	if path := strings.Trim(parsed.Path, "/"); path != "" {
		address.Database, err = strconv.Atoi(path)
		if err != nil || address.Database < 0 {
			return address, errors.New("the URL's path must be the number of a Redis database, as in redis://cache:6379/0")
		}
	}
	for name := range parsed.Query() {
		if name != "ca_file" {
			return address, errors.New("the only option that a Redis URL takes is ca_file")
		}
	}
	return address, nil
}

// ParseServer reads all of a URL but its path, to which some frameworks give a meaning of their own.
func ParseServer(text string) (Address, *url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	switch {
	case severalHosts.MatchString(text):
		return Address{}, nil, errCluster
	case err != nil, parsed.User == nil && strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@"):
		return Address{}, nil, errors.New("the Redis URL cannot be read; percent-encode any / # ? @ or % in its password")
	case parsed.Scheme != "redis" && parsed.Scheme != "rediss", parsed.Hostname() == "":
		return Address{}, nil, errors.New("write the Redis URL as redis://host:6379, or rediss:// for TLS")
	}
	address := Address{
		Host:   net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), "6379")),
		TLS:    parsed.Scheme == "rediss",
		CAFile: parsed.Query().Get("ca_file"),
	}
	password, hasBoth := parsed.User.Password()
	if hasBoth {
		address.User = parsed.User.Username()
		address.Password = password
	} else {
		// redis://secret@host gives only a password, for redis-cli and for the frameworks.
		address.Password = parsed.User.Username()
	}
	return address, parsed, nil
}

// severalHosts matches the ways in which a URL lists a Cluster's nodes.
var severalHosts = regexp.MustCompile(`,[^@]*$|,rediss?://`)

var errCluster = errors.New("this is a Redis Cluster, which reprise does not support; " +
	"it needs all of a queue's keys on one server")

// Server is one Redis database. It connects when first used, and is safe for concurrent use.
type Server struct {
	address Address
	tls     *tls.Config
	// at is where the configuration names the server.
	at   config.Block
	pool *redis.Pool
}

// Open is New for the URL that stands at a place in the configuration.
func Open(text, dir string, at config.Block) (*Server, error) {
	address, err := ParseURL(text)
	if err != nil {
		return nil, at.Errorf("%v", err)
	}
	return New(address, dir, at)
}

// New prepares a server. A relative CAFile is read from dir.
func New(address Address, dir string, at config.Block) (*Server, error) {
	s := &Server{address: address, at: at}
	s.pool = &redis.Pool{DialContext: s.dial, TestOnBorrowContext: checkIdle, MaxIdle: 4, IdleTimeout: time.Minute}
	if address.CAFile == "" {
		return s, nil
	}
	path := address.CAFile
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	certificates, err := os.ReadFile(path)
	if err != nil {
		return nil, at.Errorf("the certificates for Redis cannot be read: %v", err)
	}
	s.tls = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	if !s.tls.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, at.Errorf("%s holds no certificate in PEM form", path)
	}
	return s, nil
}

// String names the database, without credentials.
func (s *Server) String() string {
	return fmt.Sprintf("Redis database %d at %s", s.address.Database, s.address.Host)
}

// Same reports whether one script can reach the keys of both servers.
func (s *Server) Same(other *Server) bool { return s.address == other.address }

// Errorf reports a fault in how the configuration names this server or its keys.
func (s *Server) Errorf(format string, args ...any) error {
	return s.at.Errorf("%s: %s", s, fmt.Sprintf(format, args...))
}

func (s *Server) dial(ctx context.Context) (redis.Conn, error) {
	// Redis may be silent for as long as a database may, on connecting or on one call.
	patience := sqldb.Patience()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := redis.DialContext(ctx, "tcp", s.address.Host,
		redis.DialUseTLS(s.address.TLS), redis.DialTLSConfig(s.tls), redis.DialTLSHandshakeTimeout(patience),
		redis.DialUsername(s.address.User), redis.DialPassword(s.address.Password),
		redis.DialReadTimeout(patience), redis.DialWriteTimeout(patience))
	if err != nil {
		return nil, err
	}
	err = s.checkRole(ctx, conn)
	if err == nil {
		_, err = redis.DoContext(conn, ctx, "SELECT", s.address.Database)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// checkRole refuses a server that holds only some of the keys, or old ones.
func (s *Server) checkRole(ctx context.Context, conn redis.Conn) error {
	hello, err := redis.Values(redis.DoContext(conn, ctx, "HELLO", 2))
	if err != nil {
		return err
	}
	about := Properties(hello)
	switch {
	case about["mode"] == "cluster":
		return s.Errorf("%v", errCluster)
	case about["mode"] == "sentinel":
		return s.Errorf("this is a Sentinel; give the address of the primary")
	case about["role"] == "replica":
		return s.Errorf("this is a replica, which may lag behind the workers; give the address of the primary")
	}
	return nil
}

// Properties reads a reply that alternates names and values. Values that are not text are left out.
func Properties(reply []any) map[string]string {
	properties := map[string]string{}
	for i := 0; i+1 < len(reply); i += 2 {
		name, _ := redis.String(reply[i], nil)
		if value, err := redis.String(reply[i+1], nil); err == nil {
			properties[name] = value
		}
	}
	return properties
}

// checkIdle finds a connection that the server has closed meanwhile, before a call is lost on it.
func checkIdle(ctx context.Context, conn redis.Conn, lastUsed time.Time) error {
	if time.Since(lastUsed) < time.Second {
		return nil
	}
	_, err := redis.DoContext(conn, ctx, "PING")
	return err
}

// explain names the server in an error. A refusal that only the configuration can mend becomes a fault in it.
func (s *Server) explain(err error) error {
	if _, explained := errors.AsType[*config.Error](err); err == nil || explained || errors.Is(err, context.Canceled) {
		return err
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return fmt.Errorf("%w: %s gave no answer within %s", queues.ErrBrokerUnreadable, s, sqldb.Patience())
	}
	refusal, _ := errors.AsType[redis.Error](err)
	code, _, _ := strings.Cut(string(refusal), " ")
	switch {
	case code == "NOAUTH", code == "WRONGPASS":
		return s.Errorf("the user or the password is wrong or missing; put them in the URL")
	case code == "NOPERM":
		return s.Errorf("%v; see docs/redis.md for the rights that its user needs", refusal)
	case code == "WRONGTYPE":
		return s.Errorf("a key holds another type than this queue's; check the queue's type, names and prefix")
	case strings.Contains(string(refusal), "DB index"):
		return s.Errorf("the server has no database of this number")
	}
	return fmt.Errorf("%w: %s: %w", queues.ErrBrokerUnreadable, s, err)
}
