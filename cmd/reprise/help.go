package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var completionExamples = map[string]string{
	"bash":       "  source <(reprise completion bash)",
	"zsh":        "  source <(reprise completion zsh)",
	"fish":       "  reprise completion fish > ~/.config/fish/completions/reprise.fish",
	"powershell": "  reprise completion powershell > reprise.ps1",
}

// finishHelp gives the commands that cobra adds their examples, folds flags to 100 columns, and
// has the shell offer file names only where one is wanted.
func finishHelp(root *cobra.Command) {
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 100 "))
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetCompletionCommandGroupID(groupSetUp)
	root.SetHelpCommandGroupID(groupSetUp)
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range commandsOf(root) {
		switch {
		case cmd.Name() == "help":
			cmd.Example = "  reprise help replay"
		case cmd.Name() == "completion":
			cmd.Short = "Print a completion script for bash, zsh, fish or PowerShell"
			cmd.Long = "Complete commands, flags, flows, codes, decisions and runbooks. Each shell's --help says how to install it."
			cmd.Example = completionExamples["bash"] + "\n" + completionExamples["fish"]
		case cmd.HasParent() && cmd.Parent().Name() == "completion":
			cmd.Example = completionExamples[cmd.Name()]
		}
		for _, flags := range []*pflag.FlagSet{cmd.Flags(), cmd.PersistentFlags()} {
			flags.VisitAll(func(flag *pflag.Flag) {
				switch kind, _ := pflag.UnquoteUsage(flag); kind {
				case "file":
					_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault))
				case "folder":
					_ = cobra.MarkFlagDirname(flags, flag.Name)
				}
			})
		}
	}
}

// commandsOf lists a command and all below it.
func commandsOf(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		all = append(all, commandsOf(child)...)
	}
	return all
}
