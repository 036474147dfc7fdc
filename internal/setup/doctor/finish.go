package doctor

import (
	"context"

	"github.com/reprise/reprise/internal/config"
)

// finish calls nothing and runs nothing.
func (f *flowDoctor) finish(ctx context.Context, c *check) error {
	at := f.Source.At("finish")
	settings := &f.Finish.Call
	switch settings.Via {
	case config.ViaCommand:
		found := f.program(c, settings, at)
		if err := f.placeholders(ctx, c, settings, at, nil); err != nil {
			return err
		}
		c.otherwise("via command; %s exists, and was not run; it must be safe to run twice, and never make the effect", found)
	case config.ViaHTTP:
		if err := f.placeholders(ctx, c, settings, at, nil); err != nil {
			return err
		}
		c.otherwise("via http; the endpoint is not tried; it must be safe to call twice, and never make the effect")
	case config.ViaReplay:
		c.otherwise("via replay; the handler must skip the effect of an intention that has succeeded, and do the rest")
	default:
		if f.DropsWork() {
			c.add(Warning, "when the effect is confirmed, reconcile removes the message and records nothing, so what follows the effect never runs").
				fix(`add "finish", with the command or the request that completes the order; or "finish: none" if nothing follows`).at(f.Source)
		}
		c.otherwise(`"writes" is all that follows a confirmed effect`)
	}
	return nil
}
