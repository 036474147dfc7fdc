package term

import (
	"slices"

	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// digest is what a preview keeps of the cases that pass through it.
type digest struct {
	groups           preview.GroupTally
	errors           preview.ErrorTally
	count, open      int
	doubled, exposed dossier.Totals
	forgotten        int
	// sample holds the first cases of each kind, which are all that a list or a suggestion can name.
	sample  []*preview.Case
	sampled map[kind]int
	perKind int
}

type kind struct {
	code          dossier.Code
	open, waiting bool
}

// newDigest can later list so many cases.
func newDigest(listed int) *digest {
	return &digest{groups: preview.GroupTally{}, errors: preview.ErrorTally{}, sampled: map[kind]int{}, perKind: max(listed, suggestedLimit)}
}

func (d *digest) add(c *preview.Case) {
	d.groups.Add(c)
	d.errors.Add(c)
	d.count++
	if c.Open {
		d.open++
	}
	if c.Verdict.Code == dossier.DuplicateEffect {
		d.doubled.Add(c.Amount)
	}
	if len(c.Failed) > 0 && len(classify.Effects(&c.Dossier)) > 0 {
		d.exposed.Add(c.Amount)
		if lifetime := c.Flow.Policy.KeyLifetime; c.Intention != nil && lifetime > 0 && c.At.Sub(c.FirstTry) > lifetime {
			d.forgotten++
		}
	}
	if k := (kind{c.Verdict.Code, c.Open, c.Verdict.Waiting()}); d.sampled[k] < d.perKind {
		d.sampled[k]++
		d.sample = append(d.sample, c)
	}
}

// warnings says what a blind retry would risk, and why a look-up failed.
func (d *digest) warnings() (texts []string) {
	if d.doubled.Count > 0 {
		texts = append(texts, "The effect has happened more than once for "+Total(d.doubled)+".")
	}
	if d.exposed.Count > 0 {
		text := "A blind retry could repeat an effect that already exists: " + Total(d.exposed) + "."
		if d.forgotten > 0 {
			text += " The provider has forgotten " + Number(d.forgotten) + " of those keys."
		}
		texts = append(texts, text)
	}
	if i := slices.IndexFunc(d.sample, (*preview.Case).Unreachable); i >= 0 {
		texts = append(texts, d.sample[i].Verdict.Why)
	}
	return texts
}
