package term

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
	"github.com/reprise/reprise/internal/report"
)

// The choices of the menu that are no decision.
const (
	Skip        dossier.Ruling = "skip"
	NextCode    dossier.Ruling = "next-code"
	ReadRunbook dossier.Ruling = "runbook"
	Quit        dossier.Ruling = "quit"
)

var moves = map[string]dossier.Ruling{"s": Skip, "tab": NextCode, "?": ReadRunbook, "q": Quit}

const movesHelp = "s skip · Tab next code · Esc back · ? runbook · q quit"

type menuEntry struct {
	letter  string
	ruling  dossier.Ruling
	meaning string
}

// The menu's two columns. A decision keeps its place and its letter even where it cannot apply, so that a habit
// never picks another one.
var (
	leftEntries = []menuEntry{
		{"p", dossier.RulingProduced, "it went through"},
		{"d", dossier.RulingAbsent, "it did not happen"},
		{"o", dossier.RulingNotOurs, "that is another's"},
		{"f", dossier.RulingResume, "let the handler finish"},
		{"n", dossier.RulingNote, "write, or hand it over"},
	}
	rightEntries = []menuEntry{
		{"a", dossier.RulingAbandon, "close it: give up"},
		{"r", dossier.RulingReplace, "close it: a new key"},
		{"c", dossier.RulingCompensated, "close it: I refunded it"},
		{"u", dossier.RulingReopen, "undo the last decision"},
	}
)

// entryWidth is that of a column, with its gutter.
const entryWidth = 40

// menu asks what to do about a case. Only a letter answers it: Enter and the arrows do nothing.
type menu struct {
	title     string
	c         *preview.Case
	allowed   []dossier.Ruling
	news      string
	complaint string
	chosen    dossier.Ruling
}

func (m *menu) draw() string {
	lines := []string{m.title}
	twoColumns := promptWidth() >= 2*entryWidth
	for i, left := range leftEntries {
		line := m.entry(left)
		if twoColumns && i < len(rightEntries) {
			line += m.entry(rightEntries[i])
		}
		lines = append(lines, line)
	}
	if !twoColumns {
		for _, entry := range rightEntries {
			lines = append(lines, m.entry(entry))
		}
	}
	lines = append(lines, promptText(movesHelp))
	switch {
	case m.complaint != "":
		lines = append(lines, warning(m.complaint))
	case m.news != "":
		lines = append(lines, eachLine(promptText(m.news), Bold))
	}
	return strings.Join(lines, "\n")
}

func (m *menu) entry(e menuEntry) string {
	if !slices.Contains(m.allowed, e.ruling) {
		return Faint(fmt.Sprintf("  %s  %-11s %-23s", e.letter, e.ruling, "-"))
	}
	return fmt.Sprintf("  %s  %-11s %-23s", Bold(e.letter), e.ruling, e.meaning)
}

func (m *menu) press(key tea.KeyMsg) bool {
	if move, isMove := moves[key.String()]; isMove {
		m.chosen = move
		return true
	}
	m.complaint = "Press the letter of a decision, or s to leave it as it is."
	for _, entry := range slices.Concat(leftEntries, rightEntries) {
		switch {
		case entry.letter != key.String():
		case slices.Contains(m.allowed, entry.ruling):
			m.chosen = entry.ruling
			return true
		default:
			m.complaint = report.Clip(string(entry.ruling)+" cannot apply: "+reconcile.WhyNotOffered(m.c, entry.ruling), 300)
		}
	}
	return false
}
