package term

import (
	"math"
	"os"
	"strings"

	xterm "golang.org/x/term"
)

const (
	// widestPage is the width that prose is folded to, unless the terminal is narrower.
	widestPage = 100
	// narrowestScreen keeps a terminal that gives no size, or a senseless one, from getting a word a line.
	narrowestScreen = 40
)

// screenSize is that of the terminal that results go to. A pipe or a file has no limit.
func screenSize() (columns, lines int) {
	columns, lines, err := xterm.GetSize(int(os.Stdout.Fd()))
	if err != nil || columns < narrowestScreen {
		return math.MaxInt, math.MaxInt
	}
	return columns, lines
}

func pageWidth() int {
	columns, _ := screenSize()
	return min(columns, widestPage)
}

// overflows reports whether the top of what draw prints would scroll off the screen. It prints nothing.
// The caller then puts what matters most at the end, next to the prompt.
func (o *Out) overflows(draw func(*Out)) bool {
	_, lines := screenSize()
	if lines == math.MaxInt {
		return false
	}
	var drawn strings.Builder
	draw(&Out{Stdout: &drawn, Stderr: o.Stderr, Config: o.Config, Zone: o.Zone})
	return strings.Count(drawn.String(), "\n") >= lines
}
