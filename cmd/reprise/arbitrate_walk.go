package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/term"
)

// walk shows each dossier's evidence and asks for a decision. Each is recorded at once, as a run with its own reason.
func (c *cli) walk(ctx context.Context, o *arbitrateOptions) error {
	if !term.Interactive() || o.change.dryRun {
		return usageError("arbitrate needs --decision here; on a terminal, and without --dry-run, it can ask instead")
	}
	if c.out.JSON {
		return usageError("the walk is for a person; with --json, give --decision")
	}
	request := o.request
	request.Caller = c.caller(&o.change)
	var err error
	request.Selection, err = c.selection(&o.selection)
	if err != nil {
		return err
	}
	surviveClosedPipe()
	walk, err := c.ops.StartWalk(ctx, request)
	if err != nil {
		return c.listMatches(err)
	}
	w := &walker{out: c.out, walk: walk, database: c.ops.Sources().Database, cases: walk.Cases(), reason: o.change.reason}
	w.latest = walk.Cases()
	c.out.WalkStarts(w.cases)
	err = w.goThrough(ctx)
	// However it has ended, the person must know what is recorded.
	open := preview.Filter(w.latest, func(found *preview.Case) bool { return found != nil && found.Open })
	c.out.WalkEnds(w.decided, open, o.repeat(w.cases))
	return c.withGaps(walk.Gaps(), err)
}

// walker keeps a person's place in a walk.
type walker struct {
	out      *term.Out
	walk     *ops.Walk
	database string
	// cases are as the walk found them, and latest as they were last seen. There, nil is one that a decision closed.
	cases, latest []*preview.Case
	decided       []term.Decided
	// reason is that of the last decision that the person went through with.
	reason string
	// news is what has just happened, for the next menu to repeat.
	news string
}

func (w *walker) goThrough(ctx context.Context) error {
	wentBack := false
	for at := 0; at < len(w.cases); {
		found, background, err := w.walk.Look(ctx, w.cases[at])
		if err != nil {
			return err
		}
		w.latest[at] = found
		if !wentBack && w.cases[at].NeedsPerson() && !found.NeedsPerson() && !found.Unreachable() {
			w.tell(report.Name(found.ID) + " is now " + string(found.Verdict.Code) + ", so it needs no decision.")
			at++
			continue
		}
		dialogue := w.out.Dialogue(found, background, w.place(at))
		dialogue.News = w.news
		w.news = ""
		next, err := w.visit(ctx, at, dialogue)
		if err != nil {
			return err
		}
		wentBack = next <= at
		at = next
	}
	return nil
}

func (w *walker) tell(news string) {
	w.news = news
	w.out.Warn(news)
}

// sameCode gives the bounds of the dossiers that have the code of the one at this place.
func (w *walker) sameCode(at int) (start, end int) {
	code := w.cases[at].Verdict.Code
	start = at
	for start > 0 && w.cases[start-1].Verdict.Code == code {
		start--
	}
	end = at
	for end < len(w.cases) && w.cases[end].Verdict.Code == code {
		end++
	}
	return start, end
}

func (w *walker) place(at int) string {
	start, end := w.sameCode(at)
	place := fmt.Sprintf("%d of %d", at-start+1, end-start)
	if others := len(w.cases) - end; others > 0 {
		place += fmt.Sprintf(", then %d more", others)
	}
	return place
}

// visit asks about one dossier, and returns the place of the one to show next.
func (w *walker) visit(ctx context.Context, at int, dialogue *term.Dialogue) (next int, err error) {
	refusal := ""
	for {
		ruling, err := dialogue.Choose(ctx, refusal)
		switch {
		case errors.Is(err, term.ErrBack) && at == 0:
			refusal = "This is the first dossier. Press q to quit."
			continue
		case errors.Is(err, term.ErrBack):
			return at - 1, nil
		case err != nil:
			return at, err
		case ruling == term.Skip:
			return at + 1, nil
		case ruling == term.NextCode:
			_, end := w.sameCode(at)
			return end, nil
		case ruling == term.Quit:
			return len(w.cases), nil
		case ruling == term.ReadRunbook:
			refusal = ""
			if err := w.showRunbook(w.latest[at].Verdict.Code); err != nil {
				return at, err
			}
			continue
		}
		var prepared *ops.Prepared
		prepared, refusal, err = w.agree(ctx, dialogue, w.latest[at], ruling)
		switch {
		case errors.Is(err, term.ErrBack), refusal != "":
		case err != nil:
			return at, err
		default:
			return w.record(ctx, at, ruling, prepared)
		}
	}
}

func (w *walker) showRunbook(code dossier.Code) error {
	page, err := findRunbook(string(code))
	if err != nil {
		return err
	}
	w.out.Runbook(page)
	w.out.Printf("\n")
	return nil
}

// agree completes a decision, checks it, and has it confirmed. Or it says why the decision is refused.
func (w *walker) agree(
	ctx context.Context, dialogue *term.Dialogue, found *preview.Case, ruling dossier.Ruling,
) (prepared *ops.Prepared, refusal string, err error) {
	decision := dossier.Decision{Ruling: ruling, Reason: w.reason}
	for {
		if err := dialogue.Complete(ctx, &decision); err != nil {
			return nil, "", err
		}
		prepared, err = w.walk.Prepare(ctx, found, decision)
		if ops.IsRefusal(err) {
			return nil, err.Error(), nil
		}
		if err != nil {
			return nil, "", err
		}
		summary := prepared.Summary()
		switch {
		case len(summary.Left) > 0:
			w.reason = decision.Reason
			return nil, string(ruling) + " was " + summary.Left[0].Detail, nil
		case ruling != dossier.RulingNote:
			err = dialogue.Confirm(ctx, summary.Changes[0], decision.Reason, w.database)
		}
		if !errors.Is(err, term.ErrBack) {
			w.reason = decision.Reason
			return prepared, "", err
		}
	}
}

// record makes the change, and returns the place of the dossier to show next. That is the same one if its facts had
// changed meanwhile, or if it was reopened.
func (w *walker) record(ctx context.Context, at int, ruling dossier.Ruling, prepared *ops.Prepared) (next int, err error) {
	found := w.latest[at]
	recorded := false
	done, err := prepared.Run(ctx, func(result change.Result) {
		if result.Outcome != dossier.OutcomeSucceeded {
			w.tell("Nothing was recorded on " + report.Name(result.Before.ID) + ": " + report.Clip(result.Detail, 300))
		} else if result.Before.ID == found.ID {
			recorded = true
		}
	})
	if err != nil || !recorded {
		return at, cmp.Or(err, done.Stop)
	}
	decided := term.Decided{Case: found, Ruling: ruling, Run: done.Run}
	w.decided = append(w.decided, decided)
	w.tell(decided.String())
	w.latest[at] = nil
	if len(done.Remaining) > 0 {
		w.latest[at] = done.Remaining[0]
	}
	if ruling == dossier.RulingReopen {
		return at, done.Stop
	}
	return at + 1, done.Stop
}
