package draft

import (
	"strings"

	"github.com/reprise/reprise/internal/form"
)

// canHandBack reports whether every queue's workers seem to read this database.
func (w *writer) canHandBack() bool {
	for _, b := range w.bindings {
		if !b.handBack().Possible {
			return false
		}
	}
	return len(w.bindings) > 0
}

// askReplay reports whether to switch "via: queue" on. That needs a person's yes.
func (w *writer) askReplay() bool {
	if !w.canHandBack() || w.provider == "" {
		return false
	}
	handBack := w.bindings[0].handBack()
	if handBack.Unsure {
		return false
	}
	help := "Only when you run reprise replay, and only what is proven safe. Answer no if the workers read a broker. "
	answer := w.Ask(form.Question{
		Name:    "replay",
		Title:   "May reprise hand failed messages back to the workers?",
		Help:    strings.TrimSpace(help + handBack.Note),
		Options: []string{"no", "yes"},
	})
	return answer == "yes"
}

// suggestReplay writes, as comments, the ways of sending that could suit.
func (w *writer) suggestReplay() {
	w.Comment("reprise sends nothing until one of these is set. Until then, what is safe to replay shows as no-command.")
	if w.canHandBack() {
		w.Line("# replay: {via: queue}")
	}
	if len(w.bindings) > 0 && w.bindings[0].RetryCommand != "" {
		w.Line("# replay: {via: command, command: %s}", w.bindings[0].RetryCommand)
		return
	}
	w.Line(`# replay: {via: http, url: "https://shop.internal/payments"}`)
}
