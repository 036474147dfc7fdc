// Package config reads reprise.yaml. Each adapter decodes its own Block.
package config

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Version is the version of the file's format.
const Version = 1

// Config is the whole file.
type Config struct {
	Version   Count            `yaml:"version"`
	Database  string           `yaml:"database"`
	Journal   string           `yaml:"journal"` // default: Database
	Timezone  Zone             `yaml:"timezone"`
	Providers map[string]Block `yaml:"providers"`

	Outbox   *Outbox             `yaml:"outbox"`
	Webhooks map[string]*Webhook `yaml:"webhooks"`
	Alerts   Alerts              `yaml:"alerts"`

	// UnrelatedFlows names flows that the journal knows, and whose keys have nothing to do with this file's.
	UnrelatedFlows Strings `yaml:"unrelated_flows"`

	// Flows are in the order of the file.
	Flows []*Flow `yaml:"-"`
	// Dir is the file's folder, against which relative paths are read.
	Dir    string `yaml:"-"`
	Source Block  `yaml:"-"`
}

// Load reads and checks a file.
func Load(path string) (*Config, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, Block{}.Fault(path+" does not exist",
			`write one with "reprise init --database URL", or name yours with --config`)
	}
	if err != nil {
		return nil, located(err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, located(err)
	}
	config, err := Parse(data)
	if err != nil {
		return nil, err
	}
	config.Dir, err = filepath.Abs(filepath.Dir(path))
	return config, err
}

// Parse reads and checks a file's content.
func Parse(data []byte) (*Config, error) {
	root, err := ParseBlock(data)
	if err != nil {
		return nil, err
	}
	if len(root.Keys()) == 0 {
		return nil, root.Fault("the file holds no settings", `it starts with "version: 1"`)
	}
	config := &Config{Source: root}
	_, rest := root.Split("flows")
	if err := rest.Decode(config); err != nil {
		return nil, err
	}
	switch {
	case config.Version > Version:
		return nil, root.At("version").Errorf("version %d is newer than this reprise reads; upgrade reprise", config.Version)
	case config.Version != Version:
		return nil, root.Errorf(`add "version: 1" at the top`)
	case config.Database == "":
		return nil, root.At("database").Errorf(`add "database: ${DATABASE_URL}", the application's database`)
	}
	if err := config.parseFlows(root.At("flows")); err != nil {
		return nil, err
	}
	if err := config.Alerts.complete(root.At("alerts")); err != nil {
		return nil, err
	}
	if err := config.completeRelay(); err != nil {
		return nil, err
	}
	return config, nil
}

// parseFlows reads them all before it checks any, since a flow may name a later one.
func (c *Config) parseFlows(flows Block) error {
	if len(flows.Keys()) == 0 && flows.Decode(&map[string]Block{}) != nil {
		return flows.Errorf(`"flows" holds one "name:" for each flow, with its settings indented below`)
	}
	for _, name := range flows.Keys() {
		flow, err := parseFlow(name, flows.At(name))
		if err != nil {
			return err
		}
		// A provider of "type: none" is another way to write "provider: none".
		if c.Providers[flow.Provider].At("type").Text() == NoProvider {
			flow.Provider = NoProvider
		}
		c.Flows = append(c.Flows, flow)
	}
	for _, flow := range c.Flows {
		if err := c.checkFlow(flow); err != nil {
			return err
		}
	}
	return nil
}

// UsesKit reports whether the configuration needs the schema that "reprise migrate --kit" installs.
func (c *Config) UsesKit() bool {
	onKit := func(f *Flow) bool { return f.Intentions != nil && f.Intentions.Kit }
	return c.Outbox != nil || len(c.Webhooks) > 0 || slices.ContainsFunc(c.Flows, onKit)
}

// Flow returns the flow with this name, or nil.
func (c *Config) Flow(name string) *Flow {
	for _, flow := range c.Flows {
		if flow.Name == name {
			return flow
		}
	}
	return nil
}
