package dbtest

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-sql-driver/mysql"

	"github.com/reprise/reprise/internal/testkit"
)

// mariaDBWatchdog runs the server until its standard input closes, which happens when the tests end in any way.
const mariaDBWatchdog = `trap '' INT HUP TERM
dir=$1; shift
"$@" </dev/null >>"$dir/log" 2>&1 &
read -r _
kill -KILL $!; wait $!
rm -rf "$dir"`

var (
	mariaDBSocket = sync.OnceValues(startMariaDB)
	// mariaDBLifeline is kept so that the garbage collector does not close it.
	mariaDBLifeline io.Closer
)

// Servers gives a test a database of each dialect, by name.
var Servers = map[string]func(testing.TB) string{"postgres": Postgres, "mariadb": MariaDB}

// OnEachServer runs a test once for each dialect, with the URL of an empty database.
func OnEachServer(t *testing.T, test func(t *testing.T, url string)) {
	for name, create := range Servers {
		t.Run(name, func(t *testing.T) { test(t, create(t)) })
	}
}

// MariaDB returns the URL of an empty MariaDB database, whose server's zone is UTC.
func MariaDB(t testing.TB) string {
	t.Helper()
	testkit.NeedsServer(t)
	if mariaDBServer() == "" {
		t.Skip("MariaDB is not installed; install the package mariadb-server")
	}
	socket, err := mariaDBSocket()
	if err != nil {
		t.Fatal(err)
	}
	name := fmt.Sprintf("test_%d", databases.Add(1))
	Script(t, mariaDBURL(socket, ""), "CREATE DATABASE "+name)
	return mariaDBURL(socket, name)
}

func mariaDBURL(socket, database string) string {
	return "mysql://root@localhost/" + database + "?unix_socket=" + socket
}

func mariaDBServer() string {
	for _, name := range []string{"mariadbd", "/usr/sbin/mariadbd"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func startMariaDB() (string, error) {
	// Socket paths are limited to about 100 bytes: not TMPDIR.
	dir, err := os.MkdirTemp("/tmp", "reprise-mariadb-")
	if err != nil {
		return "", err
	}
	options := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir,
		"--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=0", "--innodb-use-native-aio=0", "--debug-no-sync"}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	install := exec.Command("mariadb-install-db", append(options, "--auth-root-authentication-method=normal", "--skip-test-db")...)
	if out, err := install.CombinedOutput(); err != nil {
		_ = os.RemoveAll(dir)
		return "", fmt.Errorf("mariadb-install-db: %w: %s", err, out)
	}
	socket := filepath.Join(dir, "socket")
	options = append(options, "--socket="+socket, "--skip-networking", "--default-time-zone=+00:00",
		"--character-set-server=utf8mb4", "--max-allowed-packet=64M", "--max-connections=400")
	server := exec.Command("/bin/sh", append([]string{"-c", mariaDBWatchdog, "sh", dir, mariaDBServer()}, options...)...)
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	mariaDBLifeline, err = server.StdinPipe()
	if err != nil {
		return "", err
	}
	if err := server.Start(); err != nil {
		return "", err
	}
	_, err = backoff.Retry(context.Background(), func() (bool, error) { return true, mySQLScript(mariaDBURL(socket, ""), "DO 1") },
		backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(2*time.Minute))
	if err != nil {
		log, _ := os.ReadFile(filepath.Join(dir, "log"))
		_ = mariaDBLifeline.Close()
		return "", fmt.Errorf("starting MariaDB: %w: %s", err, log)
	}
	return socket, nil
}

// openMySQL opens a plain pool, with none of the limits that reprise sets on its own connections.
func openMySQL(rawURL string) (*sql.DB, error) {
	parsed, err := url.Parse(rawURL)
	if err != nil {
		return nil, err
	}
	config := mysql.NewConfig()
	config.User = parsed.User.Username()
	config.DBName = strings.TrimPrefix(parsed.Path, "/")
	config.Net = "unix"
	config.Addr = parsed.Query().Get("unix_socket")
	config.MultiStatements = true
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

func mySQLScript(rawURL, statements string) error {
	db, err := openMySQL(rawURL)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	_, err = db.Exec(statements)
	return err
}
