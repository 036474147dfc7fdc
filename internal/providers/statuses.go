package providers

import (
	"cmp"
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
		return nil, block.Errorf(`"statuses" needs "produced": the provider's words for a success, ` +
			`as in {produced: [paid], refused: [failed]}`)
	}
	meanings := Meanings{}
	return meanings, cmp.Or(
		meanings.Add(block, dossier.Produced, s.Produced),
		meanings.Add(block, dossier.Pending, s.Pending),
		meanings.Add(block, dossier.Refused, s.Refused),
		meanings.Add(block, dossier.Reversed, s.Reversed),
	)
}

// Ignored is the meaning of a status that says nothing about an effect. No Effect has it.
const Ignored dossier.Evidence = "ignored"

// Add gives a meaning to the statuses of one list of the setting, which stands in block.
func (m Meanings) Add(block config.Block, meaning dossier.Evidence, statuses []string) error {
	for _, status := range statuses {
		if other, taken := m[Fold(status)]; taken && other != meaning {
			return block.At(string(meaning)).Errorf("%q is listed under both %s and %s; keep one", status, other, meaning)
		}
		m[Fold(status)] = meaning
	}
	return nil
}
