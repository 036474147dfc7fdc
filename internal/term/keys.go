package term

import (
	"context"
	"errors"
	"os"
	"slices"

	tea "github.com/charmbracelet/bubbletea"
	xterm "golang.org/x/term"
)

// ErrBack means that the person pressed Esc, to return to the question before.
var ErrBack = errors.New("back")

// promptWidth is what a question is folded to. Questions go to Stderr, which is a terminal even if Stdout is not.
func promptWidth() int {
	columns, _, err := xterm.GetSize(int(os.Stderr.Fd()))
	if err != nil || columns < narrowestScreen {
		return widestPage
	}
	return min(columns, widestPage)
}

// question is drawn under what has been printed, and erased once it is answered.
type question interface {
	draw() string
	// press reports whether the key completes the answer.
	press(key tea.KeyMsg) (answered bool)
}

// asking runs a question, and gives Esc and Ctrl-C the same meaning in all of them.
type asking struct {
	question question
	ended    bool
	err      error
}

func (a *asking) Init() tea.Cmd { return nil }

func (a *asking) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	key, isKey := message.(tea.KeyMsg)
	switch {
	case !isKey || a.ended:
		return a, nil
	case key.Type == tea.KeyCtrlC:
		a.err = context.Canceled
	case key.Type == tea.KeyEsc:
		a.err = ErrBack
	case !a.question.press(key):
		return a, nil
	}
	a.ended = true
	return a, tea.Quit
}

func (a *asking) View() string {
	if a.ended {
		return ""
	}
	return a.question.draw()
}

// put waits for the answer to a question. Esc gives ErrBack, and Ctrl-C context.Canceled.
func (o *Out) put(ctx context.Context, q question) error {
	model := &asking{question: q}
	_, err := tea.NewProgram(model, tea.WithContext(ctx), tea.WithInput(os.Stdin), tea.WithOutput(o.Stderr),
		tea.WithoutSignalHandler()).Run()
	switch {
	case ctx.Err() != nil:
		return context.Canceled
	case err != nil:
		return err
	}
	return model.err
}

// keyQuestion is answered by one of a few keys. Pasted text is no key, so it cannot answer by chance.
type keyQuestion struct {
	text    string
	keys    []string
	pressed string
}

func (q *keyQuestion) draw() string { return q.text }

func (q *keyQuestion) press(key tea.KeyMsg) bool {
	q.pressed = key.String()
	return slices.Contains(q.keys, q.pressed)
}
