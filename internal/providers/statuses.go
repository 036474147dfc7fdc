package providers

import (
	"strings"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
)

// Statuses is the "statuses" setting of a provider whose words reprise does not know.
type Statuses struct {
	Produced config.Strings `yaml:"produced"`
	Pending  config.Strings `yaml:"pending"`
	// Refused is taken as final. A refusal that can still turn into a success belongs under Pending.
	Refused  config.Strings `yaml:"refused"`
	Reversed config.Strings `yaml:"reversed"`
}

// Meanings gives the evidence for each status, by its Fold.
type Meanings map[string]dossier.Evidence

// Fold is the form in which statuses are compared: without letter case or outer spaces.
func Fold(status string) string { return strings.ToLower(strings.TrimSpace(status)) }

// Meanings checks the setting, which stands in block.
func (s Statuses) Meanings(block config.Block) (Meanings, error) {
	if len(s.Produced) == 0 {
		return nil, block.Errorf(`"statuses" needs "produced": the provider's words for a success, as in {produced: [paid], refused: [failed]}`)
	}
	meanings := Meanings{}
	lists := []config.Strings{s.Produced, s.Pending, s.Refused, s.Reversed}
	for i, evidence := range []dossier.Evidence{dossier.Produced, dossier.Pending, dossier.Refused, dossier.Reversed} {
		for _, status := range lists[i] {
			if other, taken := meanings[Fold(status)]; taken && other != evidence {
				return nil, block.At(string(evidence)).Errorf("%q is listed under both %s and %s; keep one", status, other, evidence)
			}
			meanings[Fold(status)] = evidence
		}
	}
	return meanings, nil
}
