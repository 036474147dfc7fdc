package desk

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/shell"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

var printedCommand = regexp.MustCompile(`(?m)^ {4,}(reprise .*)$`)

// steps returns the commands that explain prints under a heading and that match choice, filled in as a reader would.
func steps(cli clitest.CLI, page, heading, choice string, values ...string) (commands []string) {
	cli.T.Helper()
	_, section, _ := strings.Cut(cli.Must("explain", page).Stdout, "\n"+heading+"\n")
	section, _, _ = strings.Cut(section, "\n\n")
	for _, match := range printedCommand.FindAllStringSubmatch(section, -1) {
		if regexp.MustCompile(choice).MatchString(match[1]) {
			commands = append(commands, strings.NewReplacer(values...).Replace(match[1]))
		}
	}
	if len(commands) == 0 {
		cli.T.Fatalf("%s has no command like %q under %s", page, choice, heading)
	}
	return commands
}

func TestTheRunbooksAloneSettleTheDemo(t *testing.T) {
	t.Parallel()
	cli := clitest.New(t, "")
	term := cli.Terminal("demo", "--shell").Expect("reprise explain provider-outage", "(reprise demo) $")
	typed := 0
	run := func(commands ...string) {
		for _, command := range commands {
			typed++
			term.Type(fmt.Sprintf("%s; echo \"step $((%d)) gave $?.\"\r", command, typed))
			if regexp.MustCompile(`^reprise (reconcile|replay|arbitrate)`).MatchString(command) && !strings.Contains(command, "--dry-run") {
				term.Expect("enter submit").Type("y")
			}
			term.Expect(fmt.Sprintf("step %d gave ", typed), "(reprise demo) $")
			want(t, command, strings.Contains(term.Text(), fmt.Sprintf("step %d gave 0.", typed)), true)
		}
	}
	first := func() (line gjson.Result, waiting int) {
		run("reprise preview --json > open.json")
		lines, err := os.ReadFile(filepath.Join(cli.Dir, "open.json"))
		want(t, "reading the preview", err, nil)
		return gjson.GetBytes(lines, `..#(waiting==false)`), len(gjson.GetBytes(lines, `..#(waiting==true)#`).Array())
	}

	run(steps(cli, "provider-outage", "Diagnosis", "")...)
	run(steps(cli, "provider-outage", "Mitigation", "")...)
	// Where a page offers a choice, this is the one that fits what the shell's greeting says.
	choices := map[string]string{"provider-refused": "abandon", "effect-reversed": "compensated"}
	var met []string
	for next, _ := first(); next.Exists(); next, _ = first() {
		key := next.Get("key").String()
		code := next.Get("code").String()
		want(t, key+" is still open after its runbook", slices.Contains(met, key), false)
		met = append(met, key)
		values := []string{"KEY", key}
		if refund := regexp.MustCompile(next.Get("reference").String() + ` \((re_\w+)\)`).FindStringSubmatch(term.Text()); refund != nil {
			values = append(values, "REFUND_ID", refund[1])
		}
		run(steps(cli, code, "Diagnosis", "", values...)...)
		run(steps(cli, code, "Mitigation", choices[code], values...)...)
	}
	_, waiting := first()
	want(t, "waiting", waiting, 6)
	run(steps(cli, "provider-outage", "Verify", "")...)
	term.Type("exit\r").Expect("68 charges from the outage, 126 new ones, 0 second charges").Exit(0)
}

// Each case puts order 1 into a code, and types what that code's page says.
func TestMitigationsCloseTheirDossier(t *testing.T) {
	order := shoptest.Order(1)
	charge := func(d desk) string { return d.Charged(order, simulator.Paid) }
	twice := func(d desk) string { charge(d); return charge(d) }
	overpaid := func(d desk) string {
		return d.Charged(shop.Order{Reference: order.Reference, Amount: 1500, Currency: "EUR"}, simulator.Paid)
	}
	sql := func(statement string) func(desk) string { return func(d desk) string { d.Exec(statement); return "" } }
	for _, c := range []struct {
		code, choice string
		settings     shop.Settings
		left         shop.Leftover
		stage        func(desk) (effect string)
		byHand       string // what the page asks for in words
		effects      int
	}{
		{code: "undecodable", stage: sql(`UPDATE messenger_messages SET body = 'O:1:'`), left: shop.Leftover{NoIntention: true}},
		{code: "invalid-record", stage: sql(`UPDATE idempotency_keys SET status = 'odd'`)},
		{code: "parameter-collision", choice: "replace", stage: sql(`UPDATE idempotency_keys SET amount_cents = 5`)},
		{code: "duplicate-effect", stage: twice, effects: 2},
		{code: "amount-mismatch", choice: "compensated", stage: overpaid, effects: 1},
		{code: "state-conflict", left: shop.Leftover{State: dossier.FailedFinal}, stage: charge, effects: 1},
		{code: "shared-reference", choice: "produced|reconcile", left: shop.Leftover{Age: shop.DefaultAge / 2}, effects: 1, stage: charge},
		{code: "orphan-effect", choice: "reconcile", left: shop.Leftover{NoIntention: true}, stage: charge, effects: 1,
			byHand: `INSERT INTO idempotency_keys SELECT 'pay-1', 'unknown', 'CMD-1', 1000, 'EUR', NULL, '', created_at, created_at FROM messenger_messages`},
		{code: "partly-handled", choice: "resume|replay", left: shop.Leftover{State: dossier.Succeeded}, effects: 1, stage: func(d desk) string {
			d.Exec(`UPDATE idempotency_keys SET created_at = created_at - interval '1 minute', updated_at = updated_at - interval '1 minute'`)
			return charge(d)
		}},
		{code: "effect-confirmed", stage: charge, effects: 1},
		{code: "already-succeeded", settings: blind, left: shop.Leftover{State: dossier.Succeeded}},
		{code: "final-error", choice: "abandon", left: shop.Leftover{State: dossier.FailedFinal}},
		{code: "unverifiable", choice: "absent|replay", settings: blind, effects: 1},
		{code: "unverifiable", choice: "produced|reconcile", settings: blind, stage: func(desk) string { return "pay_seen" }},
		{code: "no-command", left: shop.Leftover{NoMessage: true}},
		{code: "key-protected", settings: shop.Settings{Provider: "http", Via: "http"}, left: shop.Leftover{Age: shop.DefaultAge / 10}, effects: 1},
		{code: "effect-absent", effects: 1},
	} {
		t.Run(c.code, func(t *testing.T) {
			d := open(t, c.settings, 0)
			effect := ""
			c.left.Order = order
			d.Seed(c.left)
			if c.stage != nil {
				effect = c.stage(d)
			}
			line := d.Must("preview", "--json").Lines("dossier")[0]
			want(t, "code", line.Text("code"), c.code)
			values := []string{"NEW_KEY", "pay-2", "KEY", line.Text("key") + line.Text("row"), "EFFECT_ID", effect, "REFUND_ID", "re_1"}
			follow := func(commands []string, more ...string) {
				for _, command := range commands {
					args, err := shell.Fields(command, nil)
					d.Check(err)
					d.Must(append(args[1:], more...)...)
				}
			}
			follow(steps(d.CLI, c.code, "Diagnosis", "", values...))
			if c.byHand != "" {
				d.Exec(c.byHand)
			}
			follow(steps(d.CLI, c.code, "Mitigation", c.choice, values...), "--yes")
			if left := d.Must("preview", "--json"); len(left.Lines("dossier")) > 0 {
				t.Errorf("still open: %s", left)
			}
			want(t, "effects", d.Sim.Effects(order.Reference), c.effects)
		})
	}
}
