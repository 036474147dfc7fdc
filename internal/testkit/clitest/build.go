package clitest

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/internal/testkit"
)

var (
	buildsMutex sync.Mutex
	// builds holds a function for each command line, which builds once and returns the program's path.
	builds = map[string]func() (string, error){}
	// janitor is referenced so that its pipe is not collected.
	janitor *exec.Cmd
)

// Binary builds reprise, once per test process and set of "go build" flags, and returns its path.
// Under "go test -race", the binary has the race detector too.
func Binary(t testing.TB, buildFlags ...string) string {
	t.Helper()
	return Program(t, "cmd/reprise", buildFlags...)
}

// Program is Binary for any folder of the repository that holds a main package.
func Program(t testing.TB, mainFolder string, buildFlags ...string) string {
	t.Helper()
	testkit.NeedsServer(t)
	root := testkit.Path(t)
	name := mainFolder + " " + strings.Join(buildFlags, " ")
	buildsMutex.Lock()
	if builds[name] == nil {
		builds[name] = sync.OnceValues(func() (string, error) { return build(root, mainFolder, buildFlags) })
	}
	buildOnce := builds[name]
	buildsMutex.Unlock()

	program, err := buildOnce()
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// build goes through "go run", which keeps what it links in Go's cache, as "go build" does not: all test packages
// then share one linking. With "-exec cp" the program is copied instead of run.
func build(root, mainFolder string, flags []string) (string, error) {
	if err := dependOnSources(root); err != nil {
		return "", err
	}
	parent, err := programsFolder()
	if err != nil {
		return "", err
	}
	dir, err := readableFolder(parent, "")
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, path.Base(mainFolder))
	args := []string{"run", "-buildvcs=false", "-exec=cp"}
	if detectsRaces() {
		args = append(args, "-race")
	}
	command := exec.Command("go", slices.Concat(args, flags, []string{"./" + mainFolder, program})...)
	command.Dir = root
	if out, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", mainFolder, err, out)
	}
	return program, nil
}

func detectsRaces() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// programsFolder is removed by a shell when its input closes, which is when this process ends,
// so that no test package needs a TestMain.
var programsFolder = sync.OnceValues(func() (string, error) {
	dir, err := readableFolder("", "reprise-bin-")
	if err != nil {
		return "", err
	}
	janitor = exec.Command("/bin/sh", "-c", `trap '' INT HUP TERM; read -r _; rm -rf "$0"`, dir)
	if _, err := janitor.StdinPipe(); err != nil {
		return "", err
	}
	return dir, janitor.Start()
})

// readableFolder makes a temporary folder that all can read, since tests may run a program as another user.
func readableFolder(parent, prefix string) (string, error) {
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o755)
}

// dependOnSources opens the source folders. "go test" cannot see what the compiler reads, and would
// otherwise give a cached pass for a binary that has changed.
func dependOnSources(root string) error {
	for _, name := range []string{"cmd", "internal", "docs", "examples", "testdata"} {
		err := filepath.WalkDir(filepath.Join(root, name), func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil {
			return err
		}
	}
	return nil
}
