package desk

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/testkit/clitest"
)

func TestTheDemoIsSettledOnASmallScreen(t *testing.T) {
	t.Parallel()
	term := clitest.New(t, "").SmallTerminal("demo", "--shell").Expect("(reprise demo) $")
	typed := 0
	// start gives each command a prompt of its own to end with.
	start := func(command string) (prompt string) {
		typed++
		term.Type(fmt.Sprintf("PS1=ready-$((%d)); %s\r", typed, command))
		return fmt.Sprint("ready-", typed)
	}
	run := func(command string, shown ...string) { term.Shows(append(shown, start(command))...) }

	run("reprise preview", "200 open dossiers", "total 200 9,830.10 EUR", "reprise reconcile --flow payments")
	run("reprise show Customer1082@example.com", "pay-1082 · payments · to-arbitrate · effect-reversed",
		"75.00 EUR (succeeded)", "reprise arbitrate pay-1082")
	run("reprise reconcile -y", "60 closed as done, 124 marked failed_retryable", "140 dossiers remain open")

	prompt := start("reprise arbitrate")
	for _, group := range []struct {
		code, letter, reason string
		count                int
	}{
		{"effect-reversed", "c", "support refunded it", 2},
		{"indeterminate-error", "d", "Stripe confirms it", 2},
		{"provider-refused", "a", "customer was told", 6},
	} {
		for n := 1; n <= group.count; n++ {
			term.Shows(fmt.Sprintf("%s · %d of %d", group.code, n, group.count), "LOCAL", "@example.com", "q quit").Type(group.letter)
			if group.code == "effect-reversed" {
				term.Shows("> re_sim").Type(enter)
			}
			if n == 1 {
				answer(term.Shows("Your reason"), group.reason)
			} else {
				term.Shows("> " + group.reason).Type(enter)
			}
			term.Shows("y records it").Type("y")
		}
	}
	term.Shows("10 decisions recorded", "abandon 6 229.20 EUR", "compensated 2 99.50 EUR", "absent 2 44.80 EUR", "reprise replay", prompt)

	run("reprise replay --limit 200 --reason over -y", "126 succeeded", "6 dossiers remain open: 6 waiting")
	run("reprise preview", "6 open dossiers", "(waiting) provider-pending 6 397.60 EUR")
	for line := range strings.Lines(term.Text()) {
		// What comes before a carriage return is drawn over.
		line = strings.TrimRight(line, "\r\n")
		line = line[strings.LastIndex(line, "\r")+1:]
		if len([]rune(line)) > 80 && !strings.Contains(line, "PS1=") {
			t.Errorf("the terminal had to break this line: %s", line)
		}
	}
	term.Type("exit\r").Expect("68 charges from the outage, 126 new ones, 0 second charges").Exit(0)
}
