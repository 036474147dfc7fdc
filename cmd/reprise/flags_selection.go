package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/sqldb"
)

// selectionFlags choose dossiers. Keys and scopes are not split at commas, which they may hold.
type selectionFlags struct {
	flows, scopes, keys, classes, codes []string
	errorPattern, since, until          string
	assignee, notePattern               string
}

func (c *cli) addSelection(cmd *cobra.Command, f *selectionFlags) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.flows, "flow", nil, "only this `flow` (repeatable)")
	flags.StringArrayVar(&f.scopes, "scope", nil, "only this `scope` (repeatable)")
	flags.StringArrayVar(&f.keys, "key", nil, "only this idempotency `key` (repeatable)")
	flags.StringSliceVar(&f.classes, "class", nil, "only this `class`: converged, replayable, to-fix or to-arbitrate")
	flags.StringSliceVar(&f.codes, "code", nil, "only this `code`, such as duplicate-effect")
	flags.StringVar(&f.errorPattern, "error", "", "only dossiers with an error that matches this `regex`")
	flags.StringVar(&f.since, "since", "", "last try at or after this `time`: 2h, 7d or a date")
	flags.StringVar(&f.until, "until", "", "last try at or before this `time`")
	flags.StringVar(&f.assignee, "assignee", "", "only dossiers assigned to this `name`, or to nobody")
	flags.StringVar(&f.notePattern, "note", "", "only dossiers with a note that matches this `regex`")
	_ = cmd.RegisterFlagCompletionFunc("class", cobra.FixedCompletions(words(dossier.Classes), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("code", cobra.FixedCompletions(words(codes()), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("flow", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		cfg, err := config.Load(c.configPath())
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return flowNames(cfg), cobra.ShellCompDirectiveNoFileComp
	})
}

func codes() []dossier.Code {
	var all []dossier.Code
	for _, row := range classify.Table() {
		all = append(all, row.Code)
	}
	return all
}

func flowNames(cfg *config.Config) []string {
	var names []string
	for _, flow := range cfg.Flows {
		names = append(names, flow.Name)
	}
	return names
}

func words[T ~string](values []T) []string {
	list := make([]string, len(values))
	for i, value := range values {
		list[i] = string(value)
	}
	return list
}

// oneOf checks each value against a closed list, so that a typo never selects nothing in silence.
func oneOf[T ~string](what string, values []string, known []T) ([]T, error) {
	var checked []T
	for _, value := range values {
		if !slices.Contains(known, T(value)) {
			return nil, usageError(config.UnknownName(what, value, words(known)))
		}
		checked = append(checked, T(value))
	}
	return checked, nil
}

func (f *selectionFlags) parse(cfg *config.Config) (preview.Selection, error) {
	s := preview.Selection{Scopes: f.scopes, Keys: f.keys, Assignee: strings.TrimSpace(f.assignee)}
	var errs [7]error
	s.Flows, errs[0] = oneOf("flow", f.flows, flowNames(cfg))
	s.Classes, errs[1] = oneOf("class", f.classes, dossier.Classes)
	s.Codes, errs[2] = oneOf("code", f.codes, codes())
	s.Since, _, errs[3] = parseMoment("--since", f.since, cfg)
	_, s.Until, errs[4] = parseMoment("--until", f.until, cfg)
	s.Error, errs[5] = parsePattern("--error", f.errorPattern)
	s.Note, errs[6] = parsePattern("--note", f.notePattern)
	if err := cmp.Or(errs[:]...); err != nil {
		return s, err
	}
	if !s.Until.IsZero() && s.Until.Before(s.Since) {
		return s, usageError("--since is later than --until, which selects nothing; swap them")
	}
	return s, nil
}

// parsePattern gives nil for a flag that is not set.
func parsePattern(flag, text string) (*regexp.Regexp, error) {
	if text == "" {
		return nil, nil
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		return nil, usagef("%s: %v; put a backslash before a character that stands for itself", flag, err)
	}
	return pattern, nil
}

// parseMoment reads "2h" as two hours ago, and a date without a zone in the configuration's, else in UTC.
// A whole day has an early and a late reading.
func parseMoment(flag, text string, cfg *config.Config) (early, late time.Time, err error) {
	if text == "" {
		return early, late, nil
	}
	if ago, err := config.ParseDuration(text); err == nil {
		return time.Now().Add(-ago), time.Now().Add(-ago), nil
	}
	if len(text) == len("2006-01-02 15:04") {
		text += ":00"
	}
	early, late, err = sqldb.ParseTime(text, cmp.Or(cfg.Timezone.Location, time.UTC))
	if err != nil || !strings.Contains(text, "-") {
		return early, late, usagef("%s: %q is neither a duration nor a date; write 2h, 7d, 2026-12-24 or \"2026-12-24 18:30\"", flag, text)
	}
	return early, late, nil
}

// repeat spells the flags again, for the commands that a report suggests. Class and code are left
// out: they change as work is done.
func (f *selectionFlags) repeat() string {
	var text strings.Builder
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				text.WriteString(" " + flag + " " + report.Quote(value))
			}
		}
	}
	add("--flow", f.flows...)
	add("--scope", f.scopes...)
	add("--key", f.keys...)
	add("--error", f.errorPattern)
	add("--since", f.since)
	add("--until", f.until)
	add("--assignee", f.assignee)
	add("--note", f.notePattern)
	return text.String()
}

// repeatWithoutFlows is repeat for a report that names each flow itself.
func (f *selectionFlags) repeatWithoutFlows() string {
	others := *f
	others.flows = nil
	return others.repeat()
}

// selection checks the flags against the configuration.
func (c *cli) selection(f *selectionFlags) (preview.Selection, error) {
	operations, err := c.open()
	if err != nil {
		return preview.Selection{}, err
	}
	return f.parse(operations.Config())
}
