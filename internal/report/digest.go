package report

import (
	"slices"
	"time"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// Digest sums up the cases of a preview as they stream by, so that they need not all be held.
type Digest struct {
	groups      preview.GroupTally
	errors      preview.ErrorTally
	Count, Open int
	Total       dossier.Totals
	// doubled had their effect twice. exposed have an effect and a failed message, which a blind retry would send;
	// forgotten counts those of them whose key the provider no longer knows.
	doubled, exposed dossier.Totals
	forgotten        int
	// uncaptured have an authorisation that will lapse, the first of them at firstDeadline.
	uncaptured    dossier.Totals
	firstDeadline time.Time
	// Sample holds the first cases of each kind, which are all that a list or a suggestion can name.
	Sample  []*preview.Case
	sampled map[kind]int
	perKind int
}

type kind struct {
	code          dossier.Code
	open, waiting bool
}

// newDigest returns a digest that keeps enough cases for a list of this length.
func newDigest(listed int) *Digest {
	return &Digest{groups: preview.GroupTally{}, errors: preview.ErrorTally{}, sampled: map[kind]int{},
		perKind: max(listed, suggestedLimit)}
}

func (d *Digest) add(c *preview.Case) {
	d.groups.Add(c)
	d.errors.Add(c)
	d.Count++
	d.Total.Add(c.Amount)
	if c.Open {
		d.Open++
	}
	if c.Verdict.Code == dossier.DuplicateEffect {
		d.doubled.Add(c.Amount)
	}
	if len(c.Failed) > 0 && len(classify.Effects(&c.Dossier)) > 0 {
		d.exposed.Add(c.Amount)
		lifetime := c.Flow.Policy.KeyLifetime
		if c.Intention != nil && lifetime > 0 && c.At.Sub(c.FirstTry) > lifetime {
			d.forgotten++
		}
	}
	if deadline := c.Answer.Deadline(); c.Open && !deadline.IsZero() {
		if d.uncaptured.Count == 0 || deadline.Before(d.firstDeadline) {
			d.firstDeadline = deadline
		}
		d.uncaptured.Add(c.Amount)
	}
	k := kind{code: c.Verdict.Code, open: c.Open, waiting: c.Verdict.Waiting()}
	if d.sampled[k] < d.perKind {
		d.sampled[k]++
		d.Sample = append(d.Sample, c)
	}
}

// Warnings says what a blind retry would risk, what the configuration lacks, and why a look-up failed.
func (d *Digest) Warnings(zone Zone) (texts []string) {
	if d.doubled.Count > 0 {
		texts = append(texts, "The effect has happened more than once for "+Total(d.doubled)+".")
	}
	if d.uncaptured.Count > 0 {
		texts = append(texts, "Authorised and not captured: "+Total(d.uncaptured)+". "+
			"The first authorisation lapses at "+zone.Moment(d.firstDeadline)+".")
	}
	if d.exposed.Count > 0 {
		text := "A blind retry could repeat an effect that already exists: " + Total(d.exposed) + "."
		if d.forgotten > 0 {
			text += " The provider has forgotten " + Number(d.forgotten) + " of those keys."
		}
		texts = append(texts, text)
	}
	if slices.ContainsFunc(d.Sample, cannotBeClosed) {
		texts = append(texts, `reconcile cannot record what happened already. Give the flow a "finish", or list succeeded under "writes".`)
	}
	if i := slices.IndexFunc(d.Sample, (*preview.Case).Unreachable); i >= 0 {
		texts = append(texts, d.Sample[i].Verdict.Why)
	}
	return texts
}

// Groups counts the cases by verdict.
func (d *Digest) Groups() []audit.Group { return d.groups.Groups() }

// CommonestErrors gives the few errors that most cases have.
func (d *Digest) CommonestErrors() []preview.ErrorCount { return d.errors.Commonest(commonErrors) }
