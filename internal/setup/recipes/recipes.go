// Package recipes holds what "reprise init" knows of particular applications and queues. Each recipe is one YAML file
// in this folder. docs/adapters.md describes the format.
package recipes

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"
)

//go:embed *.yaml
var files embed.FS

// sharedName is the file of questions and templates that every recipe may use. It is no recipe itself.
const sharedName = "shared"

// Recipe describes an application, or a queue if Queue is set.
type Recipe struct {
	// Name is that of the file.
	Name  string `yaml:"-"`
	Title string `yaml:"title"`
	// Tables gives the columns by which each table is recognised. All the tables must exist.
	Tables map[string][]string `yaml:"tables"`
	// Prefixed says that the tables' names may share a prefix, such as "wp_" or a schema.
	Prefixed bool `yaml:"prefixed"`

	// Provider is the type of provider for which Config is written.
	Provider string `yaml:"provider"`
	// NoIntentions says that the application brings no table of intentions. One that its users added is preferred.
	NoIntentions bool `yaml:"no_intentions"`
	// Facts are templates of queries that each read one value, for Config.
	Facts     map[string]string   `yaml:"facts"`
	Questions map[string]Question `yaml:"questions"`
	// Config is a template of the configuration, from below its database to its end.
	Config string `yaml:"config"`
	Files  []File `yaml:"files"`

	Queue *Queue `yaml:"queue"`
}

// Question asks for what the tables cannot say.
type Question struct {
	Title   string   `yaml:"title"`
	Help    string   `yaml:"help"`
	Example string   `yaml:"example"`
	Options []string `yaml:"options"`
	// Pattern is a regular expression that an answer must match, and Wanted says the same in words.
	Pattern string `yaml:"pattern"`
	Wanted  string `yaml:"wanted"`
}

// File is code that the user adds to the application, or installs in its database.
type File struct {
	Name string `yaml:"name"`
	// Purpose says why it is needed, where it goes, and whether that must be done before an outage.
	Purpose string `yaml:"purpose"`
	Text    string `yaml:"text"`
}

// Queue is one entry of a flow's "queues", less its messages and fields.
type Queue struct {
	Type string `yaml:"type"`
	// Table is the one of Tables that shows a failure.
	Table string `yaml:"table"`
	// Timezone is that of the dates, if they carry none.
	Timezone string `yaml:"timezone"`
	// Options is a template of the adapter's own keys.
	Options string `yaml:"options"`
	// HandsBack says that Options has what "via: queue" needs.
	HandsBack bool `yaml:"hands_back"`
	// RetryCommand retries one message, as a YAML list for "via: command".
	RetryCommand string `yaml:"retry_command"`
	// Note is written above the entry.
	Note string `yaml:"note"`
}

// All lists the recipes by name.
var All = sync.OnceValue(func() []*Recipe {
	entries, _ := files.ReadDir(".") // the folder is embedded
	shared := mustRead(sharedName)
	var all []*Recipe
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".yaml")
		if name == sharedName {
			continue
		}
		recipe := mustRead(name)
		questions := maps.Clone(shared.Questions)
		maps.Copy(questions, recipe.Questions)
		recipe.Questions = questions
		if recipe.Queue == nil {
			recipe.Config = strings.TrimSpace(shared.Config) + recipe.Config
		}
		all = append(all, recipe)
	}
	return all
})

// mustRead panics on a faulty file. The files are part of the program, and a test reads them all.
func mustRead(name string) *Recipe {
	recipe := &Recipe{Name: name}
	source, err := files.ReadFile(name + ".yaml")
	if err == nil {
		err = yaml.UnmarshalWithOptions(source, recipe, yaml.Strict())
	}
	if err != nil {
		panic(fmt.Sprintf("recipe %s: %v", name, err))
	}
	return recipe
}

// Applications names the recipes that are not queues.
func Applications() []string {
	var names []string
	for _, recipe := range All() {
		if recipe.Queue == nil {
			names = append(names, recipe.Name)
		}
	}
	return names
}

// Files gives the text of every recipe's files, by their Path.
func Files() map[string]string {
	texts := map[string]string{}
	for _, recipe := range All() {
		for _, file := range recipe.Files {
			texts[recipe.Path(file)] = file.Text
		}
	}
	return texts
}

// Path is the name by which a user asks for one of the recipe's files.
func (r *Recipe) Path(file File) string { return r.Name + "/" + file.Name }

// TableNames lists the names under Tables.
func (r *Recipe) TableNames() []string { return slices.Sorted(maps.Keys(r.Tables)) }
