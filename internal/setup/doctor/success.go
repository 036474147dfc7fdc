package doctor

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/providers"
	"github.com/reprise/reprise/internal/sqldb"
	"github.com/reprise/reprise/internal/sqldb/catalog"
)

// maxSuccesses is how many of the latest successes are looked up.
const maxSuccesses = 5

// knownSuccess is the check that matters most: if a payment cannot be found by its reference, every one looks absent.
func (f *flowDoctor) knownSuccess(ctx context.Context, c *check) error {
	p := f.probes[f.Provider]
	if p == nil || (f.Intentions != nil && f.records == nil) {
		c.add(Skipped, "this needs the provider and the intentions")
		return nil
	}
	if f.Provider.Info().ByParent {
		return f.refundsByParent(ctx, c, p)
	}
	const unproven = "so nothing shows that the provider finds a payment by its reference"
	if f.Intentions == nil {
		c.add(Warning, "the flow has no intentions, hence no known success, %s", unproven).
			fix("before a replay, check with reprise show that a dossier which you know to be " +
				"charged is effect-confirmed")
		return nil
	}
	if f.records.lacks("reference") && slices.ContainsFunc(f.Bindings, hasReference) {
		c.add(Warning, "only messages hold the reference, and a success has none, %s", unproven).
			fix(`map "reference" under "columns", or a dossier with no message is looked up by its key`).
			at(f.records.at.At("columns"))
		return nil
	}
	successes, err := f.successes(ctx, p)
	if err != nil {
		return err
	}
	if len(successes) > 0 {
		f.findSuccesses(ctx, c, p, successes)
		return nil
	}
	// An unfinished intention that the provider knows shows as much.
	for i, answer := range f.ask(ctx, f.records.open, false) {
		if len(answer.Effects) > 0 {
			f.found(c, f.records.open[i], answer.Effects[0])
		}
	}
	if len(c.findings) == 0 {
		c.add(Warning, "no intention has succeeded in the period that the provider covers, %s", unproven).
			fix("run doctor again after a successful payment")
	}
	return nil
}

// successes reads the latest succeeded intentions that the provider has had time to show.
func (f *flowDoctor) successes(ctx context.Context, p *probe) ([]*dossier.Intention, error) {
	r := f.records
	d := f.db.Dialect()
	if len(intentions.Spellings(f.Intentions, dossier.Succeeded)) == 0 {
		return nil, nil
	}
	created := d.Quote(r.Columns["created_at"].Name)
	condition := r.Succeeded + " AND " + created + " IS NOT NULL"
	bounded := p.Period.To.Before(p.At) && !p.Period.To.IsZero()
	if bounded {
		condition += " AND " + created + " <= " + d.Literal(f.asStored(p.Period.To))
	}
	keys, err := catalog.Values(ctx, f.db, "SELECT "+d.Quote(r.Columns["key"].Name)+" FROM "+r.From+" WHERE "+r.Where+" AND "+condition+
		" ORDER BY "+created+" DESC LIMIT "+strconv.Itoa(maxAsked), nil)
	if err != nil {
		return nil, err
	}
	for i, key := range keys {
		keys[i] = intentions.AsText(r.Columns["key"], []byte(key))
	}
	var found []*dossier.Intention
	err = f.Records.By(ctx, "key", keys, intentions.Succeeded, func(in *dossier.Intention) {
		if in.Invalid == "" && (!bounded || !in.TouchedAt.After(p.Period.To)) &&
			(!p.Fixed || !in.CreatedAt.Before(p.Period.From)) {
			found = append(found, in)
		}
	})
	slices.SortFunc(found, func(a, b *dossier.Intention) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return found[:min(len(found), maxSuccesses)], err
}

// asStored spells a moment as created_at does.
func (f *flowDoctor) asStored(t time.Time) string {
	switch f.records.Columns["created_at"].Kind {
	case sqldb.KindInteger:
		return strconv.FormatInt(t.Unix(), 10)
	case sqldb.KindLocalTime:
		return t.In(f.app.Config.Timezone.Location).Format(time.DateTime + ".000000")
	}
	return t.UTC().Format(time.RFC3339Nano)
}

func reference(in *dossier.Intention) string { return cmp.Or(in.Reference, in.Key) }

func (f *flowDoctor) ask(ctx context.Context, list []*dossier.Intention, withID bool) []dossier.Answer {
	questions := make([]providers.Question, len(list))
	for i, in := range list {
		questions[i] = providers.Question{Reference: reference(in), Account: in.Account, FirstTry: in.CreatedAt,
			LastTry: in.TouchedAt}
		if f.Provider.Info().ByParent {
			questions[i].Parent = in.Parent
		}
		if withID {
			questions[i].ExternalID = in.ExternalID
		}
	}
	if len(questions) == 0 {
		return nil
	}
	return providers.Ask(ctx, f.Provider.Session(), questions...)
}

func (f *flowDoctor) findSuccesses(ctx context.Context, c *check, p *probe, successes []*dossier.Intention) {
	var missed []*dossier.Intention
	for i, answer := range f.ask(ctx, successes, actsOnExisting(f.Provider)) {
		if !answer.Reached() {
			c.unreachable(answer).at(p.at)
			return
		}
		if made := slices.IndexFunc(answer.Effects,
			func(e dossier.Effect) bool { return e.Evidence != dossier.Refused }); made >= 0 {
			f.found(c, successes[i], answer.Effects[made])
		} else {
			missed = append(missed, successes[i])
		}
	}
	if len(missed) == 0 {
		return
	}
	in := missed[0]
	level := Failure
	outcome := "so a payment that exists would look absent, and be replayed"
	if len(missed) < len(successes) {
		level = Warning
		outcome = "though others are"
	}
	finding := c.add(level, "%d of the last %d successes, such as %q, are not found by their reference, %s",
		len(missed), len(successes), reference(in), outcome).
		fix(`check the provider's account and "reference", the column mapped to "reference", and "timezone"`).
		at(p.at.At("reference"))
	// Its stored id tells a wrong reference from a wrong account or a wrong date.
	answer := f.ask(ctx, missed[:1], true)[0]
	switch stored := slices.IndexFunc(answer.Effects, func(e dossier.Effect) bool { return e.ID == in.ExternalID }); {
	case answer.UnknownID:
		finding.fix("the provider does not know %s either: "+
			"check that the account, the mode and the kind of object are the application's", in.ExternalID).at(p.at)
	case stored < 0:
	case answer.Effects[stored].Placement == dossier.Unmarked:
		finding.fix(`%s lacks a value that "only" asks for: have the application write it, or use "except" instead`,
			in.ExternalID).at(p.at.At("only"))
	case answer.Effects[stored].Reference == reference(in):
		f.records.date(in, answer.Effects[stored])
		finding.fix(`%s has that reference, but is dated %s, away from the intention's tries: `+
			`check "timezone" and "created_at"`,
			in.ExternalID, answer.Effects[stored].CreatedAt.UTC().Format(time.RFC3339)).
			at(f.app.Config.Source.At("timezone"))
	default:
		finding.fix(`%s exists, with %.80q as its reference: `+
			`correct the provider's "reference", or the column mapped to "reference"`,
			in.ExternalID, answer.Effects[stored].Reference)
	}
}

// found reports the first effect that is found, and the first whose amount differs.
func (f *flowDoctor) found(c *check, in *dossier.Intention, effect dossier.Effect) {
	f.records.date(in, effect)
	if len(c.findings) == 0 && actsOnExisting(f.Provider) && effect.Reference != reference(in) {
		c.add(Warning, "%s is found only by its stored id, so another payment of the same order would not be seen", effect.ID).
			fix(`it carries %.80q, not %.80q: correct the provider's "reference", or the column mapped to "reference"`,
				effect.Reference, reference(in)).at(f.records.at.At("columns"))
	}
	c.otherwise("%s is found by its reference, as %s", reference(in), effect.ID)
	if len(c.findings) == 1 && in.Amount.Known && effect.Amount.Known && in.Amount.Minor != effect.Amount.Minor {
		c.add(Warning, "%s is of %s at the provider and of %s here", reference(in), effect.Amount, in.Amount).
			fix(`"amount_minor" is in cents and "amount_decimal" in whole units; check which the column holds`).
			at(f.records.at.At("columns"))
	}
	f.checkParties(c, in, effect)
}
