package draft

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/wire"
)

// ProviderChoices lists the answers to init's question about the provider.
func ProviderChoices(adapters wire.Adapters) []string {
	return append(adapters.ProviderNames(), config.NoProvider)
}

// site is what the providers may see of the intentions.
func (s *Survey) site() providers.Site {
	if s.store == nil {
		return providers.Site{BaseURL: s.baseURL}
	}
	site := providers.Site{
		BaseURL:   s.baseURL,
		IDColumn:  s.store.columns["external_id"],
		IDs:       s.store.externalIDs,
		HasParent: s.store.columns["parent"] != "",
	}
	if column := s.store.columns["reference"]; column != "" {
		site.ReferenceColumn = s.store.describeColumn(column)
	}
	return site
}

// providerQuestion has a single option when a provider recognises the stored ids.
func (s *Survey) providerQuestion() form.Question {
	var summaries []string
	for _, kind := range s.adapters.Providers {
		if kind.Summary != "" {
			summaries = append(summaries, kind.Summary)
		}
	}
	question := form.Question{
		Name:    "provider",
		Title:   "Who can say whether a payment went through?",
		Help:    strings.Join(append(summaries, "none is for an effect that commits with its intention."), " "),
		Options: ProviderChoices(s.adapters),
	}
	if s.store == nil {
		// "none" needs intentions.
		question.Options = s.adapters.ProviderNames()
		return question
	}
	recognises := func(kind providers.Type) bool { return kind.Recognise != nil && kind.Recognise(s.site()) }
	if i := slices.IndexFunc(s.adapters.Providers, recognises); i >= 0 {
		question.Suggested = s.adapters.Providers[i].Name
		question.Options = []string{question.Suggested}
	}
	return question
}

func (w *writer) providers(ctx context.Context) {
	w.provider = w.Ask(w.providerQuestion())
	if w.provider == config.NoProvider {
		return
	}
	w.Line("")
	kind, known := w.adapters.Provider(w.provider)
	if !known {
		w.exampleProvider()
		return
	}
	site := w.site()
	if w.store != nil {
		site.Locate = func(read providers.ReadSpecimens) (place, note string) { return w.locateReference(ctx, read) }
	}
	writeProvider(&w.Page, kind, site)
}

func writeProvider(page *form.Page, kind providers.Type, site providers.Site) {
	page.Under("providers:", func() {
		page.Under(kind.Name+":", func() {
			page.Line("type: %s", kind.Name)
			if kind.Draft != nil {
				kind.Draft(page, site)
			}
		})
	})
}

// exampleProvider shows the first adapter's block as a comment, with each question's example as its answer.
func (w *writer) exampleProvider() {
	w.Comment("No table shows who the provider is. Fill in this one, or remove this file and run init again "+
		"with --provider %s.", strings.Join(ProviderChoices(w.adapters), ", "))
	example := form.Page{Ask: func(q form.Question) string { return q.Example }}
	writeProvider(&example, w.adapters.Providers[0], w.site())
	for line := range strings.Lines(example.Text()) {
		if !strings.HasPrefix(strings.TrimSpace(line), "#") {
			w.Line("# %s", strings.TrimSuffix(line, "\n"))
		}
	}
}
