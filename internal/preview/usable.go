package preview

import (
	"context"
	"errors"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
)

// UsableFlows narrows a selection to the flows whose configuration fits the database, and returns the others'
// errors. When none is left, the selection stays as it is, and judging it gives the error.
func (s *Sources) UsableFlows(ctx context.Context, selection Selection) (Selection, []error) {
	var usable []string
	var broken []error
	for _, flow := range s.Flows {
		if len(s.Flows) < 2 || !among(selection.Flows, flow.Name) {
			continue
		}
		if err := s.probe(ctx, flow); misconfigured(err) {
			broken = append(broken, err)
		} else {
			usable = append(usable, flow.Name)
		}
	}
	if len(usable) == 0 || len(broken) == 0 {
		return selection, nil
	}
	selection.Flows = usable
	return selection, broken
}

// probe checks the tables of a flow, and of those that it is tied to, without reading a row.
func (s *Sources) probe(ctx context.Context, flow *Flow) error {
	for _, tied := range s.related([]*Flow{flow}) {
		if tied.Records != nil {
			if _, err := tied.Records.Mapping(ctx); err != nil {
				return err
			}
		}
		for _, binding := range tied.Bindings {
			if err := binding.Reader.Load(ctx, nil, func(*queues.Row, queues.Original) error { return nil }); err != nil {
				return err
			}
		}
	}
	return nil
}

// misconfigured is true of the error of one broken flow, which stops no other: its configuration
// does not fit the database, or its broker cannot be read.
func misconfigured(err error) bool {
	_, broken := errors.AsType[*config.Error](err)
	return broken || errors.Is(err, queues.ErrBrokerUnreadable)
}
