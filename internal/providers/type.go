package providers

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/form"
)

// Type is one kind of provider, as it describes itself. Only Name and New are required.
// What a configured provider can do is in its Info and in the coverage of its answers.
type Type struct {
	// Name is the value of "type" in the configuration.
	Name string
	// Summary is a sentence that helps a user of init to choose, when the name does not say it all.
	Summary string
	// Options is the zero value of the struct that New decodes. A test compares the JSON Schema with it.
	Options any
	// New checks the provider's block, less its "type". It does no I/O.
	New func(block config.Block, env Env) (Provider, error)
	// Recognise reports whether the application's table shows that it uses this provider.
	Recognise func(site Site) bool
	// Draft writes the provider's block for init, below its "type".
	Draft func(page *form.Page, site Site)
	// Preset is the file that defines the type, if it is no more than settings of "type: http".
	Preset string
	// IgnoredFilter is what to correct when the provider finds a reference that does not exist.
	IgnoredFilter config.Advice
}

// Site is what init saw of the application's intentions. It is empty when it found none.
type Site struct {
	// IDColumn is the column that holds the provider's ids, and IDs are some of its values.
	IDColumn string
	IDs      []string
	// ReferenceColumn is the column that holds the reference, as "table.column".
	ReferenceColumn string
	// HasParent says that the intentions are refunds, and that each names the payment that it gives back.
	HasParent bool
	// BaseURL is the address of a simulator that stands in for the provider, or "".
	BaseURL string
	// Locate compares some objects with the intentions. It returns where they carry the reference, or "", and a
	// sentence that gives the evidence or the reason. It is nil when there are no intentions.
	Locate func(read ReadSpecimens) (place, note string)
}

// Specimen is one of a provider's objects, with its value at each place that can hold a reference.
type Specimen struct {
	ID     string
	Amount dossier.Money
	Places map[string]string
}

// ReadSpecimens reads a few of a provider's latest objects.
type ReadSpecimens func(ctx context.Context) ([]Specimen, error)

// AllIDsStartWith reports whether there are stored ids, and each has this prefix.
func (s Site) AllIDsStartWith(prefix string) bool {
	lacksPrefix := func(id string) bool { return !strings.HasPrefix(id, prefix) }
	return len(s.IDs) > 0 && !slices.ContainsFunc(s.IDs, lacksPrefix)
}

// ReferenceQuestion asks where a payment carries its reference. forms says in words what pattern accepts.
func (s Site) ReferenceQuestion(pattern *regexp.Regexp, forms string) form.Question {
	return form.Question{
		Title:   "Where does a payment carry its reference?",
		Help:    "Where a payment at the provider holds " + cmp.Or(s.ReferenceColumn, "its key") + ": " + forms + ".",
		Example: "metadata.order",
		Check:   form.Matching(pattern, forms),
	}
}
