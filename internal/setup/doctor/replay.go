package doctor

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/setup/sample"
)

func hasReference(b *preview.Binding) bool { return b.Fields["reference"] != "" }

// replay sends nothing and runs nothing.
func (f *flowDoctor) replay(ctx context.Context, c *check) error {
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
		return f.replayCommand(ctx, c, at, failed)
	case config.ViaHTTP:
		return f.replayRequest(ctx, c, at, failed)
	}
	return nil
}

func (f *flowDoctor) replayCommand(ctx context.Context, c *check, at config.Block, failed []*sample.Message) error {
	settings := &f.Replay.Call
	found := f.program(c, settings, at)
	if len(settings.Placeholders()) == 0 {
		c.add(Failure, "the command names no message, so it may retry them all").
			fix(`add an argument such as "{id}" or "{uuid}"`).at(at.At("command"))
	}
	// The failed row's columns are known from a sample.
	var columns []string
	for _, m := range failed {
		columns = append(columns, m.Columns...)
	}
	if len(f.Bindings) == 0 || len(failed) > 0 {
		slices.Sort(columns)
		if err := f.placeholders(ctx, c, settings, at.At("command"), slices.Compact(columns)); err != nil {
			return err
		}
	}
	c.otherwise("via command; %s exists, and was not run", found)
	return nil
}

func (f *flowDoctor) replayRequest(ctx context.Context, c *check, at config.Block, failed []*sample.Message) error {
	if err := f.placeholders(ctx, c, &f.Replay.Call, at, nil); err != nil {
		return err
	}
	stored := f.Intentions != nil && (f.records == nil || !f.records.lacks("command"))
	someLackBody := len(f.Bindings) == 0 || slices.ContainsFunc(failed, func(m *sample.Message) bool { return !m.HasCommand })
	if !stored && someLackBody {
		needsBody, err := f.ReplayNeedsMessage(ctx)
		if err != nil {
			return err
		}
		if needsBody {
			c.add(Warning, "there is no JSON body to send, so such dossiers are no-command").
				fix(`add "body", map "command" to the column that stores the request, or use "via: queue" for PHP's own messages`).
				at(at)
		}
	}
	c.otherwise("via http; the endpoint is not tried, since a request could have an effect")
	return nil
}
