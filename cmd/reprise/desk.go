package main

import (
	"context"
	"net/netip"
	"os"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/desk"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/report"
)

type deskOptions struct {
	listen, passwords, userHeader string
	proxies                       []string
}

func (c *cli) deskCommand() *cobra.Command {
	var o deskOptions
	cmd := &cobra.Command{
		Use: "desk", GroupID: groupLook, Args: cobra.NoArgs,
		Short: "Serve a read-only web site for people who have no shell",
		Long: `Serve the overview, lists, search, dossiers, runs and runbooks as web pages, until stopped. It changes
nothing, shows no payload, and works with a read-only role. On any address but loopback, it needs
--passwords, or --user-header with --proxy. It speaks plain HTTP: put TLS in front of it.

Exits 0 after SIGTERM or Ctrl-C.`,
		Example: `  reprise desk
  reprise desk --listen :8378 --passwords desk.htpasswd
  reprise desk --listen :8378 --user-header X-Forwarded-User --proxy 10.0.0.0/24`,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.desk(cmd.Context(), o) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.listen, "listen", "127.0.0.1:8378", listenUsage)
	flags.StringVar(&o.passwords, "passwords", "", "let in the people of this `file`, as \"htpasswd -B\" writes it")
	flags.StringVar(&o.userHeader, "user-header", "", "let in whom a proxy names in this `header`")
	flags.StringArrayVar(&o.proxies, "proxy", nil, "`address` or network of a proxy whose header is believed")
	cmd.MarkFlagsRequiredTogether("user-header", "proxy")
	return cmd
}

func (c *cli) desk(ctx context.Context, o deskOptions) error {
	address, err := listenAddress(o.listen)
	if err != nil {
		return err
	}
	access, err := o.access()
	if err != nil {
		return err
	}
	if !desk.IsLoopback(address) && !access.Authenticates() {
		return usagef("on %s, anyone who can reach this machine could read your customers' payments; "+
			"add --passwords FILE, or --user-header with --proxy", address)
	}
	c.hooks = func(string) providers.Hooks { return providers.Hooks{} } // nobody watches this terminal's progress
	operations, err := c.open()
	if err != nil {
		return err
	}
	listener, err := listen(address)
	if err != nil {
		return err
	}
	url := "http://" + listener.Addr().String()
	if c.out.JSON {
		report.Line(c.out.Stdout, map[string]string{"type": "listening", "url": url})
	} else {
		c.out.Printf("The desk is at %s. Ctrl-C stops it.\n", url)
	}
	err = desk.New(ctx, operations).Serve(ctx, listener, access)
	if err == nil && c.out.JSON {
		report.Line(c.out.Stdout, map[string]string{"type": "summary"})
	}
	return err
}

func (o deskOptions) access() (*desk.Access, error) {
	access := &desk.Access{UserHeader: o.userHeader}
	for _, text := range o.proxies {
		network, err := parseNetwork(text)
		if err != nil {
			return nil, usagef("--proxy takes an address such as 10.0.0.7, or a network such as 10.0.0.0/24, not %q", text)
		}
		if network.Bits() == 0 {
			return nil, usagef("--proxy %s would believe anyone's header; list the proxy's own address", text)
		}
		access.Proxies = append(access.Proxies, network)
	}
	if o.passwords == "" {
		return access, nil
	}
	file, err := os.Open(o.passwords)
	if err != nil {
		return nil, usagef("--passwords: %v", err)
	}
	defer func() { _ = file.Close() }()
	access.Passwords, err = desk.ReadPasswords(file)
	if err != nil {
		return nil, usagef("--passwords %s: %v", o.passwords, err)
	}
	return access, nil
}

func parseNetwork(text string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Prefix(address.BitLen())
	}
	return netip.ParsePrefix(text)
}
