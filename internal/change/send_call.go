package change

import (
	"context"

	"github.com/reprise/reprise/internal/call"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/preview"
)

// callInput gathers what a case gives to one of its flow's calls.
func (r *Run) callInput(ctx context.Context, c *preview.Case, settings *config.Call) (call.Input, error) {
	values, err := c.CallValues(ctx, settings, effectID(c))
	input := call.Input{Values: values, Dir: r.engine.Dir}
	if c.Intention != nil {
		input.Traceparent = c.Intention.Traceparent
	}
	return input, err
}

// replyTo reads the part of an answer that means the same for a request and for a command.
func replyTo(flow *preview.Flow, answer call.Answer) Reply {
	reply := Reply{Summary: answer.String()}
	said := answer.Summary + ": " + answer.Text
	if pattern := classify.FirstMatch(flow.Errors.Final, said); pattern != nil {
		reply.FinalPattern = pattern.String()
	}
	reply.Indeterminate = !answer.OK && isIndeterminate(flow, answer.Text)
	return reply
}

// isIndeterminate applies the provider's own patterns only to a reply that passes its error on: the
// application's own "Internal Server Error" says nothing of the provider.
func isIndeterminate(flow *preview.Flow, reply string) bool {
	if flow.Provider != nil {
		if quotes := flow.Provider.Info().Quoted; quotes != nil && quotes(reply) {
			return flow.Policy.IsIndeterminate(reply)
		}
	}
	return classify.Matches(flow.Errors.Indeterminate, reply)
}
