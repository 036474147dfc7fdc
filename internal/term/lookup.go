package term

import (
	"fmt"
	"os"
	"sync"
	"time"

	xterm "golang.org/x/term"

	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/report"
)

const (
	// slowLookUp is how long a look-up goes on before the operator is told of it.
	slowLookUp = 500 * time.Millisecond
	// eraseLine goes back to the start of the line, and empties it.
	eraseLine = "\r\x1b[K"
)

// LookUpHooks makes a provider's slow look-ups show their progress, on one line of a terminal.
func (o *Out) LookUpHooks(provider string) providers.Hooks {
	if !xterm.IsTerminal(int(os.Stderr.Fd())) {
		return providers.Hooks{}
	}
	line := &lookUpLine{out: o, provider: report.Safe(provider)}
	return providers.Hooks{Progress: line.draw}
}

type lookUpLine struct {
	out      *Out
	provider string

	mu    sync.Mutex
	drawn bool
}

func (l *lookUpLine) draw(p providers.Progress) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// A run's own bar already shows that work is going on.
	wanted := !p.Done && p.Elapsed >= slowLookUp && l.out.bars.Load() == nil
	switch {
	case wanted && p.Left > 0:
		l.write("  Asking %s: %s made, about %d left", l.provider, report.Count(p.Made, "request"), p.Left)
	case wanted:
		l.write("  Asking %s: %s made", l.provider, report.Count(p.Made, "request"))
	case l.drawn:
		l.write("")
	}
	l.drawn = wanted
}

func (l *lookUpLine) write(format string, args ...any) {
	_, _ = fmt.Fprint(l.out.Stderr, eraseLine+fmt.Sprintf(format, args...))
}

// LocalFacts shows what the application's records say of a dossier while its provider is slow to answer.
type LocalFacts struct {
	out   *Out
	timer *time.Timer
	shown chan struct{}
}

// LocalFacts starts with nothing to show.
func (o *Out) LocalFacts() *LocalFacts { return &LocalFacts{out: o, shown: make(chan struct{})} }

// Offer shows the first case that it is given, unless Stop comes soon. That is not the result, so it goes to Stderr,
// and only to a terminal.
func (f *LocalFacts) Offer(c *preview.Case) {
	if f.timer != nil || f.out.JSON || !xterm.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	// It comes before the line of progress, which would otherwise be left above it.
	f.timer = time.AfterFunc(slowLookUp/2, func() {
		defer close(f.shown)
		early := &Out{Stdout: f.out.Stderr, Stderr: f.out.Stderr, Zone: f.out.Zone}
		early.Printf("%s · %s · waiting for the provider\n", Bold(report.Name(c.ID)), report.Safe(c.ID.Flow))
		rows := early.sideBySide(c)
		for i := range rows {
			rows[i] = rows[i][:2]
		}
		early.Table([]string{"", "LOCAL"}, rows)
		early.Printf("\n")
	})
}

// Stop returns once nothing more will be shown.
func (f *LocalFacts) Stop() {
	if f.timer != nil && !f.timer.Stop() {
		<-f.shown
	}
}
