package main

import (
	"encoding/json"
	"io"
	"maps"
	"slices"

	"github.com/reprise/reprise"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/report"
	"github.com/reprise/reprise/internal/setup/recipes"
	"github.com/reprise/reprise/internal/wire"
)

func (c *cli) printSchema() error {
	if c.out.JSON {
		report.Line(c.out.Stdout, struct {
			Type   string          `json:"type"`
			Schema json.RawMessage `json:"schema"`
		}{"summary", reprise.Schema})
		return nil
	}
	_, err := c.out.Stdout.Write(reprise.Schema)
	return err
}

func (c *cli) printPreset(name string) error {
	kind, _ := wire.BuiltIn().Provider(name)
	if kind.Preset == "" {
		return usageError(config.UnknownName("preset", name, presetNames()))
	}
	if c.out.JSON {
		report.Line(c.out.Stdout, map[string]string{"type": "summary", "preset": name, "source": kind.Preset})
		return nil
	}
	_, err := io.WriteString(c.out.Stdout, kind.Preset)
	return err
}

func (c *cli) printRecipeFile(name string) error {
	files := recipes.Files()
	text, known := files[name]
	if !known {
		return usageError(config.UnknownName("file", name, slices.Sorted(maps.Keys(files))))
	}
	if c.out.JSON {
		report.Line(c.out.Stdout, map[string]string{"type": "summary", "file": name, "source": text})
		return nil
	}
	_, err := io.WriteString(c.out.Stdout, text)
	return err
}
