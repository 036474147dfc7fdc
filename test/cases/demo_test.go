package cases

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/internal/testkit/clitest"
)

// demoCLI has a temporary folder of its own, and a configuration that the demo must not read.
func demoCLI(t *testing.T) (cli clitest.CLI, temporary string) {
	t.Parallel()
	temporary = t.TempDir()
	return clitest.New(t, "not: [a configuration").With("TMPDIR="+temporary, "REPRISE_CONFIG=reprise.yaml"), temporary
}

var serverFolder = regexp.MustCompile(`/tmp/reprise-pg-\d+`)

// expectNothingLeft finds the server by the folder that the output names.
func expectNothingLeft(t *testing.T, output, temporary string) {
	t.Helper()
	folder := serverFolder.FindString(output)
	if _, err := os.Stat(folder); folder == "" || !os.IsNotExist(err) {
		t.Errorf("the server's folder %q is still there (%v), after:\n%s", folder, err, output)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func TestDemoRecoversWithNoSecondCharge(t *testing.T) {
	cli, temporary := demoCLI(t)
	result := cli.Must("demo").Says("converged", "replayable", "to-fix", "to-arbitrate", "(waiting)", "$ reprise replay", "intact", "shipped 184 parcels")
	if want := "68 charges from the outage, 124 new ones, 0 second charges.\n"; !strings.HasSuffix(result.Stdout, want) {
		t.Errorf("want the last words %q from %s", want, result)
	}
	for line := range strings.Lines(result.Stdout) {
		if len([]rune(line)) > 101 {
			t.Errorf("wider than 100 columns: %s", line)
		}
	}
	expectNothingLeft(t, result.Stdout, temporary)
}

func TestDemoInJSON(t *testing.T) {
	cli, _ := demoCLI(t)
	result := cli.Must("demo", "--json")
	summary := result.Summary()
	first := result.Lines("step")[0]
	if summary.Text("second_charges") != "0" || summary.Text("charges") != "192" || first.Text("result.counts.replayable") != "124" {
		t.Errorf("want 124 replayable, then 192 charges and no second one, from %s", result)
	}
}

func TestDemoShellTakesPipedCommands(t *testing.T) {
	cli, temporary := demoCLI(t)
	cli.Stdin = `cd /; echo "$DATABASE_URL"
		reprise show pay-1002
		reprise replay --limit 3 --reason practice --yes
		false`
	result := cli.Must("demo", "--shell").Says("web desk: http://127.0.0.1:", "CMD-1002", "3 new ones, 0 second charges")
	expectNothingLeft(t, result.Stdout, temporary)
}

func TestDemoTidiesUpWhenInterrupted(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			cli, temporary := demoCLI(t)
			// The shell stops itself from ending, so the signal cannot come too late.
			cli.Stdin = `echo "$DATABASE_URL"; echo "shell $$ is ready"; exec sleep 600`
			demo := cli.Start("demo", "--shell")
			demo.WaitFor("is ready")
			demo.Signal(signal)
			result := demo.Wait().Expect(130)
			expectNothingLeft(t, result.Stdout, temporary)
			shell, _ := strconv.Atoi(regexp.MustCompile(`shell (\d+)`).FindStringSubmatch(result.Stdout)[1])
			if syscall.Kill(shell, 0) == nil {
				t.Errorf("the shell, process %d, is still running", shell)
			}
		})
	}
}
