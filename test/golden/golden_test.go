// Package golden pins what the commands print, and their exit codes, through one seeded incident.
// After a change that is meant, run "go test ./test/golden -update" and read the difference.
package golden

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/testkit/clitest"
)

var (
	update = flag.Bool("update", false, "rewrite the files in testdata")
	binary = flag.String("binary", "", "run this binary, such as an earlier release, and not the one built from the source")
)

// commands is one operator's day. Each runs on what the earlier ones left.
var commands = []string{
	"preview --limit 50",
	"reconcile --yes",
	"migrate",
	"status",
	"preview --code provider-refused",
	"preview --class nonsense",
	"show pay-1",
	"show CMD-4",
	"show pay-8",
	"show nobody",
	"replay --dry-run",
	"replay --limit 1 --reason over",
	"replay --limit 1 --yes",
	"reconcile --dry-run",
	"reconcile --yes",
	"rollback 1 --key pay-4 --reason mistake --yes",
	"reconcile --key pay-4 --yes",
	"halt --reason checking",
	"replay --reason over --yes",
	"unhalt --reason checked --yes",
	"replay --limit 1 --reason over --yes",
	"replay --limit 1 --reason over --yes",
	"arbitrate pay-8 --decision absent --reason guess --yes",
	"arbitrate pay-8 --decision replace --reason guess --yes",
	"arbitrate pay-8 --decision compensated --external-id re_1 --reason refunded --yes",
	"arbitrate pay-7 --decision abandon --reason declined --yes",
	"arbitrate pay-7 --decision reopen --reason mistake --yes",
	"arbitrate pay-11 --decision note --reason asked --yes",
	"show pay-4",
	"preview --limit 50",
	"purge --dry-run",
	"runs",
	"runs 1",
	"audit list --key pay-1",
	"audit verify",
}

func TestText(t *testing.T) { check(t, "incident.txt") }
func TestJSON(t *testing.T) { check(t, "incident-json.txt", "--json") }

func check(t *testing.T, name string, flags ...string) {
	t.Parallel()
	incident := stage(t)
	cli := clitest.CLI{T: t, Binary: *binary, Dir: t.TempDir(), Env: []string{"REPRISE_AUTHOR=operator", "TZ=UTC"}}
	if *binary == "" {
		cli.Binary = clitest.Binary(t)
	}
	cli.Configure(incident.config)

	var transcript strings.Builder
	for _, command := range commands {
		args := append(strings.Fields(command), flags...)
		result := cli.Run(args...)
		incident.AwaitIdle()
		fmt.Fprintf(&transcript, "$ reprise %s\n%s", strings.Join(args, " "), result.Stdout)
		for line := range strings.Lines(result.Stderr) {
			transcript.WriteString("stderr: " + line)
		}
		fmt.Fprintf(&transcript, "exit %d\n\n", result.Code)
	}
	got := incident.mask(transcript.String())

	path := filepath.Join("testdata", name)
	if *update {
		incident.Check(os.WriteFile(path, []byte(got), 0o600))
		return
	}
	want, err := os.ReadFile(path)
	incident.Check(err)
	compare(t, got, string(want))
}

// compare reports the first line that differs in each command's output.
func compare(t *testing.T, got, want string) {
	const prompt = "$ reprise "
	gotOutputs := strings.Split(got, "\n\n"+prompt)
	wantOutputs := strings.Split(want, "\n\n"+prompt)
	if len(gotOutputs) != len(wantOutputs) {
		t.Fatalf("%d commands ran, and the file has %d; run with -update", len(gotOutputs), len(wantOutputs))
	}
	for n := range gotOutputs {
		gotLines := append(strings.Split(gotOutputs[n], "\n"), "(the end)")
		wantLines := append(strings.Split(wantOutputs[n], "\n"), "(the end)")
		for i := range min(len(gotLines), len(wantLines)) {
			if gotLines[i] != wantLines[i] {
				t.Errorf("%s, line %d:\n got %s\nwant %s", commands[n], i, gotLines[i], wantLines[i])
				break
			}
		}
	}
}
