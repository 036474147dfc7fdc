package pgembed

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func mustJoin(t *testing.T, dir string, create bool) *Shared {
	t.Helper()
	s := NewShared(dir)
	if err := s.Join(t.Context(), create); err != nil {
		t.Fatal(err)
	}
	return s
}

func ask(t *testing.T, s *Shared, query string) (answer string) {
	t.Helper()
	conn, err := s.connect(t.Context())
	if err != nil {
		t.Error(err)
		return ""
	}
	defer conn.Close(t.Context())
	result := conn.ExecParams(t.Context(), query, nil, nil, nil, nil).Read()
	if result.Err != nil {
		t.Error(result.Err)
	}
	for _, row := range result.Rows {
		answer = string(row[0])
	}
	return answer
}

func running(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, dataName, "postmaster.pid"))
	return err == nil
}

// TestOtherProcess is the other user of the test below.
func TestOtherProcess(t *testing.T) {
	if dir := os.Getenv("PGEMBED_TEST_DIR"); dir != "" {
		defer mustJoin(t, dir, false).Leave()
		fmt.Println("joined")
		_, _ = io.ReadAll(os.Stdin)
	}
}

func otherProcess(t *testing.T, dir string) (kill func()) {
	other := exec.Command(os.Args[0], "-test.run=^TestOtherProcess$")
	other.Env = append(os.Environ(), "PGEMBED_TEST_DIR="+dir)
	in, _ := other.StdinPipe()
	out, _ := other.StdoutPipe()
	if err := other.Start(); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "joined\n" {
		t.Fatalf("the other process said %q", line)
	}
	return func() {
		_ = other.Process.Kill()
		_ = other.Wait()
		_ = in.Close()
	}
}

func TestSharedServer(t *testing.T) {
	// Too long for a socket's path, and with characters that a URL or a shell would take for their own.
	dir := filepath.Join(t.TempDir(), "a b&c'é"+strings.Repeat("x", 100))
	if err := NewShared(dir).Join(t.Context(), false); !errors.Is(err, ErrNotCreated) {
		t.Fatalf("looking at nothing: %v", err)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Fatal("looking created the folder")
	}
	const startTime = "SELECT pg_postmaster_start_time()::text"

	t.Run("outlives the process that started it, and stops after the last", func(t *testing.T) {
		first := mustJoin(t, dir, true)
		ask(t, first, "CREATE TABLE kept AS SELECT 'still here' AS note")
		first.Leave()
		if running(dir) {
			t.Fatal("the server runs with no user")
		}
		kill := otherProcess(t, dir)
		second := mustJoin(t, dir, false)
		started := ask(t, second, startTime)
		kill()
		third := mustJoin(t, dir, false)
		second.Leave()
		if ask(t, third, startTime) != started || ask(t, third, "SELECT note FROM kept") != "still here" {
			t.Error("the server was restarted, or lost its data")
		}
		third.Leave()
		if running(dir) {
			t.Error("the server runs with no user")
		}
	})
	t.Run("stops when its only user is killed", func(t *testing.T) {
		otherProcess(t, dir)()
		log, err := NewShared(dir).awaitLock(t.Context(), logName)
		_ = log.Close()
		if err != nil || running(dir) {
			t.Error("the server still runs", err)
		}
	})
	t.Run("users come and go at any moment", func(t *testing.T) {
		var users sync.WaitGroup
		otherProcess(t, dir)() // the first arrive while it is stopping
		for range 4 {
			users.Go(func() {
				for range 5 {
					s := NewShared(dir)
					if err := s.Join(t.Context(), false); err != nil {
						t.Error(err)
						return
					}
					ask(t, s, "SELECT note FROM kept")
					s.Leave()
				}
			})
		}
		users.Wait()
		if running(dir) {
			t.Error("the server runs with no user")
		}
	})
	t.Run("says why it cannot start", func(t *testing.T) {
		if err := os.WriteFile(filepath.Join(dir, dataName, "PG_VERSION"), []byte("9.1\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := NewShared(dir).Join(t.Context(), false); err == nil || !strings.Contains(err.Error(), "incompatible") {
			t.Error(err)
		}
	})
}
