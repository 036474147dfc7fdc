package config

import (
	"strings"
	"testing"
)

func flowWith(t *testing.T, writes, settings string) (*Flow, error) {
	t.Helper()
	cfg, err := Parse([]byte(`version: 1
database: postgres://db/shop
providers: {psp: {type: http}}
flows:
  payments:
    provider: psp
    intentions: {table: t, columns: {key: k, state: s, created_at: c}, writes: ` + writes + `}
    ` + settings + "\n"))
	if err != nil {
		return nil, err
	}
	return cfg.Flows[0], nil
}

func TestAFinishThatMakesNoSenseIsRefusedWithItsFix(t *testing.T) {
	const replays = "replay: {via: http, url: \"http://shop/pay\"}\n    "
	for settings, says := range map[string]string{
		replays + "finish: {via: replay}":                              `add "writes: {succeeded: []}"`,
		"finish: {via: replay}":                                        `needs "replay"`,
		"finish: {via: comand}":                                        `did you mean "command"`,
		"finish: command":                                              `needs "command"`,
		"finish: {via: http}":                                          `needs "url"`,
		"finish: {via: http, ulr: x}":                                  `did you mean "url"`,
		`finish: {via: none, url: "http://shop"}`:                      `"url" has no use`,
		`finish: {via: command, command: [x], body: "{}"}`:             `a command has no "body"`,
		`finish: {via: http, url: "http://shop", body: "id={key}"}`:    `"body" is not JSON`,
		`replay: {via: command, command: [retry-everything]}`:          "names no dossier",
		`finish: {via: http, url: "http://shop", env: [DATABASE_URL]}`: `"env" is for a command`,
	} {
		if _, err := flowWith(t, "{}", settings); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", settings, err)
		}
	}
}

func TestABodyInYAMLIsJSON(t *testing.T) {
	flow, err := flowWith(t, "{}", `finish: {via: http, url: "http://shop/{id}",
      body: {amount: {amount_minor}, note: "for {key}", n: 3, zip: "007", ok: true, none: null, list: [a, {b: 1.5}]}}`)
	if err != nil {
		t.Fatal(err)
	}
	want := `{"amount":{amount_minor},"note":"for {key}","n":3,"zip":"007","ok":true,"none":null,"list":["a",{"b":1.5}]}`
	if got := string(flow.Finish.Body); got != want {
		t.Errorf("got %s", got)
	}
	if got := strings.Join(flow.Finish.Placeholders(), " "); got != "amount_minor id key" {
		t.Errorf("placeholders: %s", got)
	}
}
