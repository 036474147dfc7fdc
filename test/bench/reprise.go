package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
)

// configuration departs from the defaults in "rate" and "max_limit" alone.
const configuration = `version: 1
database: %q
timezone: UTC
providers:
  stripe: {type: stripe, base_url: %q, api_key: %s, account: %s, mode: test, reference: metadata.order, rate: %d}
flows:
  payments:
    effect: one charge per order
    owner: payments-team
    provider: stripe
    sends_key: true
    intentions:
      table: idempotency_keys
      columns:
        {key: idempotency_key, state: status, reference: order_ref, amount_minor: amount_cents, currency: currency,
         external_id: psp_id, created_at: created_at, updated_at: updated_at%s}
      writes:
        succeeded: ["UPDATE orders SET paid = true WHERE ref = @reference"]
        failed_retryable: []
    queues:
      - %s
    replay: %s
`

// reprise runs the binary on the outage's database.
func (o *outage) reprise(provider *simulator.Simulator, args ...string) (measurement, error) {
	command, err := o.repriseCommand(provider, args...)
	if err != nil {
		return measurement{}, err
	}
	return o.measure(command)
}

func (o *outage) repriseCommand(provider *simulator.Simulator, args ...string) (*exec.Cmd, error) {
	replay := "{via: queue, max_limit: 10000}"
	if o.app.console == "" {
		replay = fmt.Sprintf("{via: http, url: %q}", provider.URL+"/never-called")
	}
	path := filepath.Join(o.dir, "reprise.yaml")
	text := fmt.Sprintf(configuration, o.server.URL(o.name), provider.URL, simulator.APIKey, simulator.Account,
		o.rate, o.moreColumns, o.app.queue, replay)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return nil, err
	}
	return exec.CommandContext(o.ctx, o.binary, append(args, "--config", path)...), nil
}

// totals finds the count beside each of the two codes in preview's first table.
var totals = regexp.MustCompile(`(?m)^\s*(?:converged|replayable)\s+(effect-confirmed|effect-absent)\s+([\d,]+)\s`)

// preview runs the command as a person would, and checks its totals.
func (o *outage) preview(provider *simulator.Simulator, charged func(int) bool) (measurement, error) {
	m, err := o.reprise(provider, "preview")
	if err != nil {
		return m, err
	}
	got := map[dossier.Code]int{}
	want := map[dossier.Code]int{}
	for _, match := range totals.FindAllStringSubmatch(string(m.output), -1) {
		got[dossier.Code(match[1])], _ = strconv.Atoi(strings.ReplaceAll(match[2], ",", ""))
	}
	for n := 1; n <= o.failed; n++ {
		want[codeOf(charged(n))]++
	}
	if err := expect("preview's totals", fmt.Sprint(got), fmt.Sprint(want)); err != nil {
		return m, fmt.Errorf("%w\n%s", err, m.output)
	}
	return m, nil
}

func codeOf(charged bool) dossier.Code {
	if charged {
		return dossier.EffectConfirmed
	}
	return dossier.EffectAbsent
}

// previewEach runs "preview --json", and checks the verdict of every order.
func (o *outage) previewEach(provider *simulator.Simulator, charged func(int) bool) (measurement, error) {
	m, err := o.reprise(provider, "preview", "--json")
	if err != nil {
		return m, err
	}
	codes := map[string]dossier.Code{}
	for text := range bytes.Lines(m.output) {
		var line struct {
			Type, Key string
			Code      dossier.Code
		}
		if err := json.Unmarshal(text, &line); err != nil {
			return m, err
		}
		if line.Type == "dossier" {
			codes[line.Key] = line.Code
		}
	}
	for n := 1; n <= o.failed; n++ {
		if err := expect("the code of "+key(n), codes[key(n)], codeOf(charged(n))); err != nil {
			return m, err
		}
	}
	return m, expect("dossiers", len(codes), o.failed)
}
