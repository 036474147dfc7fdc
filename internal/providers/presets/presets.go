// Package presets holds the providers that are no more than settings of "type: http". Each is one YAML file
// in this folder, and its name is its type.
package presets

import (
	"cmp"
	"embed"
	"fmt"
	"strings"
	"sync"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/providers/httpjson"
)

//go:embed *.yaml
var files embed.FS

// preset is one file.
type preset struct {
	// Title is the provider's name in reports.
	Title string `yaml:"title"`
	// Live and Test hold the settings of "type: http" that depend on the mode.
	Live config.Block `yaml:"live"`
	Test config.Block `yaml:"test"`
	// Settings are the keys that a user writes. Each becomes one of "vars", and so does "mode".
	Settings map[string]setting `yaml:"settings"`
	// Declare lists the keys of "absence" that only the user can know. Without them, nothing is proven absent.
	Declare map[string]setting `yaml:"declare"`
	// HTTP is a block of "type: http". The user's keys are laid over it.
	HTTP config.Block `yaml:"http"`

	name  string
	block config.Block
}

// setting is one key, as init and error messages explain it.
type setting struct {
	Help    string `yaml:"help"`
	Example string `yaml:"example"`
	// Default makes the key optional.
	Default string `yaml:"default"`
	// Secret names the variable that init writes, in place of asking.
	Secret string `yaml:"secret"`
}

// merged lists the keys whose own keys can be overridden one by one.
var merged = []string{"headers", "vars", "fields", "statuses", "absence", "only", "except"}

// Types describes every preset, by name. A file is parsed only when its type is used.
func Types() []providers.Type {
	entries, _ := files.ReadDir(".") // they are embedded
	var types []providers.Type
	for _, entry := range entries {
		source, _ := files.ReadFile(entry.Name())
		types = append(types, TypeOf(strings.TrimSuffix(entry.Name(), ".yaml"), string(source)))
	}
	return types
}

// TypeOf describes the preset that a file holds.
func TypeOf(name, source string) providers.Type {
	load := sync.OnceValues(func() (*preset, error) { return parse(name, source) })
	return providers.Type{
		Name:    name,
		Options: httpjson.Options{},
		Preset:  source,
		New: func(block config.Block, env providers.Env) (providers.Provider, error) {
			p, err := load()
			if err != nil {
				return nil, err
			}
			return p.build(block, env)
		},
		Draft: func(page *form.Page, _ providers.Site) {
			if p, err := load(); err == nil {
				p.draft(page)
			}
		},
		IgnoredFilter: config.Advice{Fix: `remove what overrides the preset's "url" or "fields"`},
	}
}

func parse(name, source string) (*preset, error) {
	block, err := config.ParseBlock([]byte(source))
	p := &preset{name: name, block: block}
	if err == nil {
		err = block.Decode(p)
	}
	if err != nil {
		return nil, fmt.Errorf("the preset %s is damaged: %w", name, err)
	}
	return p, nil
}

// keys lists the preset's own keys, in the order of its file.
func (p *preset) keys() []string { return p.block.At("settings").Keys() }

// build lays the user's block over the preset's.
func (p *preset) build(block config.Block, env providers.Env) (providers.Provider, error) {
	_, overrides := block.Split(append(p.keys(), "mode", "type")...)
	// A misspelt key is named as such, before the key that it was meant to be is missed.
	if err := overrides.Decode(new(httpjson.Options)); err != nil {
		return nil, err
	}
	vars, err := p.readSettings(block)
	if err != nil {
		return nil, err
	}
	defaults := p.Test.Over(p.HTTP, merged...)
	if vars["mode"] == "live" {
		defaults = p.Live.Over(p.HTTP, merged...)
	}
	if overrides.At("absence").IsZero() && len(p.Declare) > 0 {
		_, defaults = defaults.Split("absence")
	} else if err := p.checkDeclared(overrides.At("absence")); err != nil {
		return nil, err
	}
	title := p.Title
	if account := vars["account"]; account != "" {
		title += " " + account
	}
	described := httpjson.Described{Title: title + " (" + vars["mode"] + ")", Vars: vars}
	return described.New(overrides.Over(defaults, merged...), env)
}

func (p *preset) readSettings(block config.Block) (map[string]string, error) {
	mode := strings.ToLower(strings.TrimSpace(block.At("mode").Text()))
	if mode == "sandbox" {
		mode = "test"
	}
	if mode != "live" && mode != "test" {
		return nil, block.At("mode").Errorf(`"type: %s" needs "mode: live" or "mode: test"`, p.name)
	}
	vars := map[string]string{"mode": mode}
	for _, key := range p.keys() {
		s := p.Settings[key]
		at := block.At(key)
		vars[key] = strings.TrimSpace(at.Text())
		if at.IsZero() {
			vars[key] = s.Default
		}
		if vars[key] == "" {
			return nil, at.Fault(fmt.Sprintf(`"type: %s" needs %q: %s`, p.name, key, s.Help), "write "+s.line(key))
		}
	}
	return vars, nil
}

func (p *preset) checkDeclared(absence config.Block) error {
	for _, key := range p.block.At("declare").Keys() {
		if s := p.Declare[key]; absence.At(key).IsZero() {
			return absence.Fault(fmt.Sprintf(`"absence" needs %q: %s`, key, s.Help), "add "+s.line(key))
		}
	}
	return nil
}

// line shows how the key is written.
func (s setting) line(key string) string {
	if s.Secret != "" {
		return key + ": ${" + s.Secret + "}"
	}
	return key + ": " + cmp.Or(s.Default, s.Example)
}

// draft writes the block for init. It guesses nothing that would let an empty answer be believed.
func (p *preset) draft(page *form.Page) {
	page.Comment(`These keys complete the preset that "reprise init --preset-source %s" prints.`, p.name)
	page.Comment("live or test. A key of the other mode is refused.")
	page.Line("mode: live")
	for _, key := range p.keys() {
		s := p.Settings[key]
		help := strings.ToUpper(s.Help[:1]) + s.Help[1:] + "."
		if s.Secret != "" {
			page.Comment("%s", help)
			page.Line("%s", s.line(key))
			continue
		}
		title := fmt.Sprintf("What is the %s at %s?", key, p.Title)
		page.Answer(key, form.Question{Title: title, Help: help, Example: cmp.Or(s.Example, s.Default),
			Suggested: s.Default})
	}
	if len(p.Declare) == 0 {
		return
	}
	page.Comment("Until you declare these, what %s does not show needs a person.", p.Title)
	var lines []string
	for _, key := range p.block.At("declare").Keys() {
		page.Comment("%s is %s.", key, p.Declare[key].Help)
		lines = append(lines, p.Declare[key].line(key))
	}
	page.Line("# absence: {%s}", strings.Join(lines, ", "))
}
