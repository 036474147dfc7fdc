// Package redistest gives a test a real Redis server of its own, on loopback.
package redistest

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"

	"github.com/reprise/reprise/internal/testkit"
)

// watchdog runs the server until its standard input closes, which happens when the tests end in any way.
const watchdog = `"$@" </dev/null >/dev/null 2>&1 & read -r _; kill -KILL $!; wait $!`

// Server is an empty Redis. Its methods end the test on an error.
type Server struct {
	// Address is host:port, and URL the same with redis://.
	Address, URL string
	Port         int
	// Stop ends the server before the test does.
	Stop func()

	t    testing.TB
	pool *redis.Pool
}

// Start runs a server with these further options, such as "--cluster-enabled", "yes".
func Start(t testing.TB, options ...string) *Server {
	t.Helper()
	if _, err := exec.LookPath("redis-server"); err != nil {
		t.Skip("Redis is not installed; install the package redis-server")
	}
	s := &Server{t: t, Port: testkit.FreePort(t)}
	s.Address = "127.0.0.1:" + strconv.Itoa(s.Port)
	s.URL = "redis://" + s.Address
	s.pool = &redis.Pool{MaxIdle: 2, Dial: func() (redis.Conn, error) { return redis.Dial("tcp", s.Address) }}
	command := exec.Command("sh", append([]string{"-c", watchdog, "sh", "redis-server", "--bind", "127.0.0.1",
		"--port", strconv.Itoa(s.Port), "--save", "", "--dir", t.TempDir()}, options...)...)
	lifeline, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	s.Stop = func() {
		_ = s.pool.Close()
		_ = lifeline.Close()
		_ = command.Wait()
	}
	t.Cleanup(s.Stop)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		_, err := s.try("PING")
		if err == nil {
			return s
		}
		if time.Now().After(deadline) {
			t.Fatalf("redis-server did not start: %v", err)
		}
	}
}

func (s *Server) try(command string, args ...any) (any, error) {
	conn := s.pool.Get()
	defer func() { _ = conn.Close() }()
	return conn.Do(command, args...)
}

// Do runs a command.
func (s *Server) Do(command string, args ...any) any {
	s.t.Helper()
	reply, err := s.try(command, args...)
	if err != nil {
		s.t.Fatalf("%s: %v", command, err)
	}
	return reply
}

// Lua runs a script, and returns its result if that is a number. The script's arguments are in ARGV.
func (s *Server) Lua(script string, args ...any) int {
	s.t.Helper()
	number, _ := s.Do("EVAL", append([]any{script, 0}, args...)...).(int64)
	return int(number)
}

// User makes a user with these ACL rules, and returns the server's URL as that user.
func (s *Server) User(name, password, rules string) string {
	s.t.Helper()
	args := []any{"SETUSER", name, "on", ">" + password}
	for rule := range strings.FieldsSeq(rules) {
		args = append(args, rule)
	}
	s.Do("ACL", args...)
	return fmt.Sprintf("redis://%s:%s@%s", name, password, s.Address)
}

// The rules that the manual gives for a user that only looks, and for one that also changes.
const (
	ReadOnly  = "~* +@read +@connection +multi +exec"
	ReadWrite = ReadOnly + " +@write +eval -@dangerous"
)

// Content is every key of database 0 with its serialized value, to show that nothing has changed.
func (s *Server) Content() map[string]string {
	s.t.Helper()
	content := map[string]string{}
	keys, _ := redis.Strings(s.Do("KEYS", "*"), nil)
	for _, key := range keys {
		content[key], _ = redis.String(s.Do("DUMP", key), nil)
	}
	return content
}
