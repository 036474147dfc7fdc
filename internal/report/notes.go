package report

import (
	"strings"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// LastNote is the latest note on a case with its author, or "".
func LastNote(c *preview.Case) string {
	notes := c.Past().Notes
	if len(notes) == 0 {
		return ""
	}
	return signed(notes[len(notes)-1])
}

func allNotes(c *preview.Case) string {
	var texts []string
	for _, note := range c.Past().Notes {
		texts = append(texts, signed(note))
	}
	return strings.Join(texts, " | ")
}

func signed(note dossier.Note) string { return note.Text + " (" + note.Author + ")" }

type noteLine struct {
	Author string    `json:"author"`
	Text   string    `json:"text"`
	At     time.Time `json:"at"`
}

func noteLines(c *preview.Case) []noteLine {
	var lines []noteLine
	for _, note := range c.Past().Notes {
		lines = append(lines, noteLine(note))
	}
	return lines
}
