// Package pgembed runs a private PostgreSQL on a Unix socket: a passing one for the demo and the tests,
// or a lasting one for "journal: embedded".
package pgembed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// watchdog runs the server until its standard input closes, which the kernel does when the owner
// dies in any way. A line on its input crashes and restarts the server.
const watchdog = `trap '' INT HUP TERM
dir=$1; shift
while :; do
	"$@" </dev/null >>"$dir/log" 2>&1 &
	read -r _ && again=1 || again=
	kill -QUIT $!; wait $!
	[ -n "$again" ] || break
done
rm -rf "$dir"`

// Server is a running PostgreSQL whose data lasts no longer than its owner.
type Server struct {
	dir      string
	watchdog *exec.Cmd
	control  io.WriteCloser
}

// Start creates a server in a temporary folder. Settings are "name=value" pairs.
func Start(ctx context.Context, settings ...string) (*Server, error) {
	bin, err := Binaries(ctx)
	if err != nil {
		return nil, err
	}
	// Socket paths are limited to about 100 bytes, and the server's user must be able to enter: not TMPDIR.
	dir, err := os.MkdirTemp("/tmp", "reprise-pg-")
	if err != nil {
		return nil, err
	}
	server := &Server{dir: dir}
	if err := server.start(ctx, bin, settings); err != nil {
		server.Stop()
		return nil, fmt.Errorf("starting the embedded PostgreSQL: %w", err)
	}
	return server, nil
}

func (s *Server) start(ctx context.Context, bin string, settings []string) error {
	owner, err := handOver(s.dir)
	if err != nil {
		return err
	}
	data := filepath.Join(s.dir, "data")
	initdb := exec.CommandContext(ctx, filepath.Join(bin, "initdb"), "-D", data, "-U", "postgres", "-A", "trust",
		"-E", "UTF8", "--locale=C", "--no-sync")
	initdb.Dir = s.dir
	initdb.SysProcAttr = &syscall.SysProcAttr{Credential: owner}
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, out)
	}
	args := []string{"-c", watchdog, "sh", s.dir, filepath.Join(bin, "postgres"), "-D", data, "-k", s.dir,
		"-p", "5432", "-c", "listen_addresses=", "-c", "timezone=UTC"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	s.watchdog = exec.Command("/bin/sh", args...)
	s.watchdog.Dir = s.dir
	// A session of its own keeps the terminal's Ctrl-C from reaching the server.
	s.watchdog.SysProcAttr = &syscall.SysProcAttr{Credential: owner, Setsid: true}
	s.control, err = s.watchdog.StdinPipe()
	if err != nil {
		return err
	}
	if err := s.watchdog.Start(); err != nil {
		return err
	}
	_, err = s.awaitStart(ctx, "")
	return err
}

// awaitStart waits for a server whose start time is not previous, and returns that time.
func (s *Server) awaitStart(ctx context.Context, previous string) (string, error) {
	started, err := backoff.Retry(ctx, func() (string, error) {
		conn, err := pgconn.Connect(ctx, s.URL("postgres"))
		if err != nil {
			return "", err
		}
		defer func() { _ = conn.Close(ctx) }()
		result := conn.ExecParams(ctx, "SELECT pg_postmaster_start_time()", nil, nil, nil, nil).Read()
		if result.Err != nil {
			return "", result.Err
		}
		if string(result.Rows[0][0]) == previous {
			return "", errors.New("the old server is still up")
		}
		return string(result.Rows[0][0]), nil
	}, backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)), backoff.WithMaxElapsedTime(time.Minute))
	if err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
		return "", fmt.Errorf("%w: %s", err, log)
	}
	return started, nil
}

// SocketDir is the folder of the server's socket, which clients take as the host.
func (s *Server) SocketDir() string { return s.dir }

// URL connects to a database as the superuser.
func (s *Server) URL(database string) string {
	return "postgres://postgres@/" + url.PathEscape(database) + "?host=" + s.dir + "&port=5432&sslmode=disable"
}

// Restart crashes the server, and returns once it has recovered.
func (s *Server) Restart(ctx context.Context) error {
	started, err := s.awaitStart(ctx, "")
	if err != nil {
		return err
	}
	if _, err := io.WriteString(s.control, "\n"); err != nil {
		return err
	}
	_, err = s.awaitStart(ctx, started)
	return err
}

// Stop ends the server and removes its data.
func (s *Server) Stop() {
	if s.control != nil {
		_ = s.control.Close()
		_ = s.watchdog.Wait()
	}
	_ = os.RemoveAll(s.dir)
}
