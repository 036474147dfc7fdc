package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/reconcile"
)

// DecisionRow is one row of a file of decisions.
type DecisionRow struct {
	Line int
	// Key names the dossier. Flow and Scope may be empty, unless several dossiers have that key.
	Key, Flow, Scope string
	// Code, if set, is the verdict that the person decided on.
	Code dossier.Code
	// Decision gives the ruling, with its id or its assignee. Without a reason, it takes the caller's.
	Decision dossier.Decision
	// Problem says why the row could not be read, or is "".
	Problem string
}

// BadRowsError refuses a whole file of decisions.
type BadRowsError struct {
	// Rows has every row that has a problem, in the order of the file.
	Rows []DecisionRow
}

func (e *BadRowsError) Error() string {
	return "nothing was changed, because of " + count(len(e.Rows), "bad row") + "; correct each, or empty its cells for the decision"
}

// Unwrap makes it a refusal.
func (e *BadRowsError) Unwrap() error { return Refusal(e.Error()) }

// PrepareDecisions lists the changes that record the decisions of a file, as one run. If any row cannot be recorded,
// it gives a *BadRowsError. A decision that already stands is left out, so that a file can be given again after an
// interruption.
func (o *Ops) PrepareDecisions(ctx context.Context, caller Caller, rows []DecisionRow) (*Prepared, error) {
	if len(rows) == 0 || len(rows) > MaxArbitrations {
		return nil, refusef("a file takes from 1 to %s decisions", number(MaxArbitrations))
	}
	engine, err := o.begin(ctx, Arbitrate, caller)
	if err != nil {
		return nil, err
	}
	check := fileCheck{view: o.viewFor(caller), reason: strings.TrimSpace(caller.Reason), uses: map[use]int{}}
	if err := check.judge(ctx, rows); err != nil {
		return nil, err
	}
	var bad []DecisionRow
	for _, row := range rows {
		if row.Problem == "" {
			row.Problem, err = check.add(ctx, row)
		}
		if err != nil {
			return nil, err
		}
		if row.Problem != "" {
			bad = append(bad, row)
		}
	}
	if len(bad) > 0 {
		return nil, &BadRowsError{Rows: bad}
	}
	return prepareLocal(newPermit(engine, Arbitrate, caller), check.view, check.selected, check.work), nil
}

// fileCheck gathers the work of a file, row by row.
type fileCheck struct {
	view *preview.View
	// reason is the caller's.
	reason string
	byKey  map[string][]*preview.Case
	// uses holds the line that first had each thing that only one row may have.
	uses     map[use]int
	selected []*preview.Case
	work     reconcile.Work
}

// use is a dossier that a row changes, or else an id at the provider that it claims.
type use struct {
	dossier    dossier.ID
	externalID string
}

// judge reads, in one look, every dossier that has one of the rows' keys.
func (f *fileCheck) judge(ctx context.Context, rows []DecisionRow) error {
	f.byKey = map[string][]*preview.Case{}
	selection := preview.Selection{All: true}
	for _, row := range rows {
		if row.Problem == "" {
			selection.Keys = append(selection.Keys, row.Key)
		}
	}
	if len(selection.Keys) == 0 {
		return nil // an empty list would select everything
	}
	result, err := f.view.Judge(ctx, selection)
	if err != nil {
		return err
	}
	for _, c := range result.Cases {
		f.byKey[c.Name()] = append(f.byKey[c.Name()], c)
	}
	return nil
}

// add takes in one row, or says why it cannot be recorded.
func (f *fileCheck) add(ctx context.Context, row DecisionRow) (problem string, err error) {
	c, problem := f.find(row)
	if problem != "" {
		return problem, nil
	}
	decision := row.Decision
	if earlier := f.claim(use{dossier: c.ID}, row.Line); earlier != 0 {
		return fmt.Sprintf("line %d already changes this dossier", earlier), nil
	}
	f.selected = append(f.selected, c)
	if reconcile.IsRecorded(c, decision, cmp.Or(decision.Reason, f.reason)) {
		f.work.LeaveRecorded(c)
		return "", nil
	}
	if problem := cmp.Or(staleness(c, row), missingID(c, decision), f.repetition(c, row)); problem != "" {
		return problem, nil
	}
	work, err := reconcile.Arbitrate(ctx, f.view, []*preview.Case{c}, decision)
	if err != nil {
		return "", err
	}
	if len(work.Left) > 0 {
		return work.Left[0].Detail, nil
	}
	f.work.Changes = append(f.work.Changes, work.Changes...)
	return "", nil
}

// find gives the one dossier that a row names, or says why there is none.
func (f *fileCheck) find(row DecisionRow) (found *preview.Case, problem string) {
	matches := slices.DeleteFunc(slices.Clone(f.byKey[row.Key]), func(c *preview.Case) bool {
		return (row.Flow != "" && row.Flow != c.ID.Flow) || (row.Scope != "" && row.Scope != c.Scope)
	})
	switch {
	case len(matches) == 1:
		return matches[0], ""
	case len(matches) > 1:
		return nil, count(len(matches), "dossier") + ` have this key; name one in the columns "flow" and "scope"`
	case len(f.byKey[row.Key]) > 0:
		return nil, "no dossier has this key in that flow and scope"
	}
	return nil, `no dossier has this key; copy it from "reprise preview --csv"`
}

// claim gives a use to a line. If an earlier line has it, it returns that line, and else 0.
func (f *fileCheck) claim(wanted use, line int) (earlier int) {
	earlier = f.uses[wanted]
	if earlier == 0 {
		f.uses[wanted] = line
	}
	return earlier
}

// repetition catches an id that was copied down a column. Each row alone would pass.
func (f *fileCheck) repetition(c *preview.Case, row DecisionRow) string {
	decision := row.Decision
	// Many dossiers can disown one object.
	if decision.ExternalID != "" && decision.Ruling != dossier.RulingNotOurs {
		if earlier := f.claim(use{externalID: decision.ExternalID}, row.Line); earlier != 0 {
			return fmt.Sprintf("line %d also names %s, which can be only one dossier's", earlier, decision.ExternalID)
		}
	}
	if decision.By != "" && decision.By != c.Key {
		successor := dossier.ID{Flow: c.ID.Flow, Scope: c.Scope, Key: decision.By}
		if earlier := f.claim(use{dossier: successor}, row.Line); earlier != 0 {
			return fmt.Sprintf("line %d also names the key %s", earlier, decision.By)
		}
	}
	return ""
}

// staleness objects to a decision that was made on another verdict: a file can be days old.
func staleness(c *preview.Case, row DecisionRow) string {
	if row.Code == "" || row.Code == c.Verdict.Code || row.Decision.Ruling == dossier.RulingNote {
		return ""
	}
	return fmt.Sprintf("the file says %s, but it is now %s; look at it again", row.Code, c.Verdict.Code)
}

func missingID(c *preview.Case, decision dossier.Decision) string {
	need := reconcile.NeedOf(c, decision.Ruling)
	if need == reconcile.NeedsNothing || decision.ExternalID != "" || decision.By != "" {
		return ""
	}
	return string(decision.Ruling) + " needs " + need.String() + `, in the column "decision_id"`
}
