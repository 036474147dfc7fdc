package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/reprise/reprise/internal/term"
)

func (c *cli) docsCommand() *cobra.Command {
	var markdown, configuration, man string
	cmd := &cobra.Command{
		Use: "docs", Hidden: true, Args: cobra.NoArgs,
		Short: "Write the reference pages or the man pages",
		Long: `The CLI reference and the man pages come from --help. The tables of configuration keys
come from the JSON Schema. Man pages take their date from SOURCE_DATE_EPOCH, if it is set.`,
		Example: `  reprise docs --markdown docs/cli.md
  reprise docs --man dist/man`,
		RunE: func(*cobra.Command, []string) error {
			if markdown != "" {
				if err := os.WriteFile(markdown, []byte(reference(pristine())), 0o666); err != nil {
					return err
				}
			}
			if configuration != "" {
				if err := rewriteKeyTables(configuration); err != nil {
					return err
				}
			}
			if man != "" {
				return writeMan(pristine(), man)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&markdown, "markdown", "", "write the reference to this `file`")
	cmd.Flags().StringVar(&configuration, "keys", "", "rewrite the tables of configuration keys in this `file`")
	cmd.Flags().StringVar(&man, "man", "", "write a man page per command into this `folder`")
	cmd.MarkFlagsOneRequired("markdown", "keys", "man")
	return cmd
}

// pristine is a command tree that no command line has touched.
func pristine() *cobra.Command { return (&cli{out: term.New()}).root() }

func writeMan(root *cobra.Command, folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	root.DisableAutoGenTag = true
	for _, cmd := range commandsOf(root) {
		// The text is read as Markdown, which keeps a list's lines apart only if they are indented by four.
		cmd.Long = strings.ReplaceAll(cmd.Long, "\n  ", "\n    ")
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { _, flag.Usage = pflag.UnquoteUsage(flag) })
	}
	return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "reprise " + root.Version, Manual: "reprise manual"}, folder)
}

// reference is docs/cli.md. Cobra's own generator would write a file per command, each repeating the common flags.
func reference(root *cobra.Command) string {
	commands := slices.DeleteFunc(commandsOf(root), func(cmd *cobra.Command) bool {
		return !cmd.IsAvailableCommand() || (cmd.HasParent() && cmd.Parent().Name() == "completion")
	})
	shared := sharedFlags(commands)
	var page strings.Builder
	page.WriteString("<!-- Generated from --help: go run ./cmd/reprise docs --markdown docs/cli.md -->\n\n")
	page.WriteString("# CLI reference\n\n| Command | Job |\n|---|---|\n")
	for _, cmd := range commands[1:] {
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", cmd.CommandPath(), strings.ReplaceAll(cmd.CommandPath(), " ", "-"), cmd.Short)
	}
	for _, cmd := range commands {
		fmt.Fprintf(&page, "\n## %s\n\n", cmd.CommandPath())
		if _, arguments, found := strings.Cut(cmd.Use, " "); found {
			fmt.Fprintf(&page, "Arguments: `%s`\n\n", arguments)
		}
		for paragraph := range strings.SplitSeq(cmp.Or(cmd.Long, cmd.Short+"."), "\n\n") {
			if strings.Contains("\n"+paragraph, "\n  ") {
				paragraph = "```text\n" + paragraph + "\n```"
			}
			page.WriteString(paragraph + "\n\n")
		}
		fmt.Fprintf(&page, "```sh%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
		page.WriteString(flagsOf(cmd, shared))
	}
	return page.String()
}

// flagRow is one flag in a table of the reference.
type flagRow struct{ name, withValue, usage string }

func flagRows(cmd *cobra.Command) []flagRow {
	var rows []flagRow
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		kind, usage := pflag.UnquoteUsage(flag)
		withValue := strings.TrimSpace("--" + flag.Name + " " + strings.ToUpper(kind))
		if flag.Shorthand != "" {
			withValue = "-" + flag.Shorthand + ", " + withValue
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
			usage += " (default " + flag.DefValue + ")"
		}
		if !flag.Hidden {
			rows = append(rows, flagRow{name: "--" + flag.Name, withValue: withValue, usage: usage})
		}
	})
	return rows
}

// sharedFlags lists the flags that mean the same in several commands, so that the reference describes them once.
// Where one name has several meanings, the commonest is the shared one.
func sharedFlags(commands []*cobra.Command) []flagRow {
	const fewestCommands = 3
	uses := map[flagRow]int{}
	commonest := map[string]flagRow{}
	for _, cmd := range commands {
		for _, row := range flagRows(cmd) {
			uses[row]++
			if uses[row] >= fewestCommands && uses[row] > uses[commonest[row.name]] {
				commonest[row.name] = row
			}
		}
	}
	return slices.SortedFunc(maps.Values(commonest), func(a, b flagRow) int { return cmp.Compare(a.name, b.name) })
}

// flagsOf describes a command's own flags, and only names the shared ones.
func flagsOf(cmd *cobra.Command, shared []flagRow) string {
	var own []flagRow
	var names []string
	for _, row := range flagRows(cmd) {
		if slices.Contains(shared, row) {
			names = append(names, "`"+row.name+"`")
		} else {
			own = append(own, row)
		}
	}
	if !cmd.HasParent() {
		return flagTable("Flag of every command", own) +
			"\n### Shared flags\n\nSeveral commands take these flags. Each command below says which.\n" +
			flagTable("Flag", shared)
	}
	if len(names) == 0 {
		return flagTable("Flag", own)
	}
	return flagTable("Flag", own) + "\n[Shared flags](#shared-flags): " + strings.Join(names, ", ") + ".\n"
}

func flagTable(title string, rows []flagRow) string {
	if len(rows) == 0 {
		return ""
	}
	var table strings.Builder
	fmt.Fprintf(&table, "\n| %s | Meaning |\n|---|---|\n", title)
	for _, row := range rows {
		fmt.Fprintf(&table, "| `%s` | %s |\n", row.withValue, strings.ReplaceAll(row.usage, "|", `\|`))
	}
	return table.String()
}
