package term

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/huh"
	xterm "golang.org/x/term"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/report"
)

// Interactive reports whether a person can be asked. On a pipe, the end of input would pass for consent.
func Interactive() bool {
	return xterm.IsTerminal(int(os.Stdin.Fd())) && xterm.IsTerminal(int(os.Stderr.Fd()))
}

// Ask runs one page of questions on the terminal. Ctrl-C gives context.Canceled.
func (o *Out) Ask(ctx context.Context, fields ...huh.Field) error {
	// The plain mode that TERM=dumb would select reads the end of input as an answer.
	err := huh.NewForm(huh.NewGroup(fields...)).WithTheme(huh.ThemeBase16()).WithAccessible(false).
		WithInput(os.Stdin).WithOutput(o.Stderr).RunWithContext(ctx)
	if errors.Is(err, huh.ErrUserAborted) || ctx.Err() != nil {
		return context.Canceled
	}
	return err
}

// Confirm asks a question whose default answer is no.
func (o *Out) Confirm(ctx context.Context, question string, details ...string) (bool, error) {
	for i, detail := range details {
		details[i] = report.Safe(detail)
	}
	var yes bool
	err := o.Ask(ctx, huh.NewConfirm().Title(report.Safe(question)).Description(strings.Join(details, "\n")).
		Affirmative("Yes").Negative("No").Value(&yes))
	return yes && err == nil, err
}

// Stakes counts the dossiers that a list of changes is about, and their money. A replaced payment counts once.
func Stakes(changes iter.Seq[change.Change]) dossier.Totals {
	var total dossier.Totals
	for ch := range changes {
		if !ch.Intent.LinksSuccessor() {
			total.Add(ch.Case.Amount)
		}
	}
	return total
}

// Cautions warns when a list of changes abandons effects that went through, or still can.
func Cautions(changes iter.Seq[change.Change]) []string {
	var total dossier.Totals
	var example string
	for ch := range changes {
		abandons := ch.Intent.Decision != nil && ch.Intent.Decision.Ruling == dossier.RulingAbandon
		if evidence := ch.Case.Verdict.Evidence; abandons && (evidence == dossier.Produced || evidence == dossier.Pending) {
			total.Add(ch.Case.Amount)
			example = cmp.Or(example, ch.Case.Name())
		}
	}
	if total.Count == 0 {
		return nil
	}
	return []string{"Careful: this abandons what went through or still can (" + report.Total(total) + "), such as " +
		example + ". Nothing is cancelled or refunded at the provider."}
}

// Intents counts a list of changes by what they do.
func Intents(changes iter.Seq[change.Change]) []string {
	counts := map[string]int{}
	for ch := range changes {
		if ch.Intent.ExternalID != "" {
			ch.Intent.ExternalID = "the provider's id"
		}
		counts[ch.Intent.String()]++
	}
	var lines []string
	for _, intent := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, report.Number(counts[intent])+" × "+intent)
	}
	return lines
}
