package ops

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/change"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

// CollectRequest asks to move the dead letters of the named flows, or of all, from their broker to the journal.
type CollectRequest struct {
	Caller
	Flows []string
	// Return asks for the reverse: every collected message goes back to its dead-letter queue.
	Return bool
	// Resume goes on although too many collections were cut short.
	Resume bool
}

// Move is the messages of one dead-letter queue that would move, or that did.
type Move struct {
	Queue string
	Count int
}

// PreparedCollect is a checked and counted list of dead-letter queues.
type PreparedCollect struct {
	permit  *permit
	view    *preview.View
	request CollectRequest
	moves   []plannedMove
	// Gaps has the error of each queue that cannot be collected.
	Gaps Gaps
}

type plannedMove struct {
	queue queues.DeadLetterQueue
	count int
	// letters are the rows to return.
	letters []int64
}

func (r CollectRequest) check() error {
	switch {
	case r.Return && r.Resume:
		return Refusal("--resume is for collecting, so it does not go with --return")
	case (r.Return || r.Resume) && !r.DryRun && strings.TrimSpace(r.Reason) == "":
		return Refusal(`--return and --resume need your reason for the journal; add --reason "the cause is fixed"`)
	}
	return r.Check(Collect)
}

// PrepareCollect counts what would move. It needs only the journal and the broker, and settles no dead run:
// recovery may itself be waiting for these messages.
func (o *Ops) PrepareCollect(ctx context.Context, r CollectRequest) (*PreparedCollect, error) {
	if err := r.check(); err != nil {
		return nil, err
	}
	prepared, err := o.prepareCollect(ctx, r)
	if err == nil && len(prepared.moves)+len(prepared.Gaps.BrokenFlows) == 0 {
		return nil, Refusal("there is nothing to collect: only a flow whose failed messages are in RabbitMQ needs it")
	}
	return prepared, err
}

func (o *Ops) prepareCollect(ctx context.Context, r CollectRequest) (*PreparedCollect, error) {
	flows, err := o.flows(r.Flows)
	if err != nil {
		return nil, err
	}
	engine, err := o.app.Engine()
	if err != nil {
		return nil, err
	}
	prepared := &PreparedCollect{request: r, view: o.app.Sources.View()}
	deadLetters := engine.DeadLetterQueues(flows)
	if !r.DryRun && len(deadLetters) > 0 {
		if err := engine.Journal.Writable(ctx); err != nil {
			return nil, err
		}
		prepared.permit = newPermit(engine, Collect, r.Caller)
	}
	for _, queue := range deadLetters {
		move, err := planMove(ctx, engine, queue, r)
		_, misconfigured := errors.AsType[*config.Error](err)
		switch {
		case misconfigured, errors.Is(err, queues.ErrBrokerUnreadable), errors.Is(err, change.ErrCollectingStopped):
			prepared.Gaps.BrokenFlows = append(prepared.Gaps.BrokenFlows, err)
		case err != nil:
			return nil, err
		default:
			prepared.moves = append(prepared.moves, move)
		}
	}
	return prepared, nil
}

func planMove(
	ctx context.Context, engine *change.Engine, queue queues.DeadLetterQueue, r CollectRequest,
) (move plannedMove, err error) {
	move.queue = queue
	move.count, err = queue.Waiting(ctx)
	switch {
	case err != nil:
	case r.Return:
		move.letters, err = engine.Journal.LetterIDs(ctx, queue.Source())
		move.count = len(move.letters)
	case move.count > 0 && !r.Resume:
		err = engine.CheckCollectable(ctx, queue)
	}
	return move, err
}

// Summary says what Run would move, or after it what it did.
func (p *PreparedCollect) Summary() []Move {
	var moves []Move
	for _, move := range p.moves {
		moves = append(moves, Move{Queue: move.queue.Name(), Count: move.count})
	}
	return moves
}

// Total counts the messages of the summary.
func (p *PreparedCollect) Total() int {
	total := 0
	for _, move := range p.moves {
		total += move.count
	}
	return total
}

// Run moves the messages, as one run of the journal. With nothing to move it starts none, and returns 0.
// A run that is returned with an error was stopped part of the way.
func (p *PreparedCollect) Run(ctx context.Context) (audit.RunID, error) {
	if err := p.permit.use(); err != nil {
		return 0, err
	}
	if p.Total() == 0 {
		return 0, nil
	}
	run, err := p.permit.engine.Start(ctx, p.permit.actor, p.view, slices.Values([]*preview.Case{}))
	if err != nil {
		return 0, err
	}
	var stop error
	for i := range p.moves {
		move := &p.moves[i]
		var err error
		switch {
		case p.request.Return:
			move.count, err = run.Return(ctx, move.queue, move.letters)
		case p.request.Resume:
			move.count, err = run.ResumeCollecting(ctx, move.queue)
		default:
			move.count, err = run.Collect(ctx, move.queue)
		}
		stop = cmp.Or(stop, err) // one queue's trouble holds up no other
	}
	return run.ID, run.Finish(ctx, stop).Stop
}

// collectFirst collects for an operation that is about to judge these flows, or all of them.
// A broker that cannot be read is left for that operation to report, if it needs that broker.
func (o *Ops) collectFirst(ctx context.Context, caller Caller, flows []string) error {
	if caller.DryRun {
		return o.warnOfBacklog(ctx, caller, flows)
	}
	prepared, err := o.prepareCollect(ctx, CollectRequest{Caller: caller, Flows: flows})
	if err != nil {
		return err
	}
	if prepared.Total() > 0 {
		run, err := prepared.Run(ctx)
		if err != nil {
			return err
		}
		caller.warn("Collected " + count(prepared.Total(), "message") + " first, in run " + run.String() + ".")
	}
	stopped := func(err error) bool { return errors.Is(err, change.ErrCollectingStopped) }
	if i := slices.IndexFunc(prepared.Gaps.BrokenFlows, stopped); i >= 0 {
		return prepared.Gaps.BrokenFlows[i]
	}
	return nil
}

// warnOfBacklog tells an operation that does not collect what it leaves out. It too leaves a broker's error to it.
func (o *Ops) warnOfBacklog(ctx context.Context, caller Caller, names []string) error {
	flows, err := o.flows(names)
	backlog, _ := preview.Backlog(ctx, flows)
	for _, waiting := range backlog {
		caller.warn(number(waiting.Count) + " not collected in " + waiting.Queue + `, and left out; run "reprise collect".`)
	}
	return err
}
