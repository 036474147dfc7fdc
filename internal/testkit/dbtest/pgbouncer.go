package dbtest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// poolerWatchdog runs PgBouncer until its standard input closes, which happens when the tests end in any way.
const poolerWatchdog = `"$@" </dev/null >/dev/null 2>&1 &
read -r _
kill -KILL $!; wait $!`

const poolerSettings = `[databases]
* = host=%s user=postgres
[pgbouncer]
unix_socket_dir = %s
listen_port = 5432
auth_type = any
pool_mode = %s
default_pool_size = %d
max_client_conn = 500
server_login_retry = 0
`

// PgBouncer puts a real PgBouncer before the PostgreSQL database at a URL that this package gave, for the length of
// the test, and returns the URL that goes through it. mode is "transaction" or "session".
func PgBouncer(t testing.TB, database, mode string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer"
	}
	parsed, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	// Socket paths are limited to about 100 bytes, and PgBouncer's user must be able to enter: not TMPDIR.
	dir, err := os.MkdirTemp("/tmp", "reprise-pooler-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	// In transaction mode, fewer server connections than clients make sure that they are shared.
	size := map[string]int{"transaction": 5, "session": 50}[mode]
	settings := fmt.Sprintf(poolerSettings, parsed.Query().Get("host"), dir, mode, size)
	file := filepath.Join(dir, "pgbouncer.ini")
	if err := os.WriteFile(file, []byte(settings), 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	pooler := exec.Command("/bin/sh", "-c", poolerWatchdog, "sh", program, file)
	if os.Geteuid() == 0 {
		// It refuses to run as root, and must be able to reach the server's socket.
		info, err := os.Stat(parsed.Query().Get("host"))
		if err != nil {
			t.Fatal(err)
		}
		owner := info.Sys().(*syscall.Stat_t)
		pooler.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}
	}
	lifeline, err := pooler.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := pooler.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = lifeline.Close()
		_ = pooler.Wait()
	})

	parsed.RawQuery = "host=" + dir + "&port=5432&sslmode=disable"
	_, err = backoff.Retry(context.Background(), func() (bool, error) {
		conn, err := pgconn.Connect(context.Background(), parsed.String())
		if err != nil {
			return false, err
		}
		return true, conn.Close(context.Background())
	}, backoff.WithBackOff(backoff.NewConstantBackOff(10*time.Millisecond)), backoff.WithMaxElapsedTime(30*time.Second))
	if err != nil {
		t.Fatalf("PgBouncer did not start (is the package pgbouncer installed?): %v", err)
	}
	return parsed.String()
}
