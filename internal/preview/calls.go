package preview

import (
	"context"
	"slices"

	"github.com/reprise/reprise/internal/call"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/queues"
)

// ReplayNeedsMessage reports whether the flow's replay takes anything from a stored message or command.
// If not, a dossier can be sent from its own values.
func (f *Flow) ReplayNeedsMessage(ctx context.Context) (bool, error) {
	if f.Replay == nil {
		return true, nil
	}
	switch f.Replay.Via {
	case config.ViaHTTP:
		return f.requestNeedsStoredBody(ctx)
	case config.ViaCommand:
		return f.commandNamesMessage(ctx)
	}
	return true, nil
}

// requestNeedsStoredBody is false if "body" gives one. It is also false in a flow that stores no command
// anywhere, and whose request names the dossier by placeholders.
func (f *Flow) requestNeedsStoredBody(ctx context.Context) (bool, error) {
	if f.Replay.Body != "" {
		return false, nil
	}
	if len(f.Bindings) > 0 || len(f.Replay.Placeholders()) == 0 {
		return true, nil
	}
	mapping, err := f.Records.Mapping(ctx)
	_, stored := mapping.Columns["command"]
	return stored, err
}

// commandNamesMessage reports whether a placeholder stands for a column of the failed row. That must be known
// without a row, or the intention's {id} could be given to a command that expects a message's.
func (f *Flow) commandNamesMessage(ctx context.Context) (bool, error) {
	placeholders := f.Replay.Placeholders()
	if len(placeholders) == 0 {
		return true, nil
	}
	placeholders = slices.DeleteFunc(placeholders, call.NamesDossier)
	if len(placeholders) == 0 {
		return false, nil
	}
	for _, binding := range f.Bindings {
		reader, knowsColumns := binding.Reader.(queues.Columnar)
		if !knowsColumns {
			return true, nil
		}
		columns, err := reader.Columns(ctx)
		if err != nil {
			return true, err
		}
		if slices.ContainsFunc(placeholders, func(name string) bool { return slices.Contains(columns, name) }) {
			return true, nil
		}
	}
	return false, nil
}

// CallValues gives the placeholders of a call the case's values, and those of its intention's columns.
func (c *Case) CallValues(ctx context.Context, settings *config.Call, externalID string) (call.Values, error) {
	values := call.Of(&c.Dossier, externalID)
	lacks := func(name string) bool { return values[name] == "" && !call.NamesDossier(name) }
	if c.Flow.Records == nil || !slices.ContainsFunc(settings.Placeholders(), lacks) {
		return values, nil
	}
	columns, err := c.Flow.Records.Values(ctx, &c.Dossier)
	values.Fill(columns)
	return values, err
}
