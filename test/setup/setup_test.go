// Package setup tests init and doctor on the real binary.
package setup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/testkit/clitest"
)

// newcomer is a user with no configuration, and with none of the variables that init looks for.
func newcomer(t *testing.T) clitest.CLI {
	return clitest.New(t, "").With("DATABASE_URL=", "STRIPE_API_KEY=", "MOLLIE_API_KEY=", "APP_KEY=")
}

// stripeAnswers leave init nothing to ask about a Stripe flow.
var stripeAnswers = []string{"--provider", "stripe", "--account", simulator.Account, "--reference", "metadata.order", "--timezone", "UTC"}

func written(cli clitest.CLI) string {
	cli.T.Helper()
	text, err := os.ReadFile(filepath.Join(cli.Dir, "reprise.yaml"))
	if err != nil {
		cli.T.Fatal(err)
	}
	return string(text)
}

// edit replaces each old text, which must be there, by the one after it.
func edit(cli clitest.CLI, pairs ...string) {
	cli.T.Helper()
	text := written(cli)
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			cli.T.Fatalf("no %q in:\n%s", pairs[i], text)
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	cli.Configure(text)
}

// simulate points a drafted Stripe provider at the simulator.
func simulate(cli clitest.CLI, url string) {
	cli.T.Helper()
	edit(cli, "    type: stripe\n", "    type: stripe\n    base_url: "+url+"\n")
}

// settings is the file without its comments and indentation.
func settings(cli clitest.CLI) string {
	cli.T.Helper()
	var kept strings.Builder
	for line := range strings.Lines(written(cli)) {
		line = strings.TrimLeft(line, " ")
		if !strings.HasPrefix(line, "#") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func holds(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("%q is in:\n%s", word, text)
		}
	}
}

// checkup is one run of doctor.
type checkup struct {
	t *testing.T
	clitest.Result
}

// examine also holds every finding to the rule that it comes with its fix.
func examine(t *testing.T, cli clitest.CLI, code int) checkup {
	t.Helper()
	result := cli.Run("doctor", "--json").Expect(code)
	for _, line := range result.Lines("finding") {
		if level := line.Text("level"); (level == "warning" || level == "failure") && line.Text("fix") == "" {
			t.Errorf("no fix in %s", line.Raw)
		}
	}
	if failures := result.Summary().Get("counts.failure").Int(); (failures > 0) != (code == 5) {
		t.Errorf("%d failures, and %s", failures, result)
	}
	return checkup{t, result}
}

// finds returns a finding of this check and level whose message or fix holds each of texts.
func (c checkup) finds(check, level string, texts ...string) clitest.Line {
	c.t.Helper()
	for _, line := range c.Lines("finding") {
		fits := line.Text("check") == check && line.Text("level") == level
		for _, text := range texts {
			fits = fits && strings.Contains(line.Text("message")+" "+line.Text("fix"), text)
		}
		if fits {
			return line
		}
	}
	c.t.Fatalf("no %s of %s with %q in %s", level, check, texts, c.Result)
	return clitest.Line{}
}

// passes wants each check to have run, and to have found nothing wrong.
func (c checkup) passes(checks ...string) {
	c.t.Helper()
	for _, check := range checks {
		c.finds(check, "ok")
		for _, line := range c.Lines("finding") {
			if line.Text("check") == check && line.Text("level") != "ok" {
				c.t.Errorf("want no %s", line.Raw)
			}
		}
	}
}

func advice(finding clitest.Line) []string {
	var statements []string
	for _, statement := range finding.Get("sql").Array() {
		statements = append(statements, statement.String())
	}
	return statements
}
