package daemon

import (
	"context"
	"log/slog"
)

// about gives the attributes that name a dossier in a log line, leaving out those that are empty.
func about(flow, key, reference, correlationID string) []any {
	var attrs []any
	for _, pair := range [][2]string{{"flow", flow}, {"key", key}, {"reference", reference}, {"correlation_id", correlationID}} {
		if pair[1] != "" {
			attrs = append(attrs, slog.String(pair[0], pair[1]))
		}
	}
	return attrs
}

// atLeast keeps a library's routine lines out of the log.
type atLeast struct {
	slog.Handler
	level slog.Level
}

func (h atLeast) Enabled(_ context.Context, level slog.Level) bool { return level >= h.level }
