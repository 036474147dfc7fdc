package pgembed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

// usualFolders are where Debian, Red Hat, Homebrew and Postgres.app keep servers off the PATH.
var usualFolders = []string{
	"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin",
	"/usr/local/opt/postgresql*/bin", "/Applications/Postgres.app/Contents/Versions/*/bin",
}

// Binaries returns the folder that holds initdb and postgres. It downloads them when none is installed.
func Binaries(ctx context.Context) (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb)
		if err == nil {
			return filepath.Dir(initdb), nil
		}
	}
	for _, pattern := range usualFolders {
		found, _ := filepath.Glob(filepath.Join(pattern, "initdb"))
		if len(found) > 0 {
			return filepath.Dir(slices.Max(found)), nil
		}
	}
	installation, err := embeddedpostgres.DownloadProvider{}.Acquire(ctx,
		embeddedpostgres.BinaryRequest{Version: embeddedpostgres.V18, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", fmt.Errorf("PostgreSQL is not installed and could not be downloaded (%w); "+
			"install it with \"apt-get install postgresql\" or \"brew install postgresql\"", err)
	}
	// The lease on the download is kept until this process ends.
	return filepath.Join(installation.Dir, "bin"), nil
}

// handOver gives dir to the user who will run the server, which refuses to run as root.
// It returns nil when that is the current user.
func handOver(dir string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	postgres, _ := user.Lookup("postgres")
	nobody, _ := user.Lookup("nobody")
	account := cmp.Or(postgres, nobody)
	if account == nil {
		return nil, errors.New(`it cannot run as root, and there is no user "postgres" or "nobody"; run reprise as another user`)
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, os.Chown(dir, uid, gid)
}
