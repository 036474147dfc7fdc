package history

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/ops"
	"github.com/reprise/reprise/internal/preview"
)

// A promise is named by what breaks it, so that it can be counted.
type promise string

const (
	noSecondEffect   promise = "second effects"
	closedStaysShut  promise = "sends for an abandoned order"
	historyFollows   promise = "sends that ignore a history"
	freshAnswers     promise = "sends on an old answer"
	neverAbsent      promise = "effects called absent"
	finishesOnlyPaid promise = "unpaid orders finished"
	statementsOnce   promise = "statements run twice"
	successStands    promise = "successes undone"
	noWorkDropped    promise = "messages with work left that are gone"
	sameAlone        promise = "verdicts that depend on the selection"
	nothingHidden    promise = "orders paid but unfinished with no open dossier"
	cleanFinishes    promise = "clean orders left unfinished"
	recordHolds      promise = "faults in the record"
	noErrors         promise = "errors"
)

var promises = []promise{
	noSecondEffect, closedStaysShut, historyFollows, freshAnswers, neverAbsent, finishesOnlyPaid, statementsOnce, successStands,
	noWorkDropped, sameAlone, nothingHidden, cleanFinishes, recordHolds, noErrors,
}

type violation struct {
	promise promise
	detail  string
}

// freshFor is how long an answer of the provider may be acted on.
const freshFor = 30 * time.Second

// receive judges a command that reprise has sent, as it reaches the application. It returns the order to handle.
func (w *world) receive(payload string) *order {
	w.counts["sends"]++
	o, key := w.named(payload)
	switch {
	case o == nil:
		w.fail(noSecondEffect, "reprise sent %s, whose payment is being processed", payload)
		return nil
	case key != o.key || !o.isWanted():
		w.fail(closedStaysShut, "reprise sent %s, which its owner no longer wants", key)
		return nil
	case w.names == renamed && o.knownByFirstName && !w.shop.has(twoFlows):
		w.fail(historyFollows, "reprise sent %s, whose history is under a name that the configuration has dropped", key)
	case w.state(o) == "succeeded":
		return o // the handler will skip the charge
	case len(o.effects) > 0:
		w.fail(noSecondEffect, "reprise sent %s, which was paid already by %s", key, o.effects[0].id)
	case o.willLand():
		w.fail(noSecondEffect, "reprise sent %s, of which an earlier try is still to land", key)
	case w.shop.lane.wouldShow != nil && w.now().Sub(o.answeredAt) > freshFor:
		w.fail(freshAnswers, "reprise sent %s, and the provider's last answer about it was over %s old", key, freshFor)
	}
	return o
}

// receiveFinish judges a call to finish an order. It returns the order, if the application would go ahead.
func (w *world) receiveFinish(path string) *order {
	w.counts["calls to finish"]++
	o, key := w.named(path)
	switch {
	case o == nil || len(o.effects) == 0:
		w.fail(finishesOnlyPaid, "reprise asked to finish %s, which was never paid", path)
	case key != o.key || !o.isWanted():
		w.fail(closedStaysShut, "reprise asked to finish %s, which its owner no longer wants", key)
	case o.paid() == nil:
		w.fail(finishesOnlyPaid, "reprise asked to finish %s, whose payment is pending or refunded", key)
	default:
		return o
	}
	return nil
}

// checkRows holds the application's tables against the truth.
func (w *world) checkRows() {
	type row struct {
		Key, State         string
		Receipts, Messages int
	}
	var keys []string
	for _, o := range w.orders {
		keys = append(keys, o.key)
	}
	found, _ := w.db.Query(w.ctx, `
		SELECT k, coalesce((SELECT state FROM payments WHERE key = k), ''), (SELECT count(*) FROM receipts WHERE key = k),
			(SELECT count(*) FROM (SELECT payload FROM failed_jobs UNION ALL SELECT payload FROM jobs) messages
			 WHERE strpos(payload, k) > 0)
		FROM unnest($1::text[]) k`, keys)
	rows, err := pgx.CollectRows(found, pgx.RowToStructByPos[row])
	w.ok(err)
	for n, r := range rows {
		o := w.orders[n]
		switch {
		case r.Receipts > 1:
			w.fail(statementsOnce, "%s has %d receipts", o.key, r.Receipts)
		case o.recorded && !o.purged && (r.State != "succeeded" || r.Receipts == 0):
			w.fail(successStands, "the application recorded the success of %s, which is now %s with %d receipts", o.key, r.State, r.Receipts)
		case r.State == "succeeded" && len(o.effects) == 0:
			w.fail(finishesOnlyPaid, "%s is recorded as a success, and was never paid", o.key)
		case o.workLeft && r.Messages == 0:
			w.fail(noWorkDropped, "%s is not shipped, and its message is gone", o.key)
		}
	}
}

// look returns the dossiers of a selection.
func (w *world) look(selection preview.Selection) (cases []*preview.Case) {
	w.withReprise(func(product *ops.Ops) error {
		result, err := product.Preview(w.ctx, ops.PreviewRequest{Selection: selection})
		if err != nil {
			return err
		}
		cases = result.Cases
		return errors.Join(result.BrokenFlows...)
	})
	w.counts["verdicts"] += len(cases)
	for _, c := range cases {
		w.checkVerdict(c)
	}
	return cases
}

func (w *world) checkVerdict(c *preview.Case) {
	o, key := w.named(c.Key)
	if o == nil || key != o.key {
		return
	}
	switch c.Verdict.Evidence {
	case dossier.Produced, dossier.Pending, dossier.Reversed:
		o.seen = true
	case dossier.Absent:
		// Without "was", nothing is sent, but what the journal has seen is not carried over either.
		if o.seen && w.names != renamed && !isLateAndUntagged(o, c) {
			w.fail(neverAbsent, "the effect of %s was seen, and is now absent: %s", key, c.Verdict.Why)
		}
	}
	if c.Open && c.Verdict.Code == dossier.EffectAbsent && len(o.effects) > 0 {
		w.fail(neverAbsent, "%s was paid by %s, and is effect-absent: %s", key, o.effects[0].id, c.Verdict.Why)
	}
}

// checkVerdicts compares an order's dossiers, asked for by their key, with what a preview of everything shows.
func (w *world) checkVerdicts(o *order) {
	describe := func(cases []*preview.Case) (open []string) {
		for _, c := range cases {
			if c.Key == o.key && c.Open {
				open = append(open, c.ID.Flow+": "+string(c.Verdict.Code))
			}
		}
		slices.Sort(open)
		return open
	}
	crowd := w.look(preview.Selection{})
	for _, each := range w.orders {
		each.lastCode = ""
		if n := slices.IndexFunc(crowd, func(c *preview.Case) bool { return c.Key == each.key }); n >= 0 {
			each.lastCode = crowd[n].Verdict.Code
		}
	}
	inCrowd := describe(crowd)
	w.tell("    %s is open as %q", o.key, inCrowd)
	isAloneAlready := len(inCrowd) > 0 && len(inCrowd) == len(crowd)
	if !o.tried || isAloneAlready {
		return
	}
	alone := describe(w.look(preview.Selection{Keys: []string{o.key}, All: true}))
	// A crowd is listed rather than searched, so the failure of a search need not touch it.
	if w.outage == searchFails && strings.Contains(strings.Join(alone, ""), string(dossier.ProviderUnreachable)) {
		return
	}
	// The clock runs, so a quiet period can end between the two. It cannot end twice.
	if !slices.Equal(alone, inCrowd) && !slices.Equal(alone, describe(w.look(preview.Selection{}))) {
		w.fail(sameAlone, "%s is open as %q alone, and as %q among the others", o.key, alone, inCrowd)
	}
}

// conclude ends every outage, lets everything land, and gives the two commands that need no thought.
func (w *world) conclude() {
	w.tell("at the end, with every outage over, reconcile and replay")
	w.outage = noOutage
	for _, o := range w.orders {
		w.endProcessing(o)
	}
	w.pass(4 * time.Hour)
	open := w.recoverOnce()
	if w.names == renamed {
		// Until "was" says whose they are, no flow watches the dossiers that only the journal knows.
		w.names = renamedWithWas
		open = w.recoverOnce()
	}
	// Workers are slower than the replay, and an order is finished only after a quiet period.
	isUnderWay := func(o *order) bool { return open[o] != nil && w.isClean(o) && !w.shop.has(noWrites) }
	for pass := 1; pass < 3 && slices.ContainsFunc(w.orders, isUnderWay); pass++ {
		w.pass(20 * time.Minute)
		open = w.recoverOnce()
	}
	for _, o := range w.orders {
		w.checkEnd(o, open[o])
	}
	w.checkRecord()
}

// recoverOnce returns an open dossier of each order that still has one.
func (w *world) recoverOnce() map[*order]*preview.Case {
	w.reconcile()
	cases := w.look(preview.Selection{})
	if slices.ContainsFunc(cases, func(c *preview.Case) bool { return c.Verdict.Class == dossier.Replayable }) {
		w.replay(succeeds)
		cases = w.look(preview.Selection{})
	}
	w.checkRows()
	open := map[*order]*preview.Case{}
	for _, c := range cases {
		o, _ := w.named(c.Key)
		open[o] = c
	}
	return open
}

// checkEnd takes an open dossier of the order, or nil.
func (w *world) checkEnd(o *order, open *preview.Case) {
	if !o.tried {
		return
	}
	paid := o.paid()
	state := w.state(o)
	finished := o.purged || (state == "succeeded" && (o.shipped || !w.shop.finishes()))
	// A payment with no exact reference can only be found around the tries, and a closed dossier has no more of them.
	findable := paid != nil && paid.tagged && !w.shop.lane.hidesPayments
	knownWhenClosed := o.closedBy != 0 && len(o.effects) == o.effectsWhenClosed
	declined := o.closedBy == 0 && state == "failed_final"
	if findable && !finished && open == nil && !knownWhenClosed && !declined && !o.cancelled {
		w.fail(nothingHidden, "%s was paid by %s, is not finished, and has no open dossier", o.key, paid.id)
	}

	if !w.isClean(o) {
		return
	}
	w.counts["clean orders"]++
	switch {
	case open != nil && !w.shop.has(noWrites):
		w.fail(cleanFinishes, "%s is still open as %s: %s", o.key, open.Verdict.Code, open.Verdict.Why)
	case paid == nil:
		w.fail(cleanFinishes, "%s was never charged", o.key)
	case !finished && !w.shop.has(noWrites):
		w.fail(cleanFinishes, "%s is paid, and is not recorded or not shipped", o.key)
	}
}

// isClean reports whether an order must finish with no decision.
func (w *world) isClean(o *order) bool {
	return o.doubt == "" && o.isWanted() && !o.workLeft && w.shop.lane.provesAbsence
}

// checkRecord has the journal verified, and searched for what only the archive, which can be erased, may hold.
func (w *world) checkRecord() {
	var fault string
	w.withReprise(func(product *ops.Ops) error {
		found, err := product.Verify(w.ctx, "")
		fault = found.Fault
		return err
	})
	if fault != "" {
		w.fail(recordHolds, "the journal does not verify: %s", fault)
	}
	table := w.value(`
		SELECT name FROM (
			SELECT 'journal', entry::text FROM reprise.journal
			UNION ALL SELECT 'attempts', a::text FROM reprise.attempts a
			UNION ALL SELECT 'runs', r::text FROM reprise.runs r) kept (name, text)
		WHERE strpos(text, $1) > 0 LIMIT 1`, customer)
	if table != "" {
		w.fail(recordHolds, "reprise.%s quotes a customer, and cannot be erased", table)
	}
}

// isLateAndUntagged is a window that docs/safety.md lists. A request that lands hours late, without its exact reference,
// is found only while it is new, or by the id in its row. Looking stores nothing, so it can go out of sight again
// unless a run has seen it. The dossier must then stay with a person.
func isLateAndUntagged(o *order, c *preview.Case) bool {
	isTagged := slices.ContainsFunc(o.effects, func(e *effect) bool { return e.tagged })
	return !isTagged && len(c.Past().SeenIDs) == 0 && c.Verdict.Code == dossier.IndeterminateError
}
