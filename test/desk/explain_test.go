package desk

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise/reprise/docs/runbooks"
	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

func TestExplainNeedsNoConfiguration(t *testing.T) {
	t.Parallel()
	cli := clitest.New(t, "not: [a configuration")
	list := cli.Must("explain")
	markup := regexp.MustCompile("\\*\\*|```|\\]\\(|(?m:^#)|\x00")
	for _, page := range runbooks.All() {
		list.Says("  " + page.Name + "  ")
		for line := range strings.Lines(cli.Must("explain", page.Name).Says(page.Title).Stdout) {
			// A command is never folded.
			if markup.MatchString(line) || (len([]rune(line)) > 81 && !strings.Contains(line, "reprise ")) {
				t.Errorf("%s is hard to read in a terminal: %q", page.Name, line)
			}
		}
	}
	cli.Must("explain", "Duplicate_Effect").Says("more than once", "See also\n    reprise explain double-charge")
	cli.Run("explain", "duplicat-efect").Expect(2).Says("did you mean duplicate-effect?")
	cli.Run("explain", "refused").Expect(2).Says("did you mean provider-refused?")
	cli.Run("explain", "../../go.mod").Expect(2).Says(`"reprise explain" lists them`)
	want(t, "pages in JSON", int(cli.Must("explain", "--json").Summary().Get("runbooks").Int()), len(runbooks.All()))
	want(t, "kind", cli.Must("explain", "blocked", "--json").Lines("runbook")[0].Text("kind"), "code")
}

func TestCompletion(t *testing.T) {
	d := open(t, shop.Settings{}, 0)
	// The last line tells the shell whether to offer files (0), files of one type (8) or none (4).
	for typed, offered := range map[string]string{
		"rec": "reconcile\t|:4", "explain ": "duplicate-effect\thappened more than once|provider-outage|:4", "explain blocked ": ":4",
		"preview --flow ": "payments|:4", "replay --code ": "effect-absent|:4", "arbitrate --decision ": "abandon|:4",
		"preview --ht": "--html", "preview --html ": ":0", "replay --plan ": ":0", "show --config ": ":0", "approve ": "json|:8", "halt --reason ": ":4",
	} {
		d.Must(append([]string{"__complete"}, strings.Split(typed, " ")...)...).Says(strings.Split(offered, "|")...)
	}
	bash := exec.Command("bash", "-n")
	bash.Stdin = strings.NewReader(d.Must("completion", "bash").Says("__start_reprise").Stdout)
	d.Check(bash.Run())
}
