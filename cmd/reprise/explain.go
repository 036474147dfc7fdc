package main

import (
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"

	"github.com/reprise/reprise/docs/runbooks"
)

func (c *cli) explainCommand() *cobra.Command {
	return &cobra.Command{
		Use: "explain [NAME]", GroupID: groupLook, Args: cobra.MaximumNArgs(1),
		Short: "Print the runbook of a code, an alert or an incident",
		Long: `Print what a problem means, who is responsible, what to type and what not to
do. Without a name, list the runbooks. They are inside the program, so you need
no configuration and no network.`,
		Example: `  reprise explain
  reprise explain duplicate-effect
  reprise explain provider-outage`,
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
			if len(args) == 0 {
				for _, page := range runbooks.All() {
					names = append(names, cobra.CompletionWithDesc(page.Name, page.Title))
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				c.out.Runbooks(runbooks.All())
				return nil
			}
			page, err := findRunbook(args[0])
			if err == nil {
				c.out.Runbook(page)
			}
			return err
		},
	}
}

// findRunbook takes a name however it was copied: from a file's name, a metric's label or an alert's title.
func findRunbook(name string) (runbooks.Page, error) {
	plain := strings.NewReplacer(".md", "", "-", "", "_", "", " ", "")
	wanted := plain.Replace(strings.ToLower(name[:min(len(name), 100)]))
	var near []string
	for _, page := range runbooks.All() {
		switch known := plain.Replace(strings.ToLower(page.Name)); {
		case known == wanted:
			return page, nil
		case len(wanted) > 2 && strings.Contains(known, wanted), levenshtein.ComputeDistance(known, wanted) <= 2:
			near = append(near, page.Name)
		}
	}
	if len(near) == 0 {
		return runbooks.Page{}, usagef(`no runbook is named %q; "reprise explain" lists them`, name)
	}
	return runbooks.Page{}, usagef("no runbook is named %q; did you mean %s?", name, strings.Join(near, " or "))
}
