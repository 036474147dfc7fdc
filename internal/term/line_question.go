package term

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/report"
)

// mostOffers bounds the values that a question lists.
const mostOffers = 5

// lineQuestion is answered by a line of text.
type lineQuestion struct {
	// title is drawn as it is.
	title string
	// offers are values that Up and Down put in the line.
	offers   []string
	optional bool

	input textinput.Model
	// untouched means that the line holds a value that was offered. Typing replaces it, and does not add to it.
	untouched bool
	complaint string
}

// fill puts a value in the line, for the person to accept, edit or type over.
func (q *lineQuestion) fill(value string) {
	q.input = textinput.New()
	q.input.Prompt = "  > "
	q.input.CharLimit = dossier.MaxNameBytes / 4 // a character has up to four bytes
	q.input.Width = promptWidth() - len(q.input.Prompt) - 1
	q.input.Cursor.SetMode(cursor.CursorStatic)
	q.input.Focus()
	q.input.SetValue(value)
	q.untouched = value != ""
}

func (q *lineQuestion) value() string { return strings.TrimSpace(q.input.Value()) }

func (q *lineQuestion) draw() string {
	lines := []string{q.title, q.input.View()}
	if len(q.offers) > 1 {
		lines = append(lines, promptText("Found: "+report.Safe(strings.Join(q.offers, ", "))+". Up and Down pick one."))
	}
	if q.complaint != "" {
		lines = append(lines, warning(q.complaint))
	}
	help := "Enter goes on · Esc goes back"
	if q.untouched {
		help = "Enter keeps this · typing replaces it · Esc goes back"
	}
	return strings.Join(append(lines, "  "+Faint(help)), "\n")
}

func (q *lineQuestion) press(key tea.KeyMsg) bool {
	q.complaint = ""
	switch key.Type {
	case tea.KeyEnter:
		if q.value() == "" && !q.optional {
			q.complaint = "The journal needs this."
		}
		return q.complaint == ""
	case tea.KeyDown:
		q.pick(slices.Index(q.offers, q.value()) + 1)
		return false
	case tea.KeyUp:
		q.pick(slices.Index(q.offers, q.value()) - 1)
		return false
	case tea.KeyRunes:
		if q.untouched {
			q.input.Reset()
		}
	}
	q.untouched = false
	q.input, _ = q.input.Update(key)
	return false
}

func (q *lineQuestion) pick(place int) {
	if len(q.offers) > 0 {
		q.fill(q.offers[max(0, min(place, len(q.offers)-1))])
	}
}
