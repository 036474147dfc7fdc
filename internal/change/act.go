package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/call"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/queues"
)

const (
	// ActWithin is how long the evidence of step 2 may be acted on.
	ActWithin = 30 * time.Second
	// parallelism is how many transactions or sends of a wave are under way at once.
	parallelism = 4
)

var (
	errLate        = errors.New("the evidence was older than 30 seconds by its turn")
	errWaveStopped = errors.New("others of its wave had failed")
)

// acting is step 3 of one wave.
type acting struct {
	run    *Run
	limits Limits
	// failures counts the changes that failed, and the sends that the application refused.
	failures atomic.Int64
	halted   atomic.Bool
}

// act is step 3. A local change ends here. A send that has left goes on to be followed.
func (r *Run) act(ctx context.Context, attempts wave, limits Limits) error {
	finishing := attempts.where(func(a *attempt) bool { return a.Intent.Finish != "" })
	others := attempts.where(func(a *attempt) bool { return a.Intent.Finish == "" })
	allowed := func(a *attempt) error { return r.stillAllowed(ctx, wave{a}) }
	return cmp.Or(r.changeAndSend(ctx, others, limits), r.finish(ctx, finishing, limits.Failures, allowed))
}

func (r *Run) changeAndSend(ctx context.Context, attempts wave, limits Limits) error {
	step := &acting{run: r, limits: limits}
	mayShare := func(a *attempt) bool { return limits.Pace == nil && a.fitsOneTransaction() }
	var workers errgroup.Group
	workers.SetLimit(parallelism)
	bundles, others := takeBundles(attempts)
	for _, group := range append(r.groups(others, mayShare), slices.DeleteFunc(bundles, endIfNotWhole)...) {
		work := func() error {
			performGroup(group, func(some wave) error { return step.perform(ctx, some) }, step.conclude)
			return nil
		}
		first := group[0]
		if first.isSend() && limits.Pace != nil && !step.halted.Load() {
			_ = limits.Pace.Wait(ctx) // an interruption is seen by stillAllowed
		}
		if !first.isSend() && (first.before.Aggregate != "" || first.restoresSharedMessage()) {
			// The dossiers of an aggregate change in order, and an item must see that another has restored their message.
			_ = work()
		} else {
			workers.Go(work)
		}
	}
	_ = workers.Wait()
	if step.halted.Load() {
		return audit.ErrHalted
	}
	return nil
}

// perform makes the changes of a group in one transaction, and then sends what the commit has not sent.
func (s *acting) perform(ctx context.Context, group wave) error {
	if s.limits.Failures > 0 && s.failures.Load() >= int64(s.limits.Failures) {
		return errWaveStopped
	}
	allowed := func() error { return s.run.stillAllowed(ctx, group) }
	if err := allowed(); err != nil {
		return err
	}
	uninterrupted := context.WithoutCancel(ctx)
	senders, err := s.run.announceSends(uninterrupted, group.where((*attempt).isSend))
	if err != nil {
		return err
	}
	err = s.run.commit(uninterrupted, group, allowed, func(tx *Tx, a *attempt) error {
		if !a.isSend() {
			return tx.changeLocally(uninterrupted, a)
		}
		if err := tx.writeIntention(uninterrupted, a); err != nil || !a.carries() {
			return err
		}
		return senders[a].Prepare(uninterrupted, tx)
	})
	// A send that follows its commit shares its transaction only with its bundle, of which it is the last.
	carrier := group[len(group)-1]
	if !carrier.isSend() || carrier.route.sentByCommit {
		return err
	}
	mayHaveCommitted := err == nil || errors.Is(err, errInDoubt)
	if err != nil {
		err = notSentBecause(err)
	} else {
		err = s.run.sendAfterCommit(uninterrupted, group, senders[carrier], allowed)
	}
	if err != nil && mayHaveCommitted && carrier.route.handsBack {
		s.run.keepUnsent(uninterrupted, carrier, err)
	}
	return err
}

// announceSends builds the senders, and marks the attempts in the journal as "may have been sent".
// The same statement reads the halt.
func (r *Run) announceSends(ctx context.Context, sends wave) (map[*attempt]Sender, error) {
	if len(sends) == 0 {
		return nil, nil
	}
	senders := make(map[*attempt]Sender, len(sends))
	for _, a := range sends {
		sender, err := a.route.newSender(ctx, r, a)
		if err != nil {
			return nil, err
		}
		senders[a] = sender
	}
	if err := r.MarkSent(ctx, sends.records()...); err != nil {
		return nil, err
	}
	crashPoint("after-mark")
	return senders, nil
}

// sendAfterCommit makes a send's one network write, or starts its one process.
func (r *Run) sendAfterCommit(ctx context.Context, group wave, sender Sender, allowed func() error) error {
	// No row guards this step, and a process that has just woken may not have noticed yet that its
	// lock is gone. Only the journal can say that the attempt is still this run's.
	if err := r.MarkSent(ctx, group.records()...); err != nil {
		return err
	}
	if err := allowed(); err != nil {
		return err
	}
	reply, err := sender.Send(ctx)
	if err == nil {
		carrier := group[len(group)-1]
		carrier.delivery = delivered
		carrier.reply = reply
	}
	crashPoint("after-send")
	return err
}

// notSentBecause reports a failed transaction before a send. Even if its commit is in doubt, the send is not.
func notSentBecause(err error) error {
	if errors.Is(err, errInDoubt) {
		err = errors.New(err.Error())
	}
	return fmt.Errorf("nothing was sent: %w", err)
}

// stillAllowed is asked before a group starts, before its commit and before each send.
func (r *Run) stillAllowed(ctx context.Context, group wave) error {
	now := r.engine.now()
	for _, a := range group {
		// Round(0) compares the wall clocks too: the monotonic one stands still while a laptop sleeps.
		if now.After(a.actBy) || now.Round(0).After(a.actBy.Round(0)) {
			return errLate
		}
	}
	return r.brake(ctx)
}

// conclude moves an attempt on from the way in which perform ended for it.
func (s *acting) conclude(a *attempt, err error) {
	if a.isSend() && a.route.sentByCommit {
		a.delivery = deliveryByCommit(err)
		if a.delivery.countsAsTry() {
			crashPoint("after-send")
		}
	}
	a.acted(err)
	a.unsendable = call.IsValueError(err)
	if (a.Outcome == dossier.OutcomeFailed && !a.unsendable) || a.reply.Refused {
		s.failures.Add(1)
	}
	if errors.Is(err, audit.ErrHalted) {
		s.halted.Store(true)
	}
}

// deliveryByCommit reads the end of a transaction whose commit is the send.
func deliveryByCommit(err error) delivery {
	switch {
	case err == nil:
		return delivered
	case errors.Is(err, errInDoubt):
		return maybeSent
	}
	return notSent
}

// harmless lists the errors that mean "nothing was done, and nothing is broken".
var harmless = []error{
	queues.ErrChanged, intentions.ErrChanged, audit.ErrHalted, audit.ErrTakenOver, audit.ErrLockLost, ErrInterrupted,
}

// acted ends an attempt, unless there is a send to follow.
func (a *attempt) acted(err error) {
	a.stale = true
	switch {
	case a.delivery.countsAsTry():
		a.phase = sent
	case err == nil:
		a.end(dossier.OutcomeSucceeded, a.Intent.String())
	case errors.Is(err, errInDoubt):
		a.end(dossier.OutcomeUnknown, err.Error()) // settling reads the truth from the rows
	case isAny(err, errLate, errWaveStopped):
		a.postponed = true
		a.end(dossier.OutcomeSkipped, err.Error())
	case isAny(err, harmless...):
		a.end(dossier.OutcomeSkipped, err.Error())
	default:
		a.end(dossier.OutcomeFailed, err.Error())
	}
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}
