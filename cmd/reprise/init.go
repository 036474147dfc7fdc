package main

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/setup/draft"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/term"
	"github.com/reprise/reprise/internal/wire"
)

type initOptions struct {
	database, table, recipe string
	schema                  bool
	preset, recipeFile      string
	baseURL                 string
	// pairs holds each --answer.
	pairs []string
	// answers holds the flags that answer a question, by its name.
	answers map[string]*string
}

func (c *cli) initCommand() *cobra.Command {
	o := initOptions{answers: map[string]*string{}}
	cmd := &cobra.Command{
		Use: "init", GroupID: groupSetUp, Args: cobra.NoArgs,
		Short: "Write a configuration from what the database holds",
		Long: `Find the failure queue, its messages and the idempotency table, and write a commented configuration
where --config says. It knows some applications by their tables. It only reads the database, and contacts
no provider unless you say --reference compare.

On a terminal it asks for what it cannot see. Otherwise, or with --json, it marks those values
` + config.Gap + `. It overwrites no file, writes no secret, and guesses no setting that permits a send.`,
		Example: `  reprise init --database postgres://reprise@db.internal/shop
  reprise init --provider stripe --account acct_123 --reference metadata.order --timezone UTC
  reprise init --table refunds --config refunds.yaml
  reprise init --preset-source paypal
  reprise init --schema`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.schema {
				return c.printSchema()
			}
			if cmd.Flags().Changed("preset-source") {
				return c.printPreset(o.preset)
			}
			if cmd.Flags().Changed("recipe-file") {
				return c.printRecipeFile(o.recipeFile)
			}
			return c.draft(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.database, "database", "", "the application's database, as a postgres:// or mysql:// `URL` (default $DATABASE_URL)")
	flags.StringVar(&o.table, "table", "", "the `table` of idempotency records, or none (default: the likeliest)")
	o.answers["provider"] = flags.String("provider", "",
		"the provider's `type`: "+strings.Join(adapterChoices(), ", ")+", or a preset such as paypal")
	o.answers["account"] = flags.String("account", "", "the `id` of the account at the provider")
	o.answers["reference"] = flags.String("reference", "",
		"the `place` where a payment carries its reference, such as metadata.order, or compare to find it at Stripe")
	o.answers["timezone"] = flags.String("timezone", "", "the `zone` of dates that carry none, such as Europe/Paris")
	flags.StringVar(&o.baseURL, "base-url", "", "the `address` of a simulator that stands in for Stripe or Mollie")
	flags.StringArrayVar(&o.pairs, "answer", nil, "answer any other question, as `name=value`, such as change=yes")
	flags.StringVar(&o.recipe, "recipe", "",
		"the application's `name`, or none to go by the tables alone (default: the one that fits)")
	flags.StringVar(&o.recipeFile, "recipe-file", "", "print this `file` of a recipe, and do nothing else")
	flags.BoolVar(&o.schema, "schema", false, "print the configuration's JSON Schema, for an editor, and do nothing else")
	flags.StringVar(&o.preset, "preset-source", "", "print the preset of this `type`, and do nothing else")
	cmd.MarkFlagsMutuallyExclusive("schema", "database", "preset-source", "recipe-file")
	cmd.MarkFlagsMutuallyExclusive("table", "recipe")
	_ = cmd.RegisterFlagCompletionFunc("preset-source",
		cobra.FixedCompletions(presetNames(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("provider", cobra.FixedCompletions(providerChoices(), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (c *cli) draft(ctx context.Context, o initOptions) error {
	path := c.configPath()
	url := strings.TrimSpace(cmp.Or(o.database, os.Getenv("DATABASE_URL")))
	switch _, err := os.Lstat(path); {
	case err == nil:
		return usagef("%s exists, and init overwrites nothing; remove it, or name another file with --config", path)
	case url == "":
		return usageError("name the application's database with --database URL, or export DATABASE_URL")
	}
	unused := map[string]bool{}
	for _, pair := range o.pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return usageError("write --answer as name=value, such as change=yes")
		}
		o.answers[name] = &value
		unused[name] = true
	}
	if provider := *o.answers["provider"]; provider != "" && !slices.Contains(providerChoices(), provider) {
		return usageError(config.UnknownName("--provider", provider, providerChoices()))
	}
	db, err := sqldb.Open(url)
	if err != nil {
		return usageError(err.Error())
	}
	defer db.Close()
	chosen := draft.Choices{Table: o.table, Recipe: o.recipe, Provider: *o.answers["provider"], BaseURL: o.baseURL}
	survey, err := draft.Inspect(ctx, db.ReadOnly(), wire.BuiltIn(), chosen)
	if err != nil {
		return err
	}
	for _, line := range survey.Seen() {
		c.out.Warn(line)
	}
	drafted, writeErr := survey.Write(ctx, url, func(q draft.Question) (answer string) {
		delete(unused, q.Name)
		if err == nil {
			answer, err = c.answer(ctx, q, o.answers[q.Name])
		}
		return answer
	})
	err = cmp.Or(err, writeErr)
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		c.out.Warn("No question is called " + report.Safe(name) + " here, so its --answer was not used.")
	}
	if err == nil {
		err = writeNew(path, drafted.Text)
	}
	if err == nil {
		c.out.Drafted(path, survey.Seen(), drafted)
	}
	return err
}

// answer takes a flag, else the only option, else what a person says.
func (c *cli) answer(ctx context.Context, q draft.Question, flag *string) (string, error) {
	switch {
	case flag != nil && *flag != "":
		if q.Check != nil {
			if err := q.Check(*flag); err != nil {
				return "", usagef("--%s: %v", q.Name, err)
			}
		}
		// The provider is checked beforehand, and may be another than the one that the tables suggest.
		if len(q.Options) > 0 && q.Name != "provider" && !slices.Contains(q.Options, *flag) {
			return "", usageError(config.UnknownName("answer to "+q.Name, *flag, q.Options))
		}
		return *flag, nil
	case len(q.Options) == 1:
		return q.Options[0], nil
	case c.out.JSON || !term.Interactive():
		return "", nil
	}
	return c.out.AskSetting(ctx, q)
}

func writeNew(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func providerChoices() []string { return draft.ProviderChoices(wire.BuiltIn()) }

func presetNames() []string {
	var names []string
	for _, kind := range wire.BuiltIn().Providers {
		if kind.Preset != "" {
			names = append(names, kind.Name)
		}
	}
	return names
}

// adapterChoices leaves out the presets, so that a new one changes no help text.
func adapterChoices() []string {
	return slices.DeleteFunc(providerChoices(), func(name string) bool { return slices.Contains(presetNames(), name) })
}
