package change

import (
	"context"
	"net/http"

	"github.com/reprise/reprise/internal/call"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/queues"
)

// httpSender sends the command to the application's own endpoint.
type httpSender struct {
	request *call.Prepared
	flow    *preview.Flow
}

func newHTTPSender(ctx context.Context, r *Run, a *attempt) (Sender, error) {
	settings := &a.now.Flow.Replay.Call
	input, err := r.callInput(ctx, a.now, settings)
	if err != nil {
		return nil, err
	}
	if !a.now.NeedsNoMessage {
		input.Body, err = storedBody(ctx, a)
		if err != nil {
			return nil, err
		}
	}
	request, err := call.Prepare(settings, input)
	return httpSender{request: request, flow: a.now.Flow}, err
}

// storedBody is the chosen message's command, or else the one stored with the intention.
func storedBody(ctx context.Context, a *attempt) ([]byte, error) {
	flow := a.now.Flow
	if a.Intent.Sent == nil {
		return flow.Records.Command(ctx, a.now.Intention)
	}
	queue, err := binding(flow, a.Intent.Sent.Queue)
	if err != nil {
		return nil, err
	}
	row, err := queue.Reader.Decode(a.message)
	if err != nil {
		return nil, err
	}
	if row.Payload == nil || row.Payload.Command() == nil {
		return nil, queues.ErrChanged
	}
	return row.Payload.Command(), nil
}

// Prepare has nothing to do: a request leaves the failure queue alone.
func (httpSender) Prepare(context.Context, *Tx) error {
	return nil
}

func (s httpSender) Send(ctx context.Context) (Reply, error) {
	answer, err := s.request.Make(ctx)
	if err != nil {
		return Reply{}, err
	}
	reply := replyTo(s.flow, answer)
	reply.Handled = answer.OK
	switch answer.Status {
	case 0, http.StatusConflict, http.StatusBadGateway, http.StatusGatewayTimeout:
		// After a lost reply, a 409 or a gateway's error, the application may still be at work.
	default:
		reply.Refused = !answer.OK
	}
	return reply, nil
}
