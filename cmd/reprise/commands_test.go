package main

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/syntax"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/reconcile"
)

// placeholder matches a word that stands for the reader's own value.
var placeholder = regexp.MustCompile(`^[A-Z_]+$|…|\$`)

// calls returns the arguments of each reprise command in a shell script.
func calls(script string) (all [][]string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok {
			return true
		}
		var args []string
		for _, word := range call.Args {
			args = append(args, strings.Trim(script[word.Pos().Offset():word.End().Offset()], `"'`))
		}
		if len(args) > 2 && args[0] == "go" && args[1] == "run" {
			args = args[2:]
		}
		if len(args) > 0 && path.Base(args[0]) == "reprise" {
			all = append(all, args[1:])
		}
		return true
	})
	return all, nil
}

// parses puts a command line to the real tree. Prose may name a command without all that it needs; whole says that this is no such mention.
func parses(args []string, whole bool) error {
	cmd, rest, err := pristine().Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	if err := cmd.ParseFlags(rest); err != nil {
		if _, bare := errors.AsType[*pflag.ValueRequiredError](err); bare && !whole {
			return nil
		}
		return err
	}
	flags := cmd.Flags()
	if flags.Changed("help") || (!whole && flags.NArg() == 0) {
		return values(cmd)
	}
	if err := cmp.Or(cmd.ValidateArgs(flags.Args()), values(cmd)); err != nil || !whole {
		return err
	}
	walks := cmd.Name() == "arbitrate" && !flags.Changed("decision")
	if reason := flags.Lookup("reason"); reason != nil && strings.Contains(reason.Usage, "(required)") && !reason.Changed && !flags.Changed("dry-run") && !walks {
		return errors.New("it needs --reason")
	}
	return cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

// values checks the words that come from a closed list.
func values(cmd *cobra.Command) (err error) {
	known := map[string][]string{"code": words(codes()), "class": words(dossier.Classes), "decision": words(reconcile.Rulings)}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		for value := range strings.SplitSeq(strings.Trim(flag.Value.String(), "[]"), ",") {
			switch {
			case placeholder.MatchString(value):
			case known[flag.Name] != nil:
				_, unknown := oneOf(flag.Name, []string{value}, known[flag.Name])
				err = cmp.Or(err, unknown)
			case flag.Name == "since" || flag.Name == "until":
				_, _, unread := parseMoment(flag.Name, value, &config.Config{})
				err = cmp.Or(err, unread)
			}
		}
	})
	if name := cmd.Flags().Arg(0); cmd.Name() == "explain" && name != "" && !placeholder.MatchString(name) {
		_, err = findRunbook(name)
	}
	return err
}

// typedLine is a command in a block of output, a transcript or a service file.
var typedLine = regexp.MustCompile(`(?m)^\s*(?:\$ |ExecStart=\S*)?(reprise (?:[a-z]|--)(?:.*\\\n)*.*)$`)

// faults checks every command of a page, and counts them.
func faults(markdown string) (found []string, checked int) {
	check := func(script string, whole bool) {
		all, err := calls(script)
		if err != nil {
			found = append(found, fmt.Sprintf("%q is not shell: %v", script, err))
		}
		for _, args := range all {
			checked++
			if parses(args, whole) != nil {
				found = append(found, fmt.Sprintf("reprise %s: %s", strings.Join(args, " "), oneLine(parses(args, whole).Error())))
			}
		}
	}
	page := parsePage(markdown)
	for _, span := range page.spans {
		if strings.HasPrefix(span, "reprise ") {
			check(span, false)
		}
	}
	for _, b := range page.blocks {
		if slices.Contains([]string{"sh", "bash", "shell"}, b.language) && !strings.HasPrefix(b.text, "$ ") {
			check(b.text, true)
			continue
		}
		for _, match := range typedLine.FindAllStringSubmatch(b.text, -1) {
			check(match[1], true)
		}
	}
	return found, checked
}

func TestEachCommandInTheDocsParses(t *testing.T) {
	total := 0
	for _, name := range manual(t) {
		found, checked := faults(read(t, name))
		for _, fault := range found {
			t.Errorf("%s: %s", name, fault)
		}
		total += checked
	}
	t.Logf("%d commands", total)
}

func TestAWrongCommandInTheDocsIsFound(t *testing.T) {
	for _, markdown := range []string{
		"`reprise prevue`", "`reprise audit lst`", "`reprise preview --forse`", "`reprise explain no-such-code`",
		"| a |\n|---|\n| `reprise preview --code effect-absent,typo` |", "`reprise preview --since yesterday`",
		"```sh\nreprise show\n```", "```sh\nreprise replay --limit ten --reason r\n```", "```sh\nreprise halt\n```",
		"```sh\nA=1 go run ./cmd/reprise runs 1 \\\n  2 | jq .\n```", "```console\n$ reprise reconcile now\nreconcile · run 1\n```",
	} {
		if found, _ := faults(markdown); len(found) != 1 {
			t.Errorf("%q: got %q, want one fault", markdown, found)
		}
	}
}

func TestEachHelpHasExamplesThatParse(t *testing.T) {
	for _, cmd := range commandsOf(pristine()) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) || !strings.Contains(cmd.UsageString(), "Examples:\n  ") {
			t.Errorf("%s --help has no example of it", cmd.CommandPath())
		}
		found, _ := faults("```sh\n" + cmd.Example + "\n```")
		for _, fault := range found {
			t.Errorf("%s --help: %s", cmd.CommandPath(), fault)
		}
	}
}
