package doctor

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/call"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
)

var php = regexp.MustCompile(`^php[\d.]*$`)

// program checks that a call's command could be started, and returns its path. It runs nothing.
func (f *flowDoctor) program(c *check, settings *config.Call, at config.Block) string {
	inFolder := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(f.app.Config.Dir, path)
	}
	command := settings.Command
	program := command[0]
	if strings.Contains(program, "/") {
		program = inFolder(program)
	}
	const fix = "the command runs on this machine, from the configuration's folder and with no shell; " +
		"correct its path, or run reprise where the application is"
	found, err := exec.LookPath(program)
	if err != nil {
		c.add(Failure, "the command cannot be started: %v", err).fix(fix).at(at.At("command"))
	}
	if len(command) > 1 && php.MatchString(filepath.Base(program)) && !strings.HasPrefix(command[1], "-") {
		if _, err := os.Stat(inFolder(command[1])); err != nil {
			c.add(Failure, "PHP's script cannot be read: %v", err).fix(fix).at(at.At("command"))
		}
	}
	if settings.Env == nil {
		c.add(Warning, "the command inherits all of reprise's environment, with any provider's key in it").
			fix(`list the variables that it needs, as in "env: [APP_ENV, DATABASE_URL]"`).at(at)
	}
	return found
}

// placeholders checks that each placeholder of a call can have a value. messageColumns are those of the
// failed row, where the call may use them.
func (f *flowDoctor) placeholders(ctx context.Context, c *check, settings *config.Call, at config.Block, messageColumns []string) error {
	if f.Intentions != nil && f.records == nil {
		return nil // the intentions cannot be read, which another check has reported
	}
	usable := slices.Concat([]string{"key", "reference"}, messageColumns)
	if f.Records != nil {
		columns, err := f.Records.ColumnNames(ctx)
		if err != nil {
			return err
		}
		usable = append(usable, columns...)
	}
	for _, b := range f.Bindings {
		usable = slices.AppendSeq(usable, maps.Keys(b.Fields))
	}
	if slices.Contains(usable, "amount_minor") || slices.Contains(usable, "amount_decimal") {
		usable = append(usable, "amount_minor", "amount_decimal")
	}
	if settings == &f.Finish.Call && !f.Local() {
		usable = append(usable, "external_id") // the provider gives it
	}
	ours := call.Of(&dossier.Dossier{}, "")
	for _, name := range settings.Placeholders() {
		_, isOurs := ours[name]
		switch {
		case slices.Contains(usable, name), call.MayBeEmpty(settings, name):
		case isOurs:
			c.add(Failure, "the placeholder {%s} is always empty, since the flow does not map it", name).
				fix(`map it under "columns" or "fields", or remove it`).at(at)
		default:
			c.addUnknown("placeholder", name, usable).at(at)
		}
	}
	return nil
}
