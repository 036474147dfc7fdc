package term

import (
	"os"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	xterm "golang.org/x/term"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/report"
)

// maxListed bounds the results that a table report spells out. The journal has them all.
const maxListed = 20

// Progress follows a run: a JSON line per attempt, or a bar on a terminal and a list of what went wrong.
type Progress struct {
	out      *Out
	bars     *mpb.Progress
	bar      *mpb.Bar
	results  report.Results
	listed   []change.Result
	unlisted int
}

// Progress starts following total attempts.
func (o *Out) Progress(label string, total int) *Progress {
	p := &Progress{out: o}
	// A bar would draw over lines of JSON that go to the same terminal.
	jsonOnTerminal := o.JSON && xterm.IsTerminal(int(os.Stdout.Fd()))
	if total > 0 && xterm.IsTerminal(int(os.Stderr.Fd())) && !jsonOnTerminal {
		p.bars = mpb.New(mpb.WithOutput(o.Stderr), mpb.WithWidth(50))
		o.bars.Store(p.bars)
		p.bar = p.bars.AddBar(int64(total), mpb.BarRemoveOnComplete(),
			mpb.PrependDecorators(decor.Name("  "+label+" ")), mpb.AppendDecorators(decor.CountersNoUnit("%d of %d")))
	}
	return p
}

// Add takes in one result.
func (p *Progress) Add(result change.Result) {
	p.results.Add(result.Action, result.Outcome, 1)
	if p.bar != nil {
		p.bar.Increment()
	}
	switch {
	case p.out.JSON:
		report.AttemptJSON(p.out.Stdout, result)
	case result.Outcome == dossier.OutcomeSucceeded:
	case len(p.listed) < maxListed:
		p.listed = append(p.listed, result)
	default:
		// A failure is never pushed out by what was merely skipped.
		for i := range p.listed {
			if p.listed[i].Outcome == dossier.OutcomeSkipped && result.Outcome != dossier.OutcomeSkipped {
				p.listed[i] = result
				break
			}
		}
		p.unlisted++
	}
}

func (p *Progress) stop() {
	if p.bar != nil {
		p.out.bars.Store(nil)
		p.bar.Abort(true)
		p.bars.Wait()
	}
}

// Recovered says what recovery settled. It goes to Stderr: it is not the command's own result.
func (o *Out) Recovered(results []change.Result) {
	if len(results) == 0 {
		return
	}
	var counted report.Results
	for _, result := range results {
		counted.Add(result.Action, result.Outcome, 1)
	}
	o.Warn("Settled " + report.Count(len(results), "attempt") + " left open by a run that died: " +
		counted.String() + ".")
}
