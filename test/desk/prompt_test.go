package desk

import (
	"regexp"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

// A query is what stalls a command on a terminal that does not answer, so its absence is what is checked.
func TestHelpAsksTheTerminalNothing(t *testing.T) {
	term := clitest.New(t, "").Terminal("--help")
	term.Expect("Usage:").Exit(0)
	if strings.Contains(term.Raw(), "\x1b") {
		t.Errorf("it wrote an escape sequence: %q", term.Raw())
	}
}

func TestReplayShowsTheStakesAndDefaultsToNo(t *testing.T) {
	d := open(t, shop.Settings{}, 3)
	ask := func() *clitest.Terminal {
		return d.Terminal("replay", "--reason", "outage is over").Expect("Replay 3 dossiers, 30.00 EUR?", "Database: test_", "Yes")
	}
	ask().Type("\r").Expect("Nothing was changed").Exit(0)
	ask().Type("\x03").Exit(130)
	want(t, "runs", d.Value(`SELECT count(*) FROM reprise.runs`), "0")

	term := ask().Type("y").Expect("3 succeeded", "0 dossiers remain")
	term.Exit(0)
	want(t, "effects", d.Sim.Effects("CMD-3"), 1)
	if strings.Contains(term.Raw(), "\x1b]11;?") || strings.Contains(term.Raw(), "\x1b[6n") {
		t.Error("it put a query to the terminal")
	}
}

func TestColourFollowsTheTerminalAndNoColor(t *testing.T) {
	d := open(t, shop.Settings{}, 1)
	colour := regexp.MustCompile(`\x1b\[3\dm`)
	for setting, coloured := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false} {
		term := d.With(setting).Terminal("preview")
		term.Exit(0)
		want(t, setting, colour.MatchString(term.Raw()), coloured)
	}
	want(t, "on a pipe", strings.Contains(d.Must("preview").Stdout, "\x1b"), false)
}

func TestTheFirstCtrlCSaysWhatHappensAndTheSecondExits(t *testing.T) {
	d := open(t, shop.Settings{Via: "http"}, 1)
	d.Shop.SetFault(shop.Stall)
	term := d.Terminal("replay", "--yes", "--reason", "outage is over")
	clitest.Eventually(t, "the shop to hold the request", func() bool { return d.Shop.Stalled() == 1 })
	term.Type("\x03").Expect("Stopping", "Ctrl-C again").Type("\x03").Expect("stopped at once").Exit(130)
}

func TestAHaltIsWordedOnce(t *testing.T) {
	d := open(t, shop.Settings{}, 1)
	d.change("halt").Expect(0)
	refused := d.change("replay").Expect(4).Says("sending is halted by operator", "(checked by hand)", "reprise unhalt")
	want(t, "mentions", strings.Count(refused.Stderr, "halted"), 1)
}
