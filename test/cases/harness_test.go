// Package cases runs the real binary on small incidents, one behaviour a test.
package cases

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/demo/shop"
	"github.com/reprise/reprise/internal/testkit/clitest"
	"github.com/reprise/reprise/internal/testkit/shoptest"
)

var order = shoptest.Order

type incident struct {
	*shoptest.World
	cli    clitest.CLI
	config string
}

// unmigrated is a shop with no guard of its own, whose workers are stopped.
func unmigrated(t *testing.T, options shop.Options, settings shop.Settings) *incident {
	t.Helper()
	t.Parallel()
	if options.Guard == shop.GuardUsual {
		options.Guard = shop.GuardNone
	}
	i := &incident{World: shoptest.New(t, options)}
	i.config = i.Shop.Config(settings)
	i.cli = clitest.New(t, i.config).With("REPRISE_AUTHOR=first-operator")
	return i
}

func stageWith(t *testing.T, options shop.Options, settings shop.Settings) *incident {
	t.Helper()
	i := unmigrated(t, options, settings)
	i.cli.Must("migrate")
	return i
}

// stage is the usual incident: Symfony, Stripe, via: queue, and a worker that runs.
func stage(t *testing.T) *incident {
	t.Helper()
	i := stageWith(t, shop.Options{}, shop.Settings{})
	i.Shop.StartWorker()
	return i
}

// edit replaces a passage of the configuration.
func (i *incident) edit(old, replacement string) {
	i.T.Helper()
	if !strings.Contains(i.config, old) {
		i.T.Fatalf("the configuration has no %q", old)
	}
	i.config = strings.Replace(i.config, old, replacement, 1)
	i.cli.Configure(i.config)
}

// setFlow replaces the flow's settings, which are indented by four spaces.
func (i *incident) setFlow(settings string) {
	i.T.Helper()
	_, flow, _ := strings.Cut(i.config, "\n  payments:\n")
	i.edit(flow, strings.TrimPrefix(settings, "\n")+"\n")
}

// changing completes the arguments of a command that changes things.
func changing(args ...string) []string { return append(args, "--yes", "--reason", "a test", "--json") }

func (i *incident) change(args ...string) clitest.Result {
	i.T.Helper()
	return i.cli.Run(changing(args...)...)
}

// expectCodes checks the code of every open dossier.
func (i *incident) expectCodes(want map[string]string) {
	i.T.Helper()
	result := i.cli.Must("preview", "--json")
	if got := result.ByKey("dossier", "code"); !maps.Equal(got, want) {
		i.T.Errorf("want the codes %v from %s", want, result)
	}
}

// expectOutcomes checks the outcome of every attempt.
func (i *incident) expectOutcomes(result clitest.Result, want map[string]string) {
	i.T.Helper()
	if got := result.ByKey("attempt", "outcome"); !maps.Equal(got, want) {
		i.T.Errorf("want the outcomes %v from %s", want, result)
	}
}

// expectFailed checks that the queue holds exactly these keys, all in the failure queue.
func (i *incident) expectFailed(want ...string) {
	i.T.Helper()
	got := slices.Sorted(slices.Values(i.FailedKeys()))
	slices.Sort(want)
	if !slices.Equal(got, want) || len(i.Messages()) != len(want) {
		i.T.Errorf("%d messages, of which %v are failed; want only %v, failed", len(i.Messages()), got, want)
	}
}

func expect[T comparable](i *incident, what string, got, want T) {
	i.T.Helper()
	if got != want {
		i.T.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// sends counts the commands that reached the shop for orders 1 to last.
func (i *incident) sends(last int) (count int) {
	for n := 1; n <= last; n++ {
		count += i.Shop.Deliveries(order(n).Key)
	}
	return count
}

// tables prints the application's rows, to compare byte for byte.
func (i *incident) tables() (all string) {
	i.T.Helper()
	for _, table := range []string{"orders", "receipts", "idempotency_keys", "messenger_messages"} {
		all += i.Value("SELECT string_agg(t::text, E'\\n' ORDER BY t::text) FROM "+table+" t") + "\n"
	}
	return all
}
