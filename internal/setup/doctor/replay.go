package doctor

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/setup/sample"
)

var (
	placeholder = regexp.MustCompile(`\{(\w+)\}`)
	php         = regexp.MustCompile(`^php[\d.]*$`)
)

func hasReference(b *preview.Binding) bool { return b.Fields["reference"] != "" }

// replay sends nothing and runs nothing.
func (f *flowDoctor) replay(_ context.Context, c *check) error {
	at := f.Source.At("replay")
	if f.Replay == nil {
		c.add(Warning, "the flow has no replay, so a dossier whose effect is absent is no-command").
			fix(`when you want reprise to send, add "replay", with "via: queue", "via: command" or "via: http"`).at(at)
		return nil
	}
	if f.Replay.Approval != nil && f.embedded() {
		c.add(Failure, "an embedded journal has one database role, so no plan can be approved").
			fix(`give "journal" a postgres:// URL, or remove "approval"`).at(at.At("approval"))
	}
	var failed []*sample.Message
	for _, b := range f.Bindings {
		failed = append(failed, slices.DeleteFunc(sample.Readable(f.messages[b]),
			func(m *sample.Message) bool { return !m.Failed() })...)
	}
	switch f.Replay.Via {
	case config.ViaQueue:
		reasons, groups := sample.Group(failed, func(m *sample.Message) string { return m.CannotRequeue })
		for _, reason := range reasons[:min(len(reasons), 5)] {
			c.addSentence(Warning, count(len(groups[reason]), "message")+" cannot be handed back: "+reason,
				`use "via: command"`).at(at)
		}
		c.otherwise("via queue; %s can be handed back", count(len(failed), "sampled message"))
	case config.ViaCommand:
		f.command(c, at.At("command"), failed)
	case config.ViaHTTP:
		stored := f.Intentions != nil && (f.records == nil || !f.records.lacks("command"))
		if !stored && (len(f.Bindings) == 0 ||
			slices.ContainsFunc(failed, func(m *sample.Message) bool { return !m.HasCommand })) {
			c.add(Warning, "there is no JSON body to send, so such dossiers are no-command").
				fix(`map "command" to the column that stores the request, or use "via: queue" for PHP's own messages`).
				at(at)
		}
		c.otherwise("via http; the endpoint is not tried, since a request could have an effect")
	}
	return nil
}

func (f *flowDoctor) command(c *check, at config.Block, failed []*sample.Message) {
	command := f.Replay.Command
	inFolder := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(f.app.Config.Dir, path)
	}
	program := command[0]
	if strings.Contains(program, "/") {
		program = inFolder(program)
	}
	const fix = "the command runs on this machine, from the configuration's folder and with no shell; " +
		"correct its path, or run reprise where the application is"
	found, err := exec.LookPath(program)
	if err != nil {
		c.add(Failure, "the command cannot be started: %v", err).fix(fix).at(at)
	}
	if len(command) > 1 && php.MatchString(filepath.Base(program)) && !strings.HasPrefix(command[1], "-") {
		if _, err := os.Stat(inFolder(command[1])); err != nil {
			c.add(Failure, "PHP's script cannot be read: %v", err).fix(fix).at(at)
		}
	}
	names := placeholder.FindAllStringSubmatch(strings.Join(command, " "), -1)
	if len(names) == 0 {
		c.add(Failure, "the command names no message, so it may retry them all").
			fix(`add an argument such as "{id}" or "{uuid}"`).at(at)
	}
	for _, name := range names {
		if len(failed) == 0 {
			break
		}
		if known := append([]string{"key", "scope", "reference"}, failed[0].Columns...); !slices.Contains(known,
			name[1]) {
			c.addUnknown("placeholder", name[1], known).at(at)
		}
	}
	c.otherwise("via command; %s exists, and was not run", found)
}
