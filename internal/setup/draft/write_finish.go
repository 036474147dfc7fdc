package draft

import (
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/form"
)

// finish asks what follows a confirmed effect. Only the application's authors know, so nothing is guessed.
func (w *writer) finish() {
	const later = "decide later"
	answer := later
	if w.provider != "" && w.provider != config.NoProvider {
		answer = w.Ask(form.Question{
			Name:    "finish",
			Title:   "When a reply is lost, the code after the payment never runs. What should run it?",
			Help:    "Choose a command or an endpoint of yours if that code ships, mails or moves the order on. Choose none if there is no such code.",
			Options: []string{later, config.ViaCommand, config.ViaHTTP, config.NoFinish},
		})
	}
	const (
		byCommand = `finish: {via: command, command: [bin/complete-order, "{reference}", "{external_id}"], env: []}`
		byRequest = `finish: {via: http, url: "https://shop.internal/orders/{reference}/complete"}`
	)
	if answer == config.NoFinish {
		w.Line("finish: none")
		return
	}
	w.Comment("What follows a confirmed effect, such as shipping. It must be safe to run twice, and must never make the effect.")
	if answer != later {
		w.Comment(`Correct this line, and remove its "#".`)
	}
	if answer != config.ViaHTTP {
		w.Line("# %s", byCommand)
	}
	if answer != config.ViaCommand {
		w.Line("# %s", byRequest)
	}
	if answer == later {
		w.Line("# finish: none")
	}
}
