package main

import (
	"context"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/daemon"
	"github.com/reprise/reprise/internal/report"
)

func (c *cli) serveCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use: "serve", GroupID: groupSetUp, Args: cobra.NoArgs,
		Short: "Reconcile on a schedule, serve metrics, receive webhooks and relay the outbox",
		Long: `Run until stopped. Reconcile each flow that has "reconcile_every", post alerts,
receive webhooks at POST /webhooks/{source}, deliver the events of the outbox,
and answer /metrics, /healthz and /readyz. It never replays a dossier.

You can run several replicas at once. Each one stays up while a database or a
provider is down. Logs go to stderr, as JSON with --json.

Exits 0 after SIGTERM or Ctrl-C, when its running work has finished.`,
		Example: `  reprise serve
  reprise serve --listen 0.0.0.0:8377 --json`,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.serve(cmd.Context(), listen) },
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8377", listenUsage)
	return cmd
}

func (c *cli) serve(ctx context.Context, address string) error {
	address, err := listenAddress(address)
	if err != nil {
		return err
	}
	var handler slog.Handler = slog.NewTextHandler(c.out.Stderr, nil)
	if c.out.JSON {
		handler = slog.NewJSONHandler(c.out.Stderr, nil)
	}
	log := slog.New(handler)
	c.waiting = func(message string) { log.Warn(message) }
	providers := daemon.NewProviders()
	c.hooks = providers.Hooks
	operations, err := c.open()
	if err != nil {
		return err
	}
	journal, err := operations.JournalPool()
	if err != nil {
		return err
	}
	listener, err := listen(address)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	err = daemon.Run(ctx, listener, daemon.Options{
		Ops: operations, Journal: journal, Providers: providers, Author: author(""), Log: log,
	})
	if err == nil && c.out.JSON {
		report.Line(c.out.Stdout, map[string]string{"type": "summary"})
	}
	return err
}
